/* Lines: parts of a net in which no events compete. Each *link*, a position, has one event that puts into it and one
 * that takes from it, one token at a time. A line may fork, join, loop and have finite buffers. When its *stages*, the
 * events, fire then follows from a recurrence, whatever the order of simultaneous events, and can be worked out ahead.
 *
 *   survey.c      who uses what
 *   stages.c      which events can be stages, and which of their code can run ahead
 *   calendars.c   the breakdowns and shifts that stages follow
 *   search.c      the largest lines
 *   schedule.c    the order of one round of the recurrence
 *   recurrence.c  its code, with draft.c, overtaking.c and cursors.c
 *   gain.c        whether that can be run, and pays
 *   replace.c     the elements that run it */
#pragma once

#include "analyzer/effects/liveness.h"
#include "analyzer/values/spans.h"
#include "transforms/rules/conditions.h"

/* A part of the net that goes through a fixed sequence of phases, whatever the rest does. Phase 0 takes no time, and
 * is like phase 1. After the last comes `first_repeated`. */
typedef struct {
    Elements state;
    VECTOR(const Value *) states;
    Expressions lengths;
    Elements enders; /* the event whose timer ends each phase; none for a schedule */
    uint32_t first_repeated;
    const Element *first_event;
    bool is_schedule; /* it changes before anything else happens in an instant */
    bool is_random;
    double mean_phase; /* in model units; NAN if unknown */
} Calendar;

/* A value that depends on nothing but calendars. */
typedef struct {
    VECTOR(const Calendar *) calendars;
    const Table *values;            /* for each combination of phases, with the last calendar's changing fastest */
    bool recurs_zero, recurs_other; /* whether it is 0, and whether it is not, again and again */
} Timetable;

/* What the statements of a phase allow. */
typedef struct {
    bool is_silent;  /* they concern nothing but the token and the phase's own state, so they can run ahead */
    bool has_shadow; /* what they do to the token can be worked out ahead as well, while they run at their own time */
    bool is_private; /* nothing can tell when they run within an instant */
} Code;

typedef struct {
    Element *event;
    int64_t servers;                         /* may be UNLIMITED */
    const Expression *span;                  /* its delay as a time; null for none, and for a rate that changes */
    bool overtakes;                          /* and few enough tokens are inside to sort them in registers */
    bool is_unbounded;                       /* any number can overtake each other, so the line is cut there */
    const Timetable *pause, *opening, *rate; /* or null. An opening is the number of servers that may be used */
    bool has_changing_servers;
    bool is_held_at_tie[2];      /* by calendar of `pause`: a token that is due as a pause begins waits for its end */
    bool keeps_turn;             /* unless it is blocked, its finish is an item that was due before the instant began */
    const Element *place_holder; /* the event whose place in the order it takes: its own, or the one that sets it off */
    Code start, finish;
} Stage;

typedef struct {
    Rewrite *rewrite;
    bool for_speed;
    GHashTable *owners, *stream_owners; /* the phase that alone uses a register, a channel or a stream */
    GHashTable *watched, *peeked; /* elements that watches read; and those of which they read more than the count */
    GHashTable *calendars;        /* by element of their state */
    const Spans *spans;
    const AttributeSet *live;
    const Attribute *due; /* once a fold has added it */
    bool has_initial_tokens;
    int64_t highest_priority;
    unsigned copies; /* the highest number of a copy of a stream */
} Survey;

/* survey.c */
Survey survey_net(Rewrite *rewrite, bool for_speed);
bool is_owned_by(const Survey *survey, const Effect *effect, Phase phase);
bool is_fixed_register(const Survey *survey, const Element *element);
bool is_watched(const Survey *survey, const Element *element);
/* Declines unless the survey is for speed. */
bool is_worth_it_for_speed(Survey *survey, const Element *element, const char *feature);
/* The most tokens that the activity can hold. */
int64_t most_inside(Survey *survey, const Element *activity);

/* stages.c: both decline. */
Stage *stage_of(Survey *survey, Element *event);
bool can_be_a_link(Survey *survey, const Element *position);
/* The statements without those that only the rest of the net sees. */
Block shadow_of(Arena *arena, Block block);
/* Whether a delay reads nothing but fixed registers, draws from streams of its own, and is above zero. */
bool is_foreseeable_length(const Survey *survey, Element *event, const Expression *length);

/* calendars.c: declines. */
const Timetable *timetable_of(Survey *survey, const Expression *value, const Element *reader);
/* The wait of a transition at that rate. */
const Expression *wait_of(Builder *builder, const char *stream, const Expression *rate);
bool is_usable_rate(double rate, Resolution resolution);

typedef struct {
    VECTOR(Stage *) stages;
    const bool *is_link; /* by element id */
    Element *inlet;      /* the queue that the rest of the net feeds it through; null if it runs by itself */
} Line;

static inline bool is_link_of(const Line *line, const Arc *arc) { return line->is_link[arc->position->id]; }

/* replace.c: declines. */
bool fold_stages(Survey *survey, const Line *line);

/* search.c */
typedef struct {
    bool has_inlet;
    bool reports_midway; /* stages other than the last may do what the rest of the net sees */
    bool is_straight;
    bool passes_unbounded;
} Shape;

/* Folds all lines of the first of the shapes for which that pays. */
bool fold_lines(Rewrite *rewrite, bool for_speed, const Shape *shapes, size_t count);
