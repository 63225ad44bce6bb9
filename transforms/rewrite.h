/* A net being changed by rules, with the facts that they ask about kept up to date. */
#pragma once

#include "analyzer/cascades.h"

typedef struct {
    Net *net;
    Builder builder;
    LanError *error; /* of the builder: a rule made something that the language does not allow */
    Arena *arena;    /* lasts as long as the rewrite */
    Arena *scratch;  /* lasts for one attempt of a rule */
    Uses *uses;
    Cascades *cascades;
    bool has_flows;
    bool fixed_step;    /* the result is for the fixed-step clock */
    const bool *region; /* by element id: all that rules may change; NULL for the whole net */
    uint32_t region_size;
    Elements worklist;
    VECTOR(bool) queued; /* by element id */
    Names touched;       /* by the rule that is being applied */
    bool explains;
    const char *reason; /* why it declined, if the rewrite explains */
} Rewrite;

/* Changes the net at `subject` and returns true, or declines and leaves the net as it is. */
typedef bool RuleFunction(Rewrite *rewrite, Element *subject);

/* Works on a copy, with the parameters bound and the dropped channels taken out. */
Rewrite *rewrite_begin(const Net *net);
/* Frees the rewrite and returns the net as it stands. */
Net *rewrite_end(Rewrite *rewrite);
/* Makes the facts exact again, where they were only kept safe, and puts every element on the worklist. */
void rewrite_refresh(Rewrite *rewrite);
Element *rewrite_next(Rewrite *rewrite);
bool rewrite_apply(Rewrite *rewrite, RuleFunction *rule, Element *subject);

void rewrite_confine(Rewrite *rewrite, const bool *region);
/* NULL stands for the net as a whole. */
bool may_change(const Rewrite *rewrite, const Element *element);
/* A rule reports each element that it changes or removes. Its neighbours go back on the worklist. */
void rewrite_changed(Rewrite *rewrite, Element *element);
void rewrite_remove(Rewrite *rewrite, Element *element);
/* Says why the rule does not apply. Returns false. */
bool decline(Rewrite *rewrite, const char *format, ...) G_GNUC_PRINTF(2, 3);
