/* A net being changed by rules, with the facts that they ask about kept up to date. */
#pragma once

#include "analyzer/effects/cascades.h"
#include "analyzer/effects/sharing.h"
#include "analyzer/linear/bounds.h"
#include "transforms/optimizer/progress.h"

/* A fold that a rule had in sight, and what kept it from being made. */
typedef struct {
    uint32_t elements; /* how many it would have taken in */
    const char *rule, *subject, *reason;
} Prospect;

typedef struct {
    Prospect prospect;
    Elements members;
} BlockedLine;

typedef VECTOR(BlockedLine) BlockedLines;

/* What the state equation says of the net as it stood when it was asked for. */
typedef struct {
    Arena *arena;
    const Incidence *incidence;
    Bounds *bounds; /* Null for a net that is too large */
} LinearFacts;

/* What the rule that is being applied answers for. */
typedef struct {
    const char *rule;
    Measure lowers; /* or one before it */
    bool may_raise_complexity;
} Attempt;

typedef struct Audit Audit;

typedef struct {
    Net *net;
    Builder builder;
    LanError *error; /* of the builder: a rule made something that the language does not allow */
    Arena *arena;    /* lasts as long as the rewrite */
    Arena *scratch;  /* lasts for one attempt of a rule */
    Arena *facts;    /* lasts until the next refresh */

    /* What is asked for. */
    const bool *region; /* by element id: all that rules may change; null for the whole net */
    uint32_t region_size;
    LanLevel level;
    LanGoal goal;
    bool may_add_errors;
    bool rewrites_only;
    bool fixed_step; /* the result is for the fixed-step clock */
    bool explains, seeks_prospects;
    void (*show_step)(void *context, const LanNet *net, const LanStep *step);
    void *context;

    /* What is known of the net. */
    bool has_continuous_registers;
    bool has_stream_copies; /* known at the level `distribution` */
    bool open;              /* the net has inputs */
    bool shows_ties;        /* a net around it could tell the order of its simultaneous events */
    bool untimed;           /* its timing has been taken out, and the next two are known */
    bool has_priorities;
    bool never_deadlocks; /* a transition is always enabled; at the level `divergence`, one that shows nothing */
    Uses *uses;
    Elements changed_gates; /* since the last refresh: the uses of their readers are behind, but safe */
    Cascades *cascades;
    Sharing sharing;
    LinearFacts linear;
    /* By element id: the places whose capacity never binds. They are queues without one until the rewrite ends. */
    VECTOR(bool) roomy_places;
    GHashTable *names; /* of all elements, once a rule has asked for a new one */

    /* The rule that is being applied. */
    Attempt attempt;
    Changes changes;
    Names touched;       /* the names that its step lists */
    const char *emptied; /* as in LanStep */
    const char *reason;  /* why it declined, if the rewrite explains */
    Prospect prospect;

    /* The work so far. */
    Elements worklist;
    VECTOR(bool) queued; /* by element id */
    Prospect best_prospect;
    BlockedLines blocked_lines; /* as the first search for lines found them, the largest first */
    bool has_sought_lines;
    Progress *progress;
    uint32_t allowance;
    Audit *audit;                                   /* Null unless the library is validating */
    bool has_fault;                                 /* there was an internal error, so the net may not be valid */
    bool applied_rules, moved_events, added_delays; /* they decide what the result requires */
    bool resampled;                                 /* a rule of the level `distribution` was applied */
} Rewrite;

/* Changes the net at `subject` and returns true, or declines and leaves the net as it is. */
typedef bool RuleFunction(Rewrite *rewrite, Element *subject);

/* Works on a copy, with the parameters bound and the dropped channels taken out. */
Rewrite *rewrite_begin(const Net *net);
/* Frees the rewrite and returns the net as it stands. */
Net *rewrite_end(Rewrite *rewrite);
/* Frees the rewrite and its net. */
void rewrite_abandon(Rewrite *rewrite);
/* Makes the facts exact again, where they were only kept safe, and puts every element on the worklist. */
void rewrite_refresh(Rewrite *rewrite);
/* Null once the worklist is empty, or after an error. */
Element *rewrite_next(Rewrite *rewrite);
/* Makes an internal error of a step that does not do what `rewrite->attempt` says. */
bool rewrite_apply(Rewrite *rewrite, RuleFunction *rule, Element *subject);

void rewrite_confine(Rewrite *rewrite, const bool *region);
/* Null stands for the net as a whole. */
bool may_change(const Rewrite *rewrite, const Element *element);
/* A rule reports each element that it changes or removes. Its neighbours go back on the worklist. */
void rewrite_changed(Rewrite *rewrite, Element *element);
/* The same for a change that alters no use, and gives no other rule new work. */
void rewrite_amended(Rewrite *rewrite, Element *element);
void rewrite_changed_watches_or_stops(Rewrite *rewrite);
void rewrite_remove(Rewrite *rewrite, Element *element);
/* With any arcs that lead to or from it. */
void rewrite_remove_with_arcs(Rewrite *rewrite, Element *position);
/* A name that no element has had. */
const char *rewrite_fresh_name(Rewrite *rewrite, const char *stem, const char *suffix);
/* The kind that the element will have in the result. */
ElementKind final_kind(const Rewrite *rewrite, const Element *element);
/* Says whether a queue without a capacity ends as a place. Only one that never holds two tokens may. */
void set_roomy(Rewrite *rewrite, const Element *queue, bool is_roomy);
/* For a step that may lower no other measure, just before its first change. Declines once nothing is left. */
bool spend_allowance(Rewrite *rewrite);
/* S of the result as it stands, or NAN after an error. Linear in the net. */
double rewrite_complexity(const Rewrite *rewrite, LanError **error);
/* Valid until the rule returns. */
const LinearFacts *rewrite_linear_facts(Rewrite *rewrite);
/* Whether they show that the capacity of the position, or the servers of the activity, never bind. */
bool has_always_room(Rewrite *rewrite, const Element *holder);

/* The rule has found the shape that it looks for, so what stops it from here on is worth reporting. */
void sight_fold(Rewrite *rewrite, const Element *subject, uint32_t elements);
/* Whether the reason for declining will be looked at. */
bool wants_reason(const Rewrite *rewrite);
/* Says why the rule does not apply. Returns false. */
bool decline(Rewrite *rewrite, const char *format, ...) G_GNUC_PRINTF(2, 3);
