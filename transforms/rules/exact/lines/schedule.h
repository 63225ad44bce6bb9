/* One round of a line's recurrence, in which each start, finish and transition fires once. */
#pragma once

#include "transforms/rules/exact/lines/draft.h"

typedef struct Step Step;

/* The k-th firing of a step waits for firing k - `tokens` of another. */
typedef struct {
    Step *from;
    int64_t tokens;
    bool is_stay; /* it waits for the delay that began there */
} Wait;

struct Step {
    Stage *stage;
    Phase phase;
    VECTOR(Wait) waits;
    Step *giver;           /* of its working token; null for a new one, and for one from the inlet */
    const Element *holder; /* where that token was */
    int64_t given_ahead;   /* the `tokens` of that wait */
    int64_t lag;           /* the round of its first firing */
    uint32_t place;        /* in the round */
    bool is_replayed;      /* its statements and the arcs that leave the line are run at its time */
    uint32_t counts;       /* how many that are watched it changes */
    bool is_reported;      /* for either reason */
    bool hands_over;       /* it stands for the finish of an unbounded stage, at the end of the piece before it */
};

typedef VECTOR(Step *) StepList;

/* A piece of a line. The pieces meet at its unbounded stages, whose tokens wait in a queue by when they are due. */
typedef struct {
    StepList steps, reported; /* in the order of the round */
    const Step *entry;        /* that takes from the inlet, or from the piece before; or null */
} Round;

/* The last has all that the rest of the net sees. Each of the others has one reported step, which hands over. */
typedef VECTOR(Round) Rounds;

static inline bool is_entry(const Step *step) { return step->holder && !step->giver; }

/* How many rounds lie between the two firings. */
static inline uint32_t rounds_since(const Step *from, int64_t tokens, const Step *step) {
    return (uint32_t)(tokens + step->lag - from->lag);
}

/* Declines. */
bool plan_rounds(const Survey *survey, const Line *line, Rounds *rounds);

/* What a step that is reported leaves for the element that reports it. */
typedef struct {
    const Expression *time;
    Block loads;               /* that give the working token its attributes */
    const Expression *started; /* if it hands over: no later token is due before then */
} Report;

/* recurrence.c: writes the round into the draft. Returns a report for each step that is reported. `arrival` is the time
 * of the token that its entry takes. */
const Report *write_round(Draft *draft, const Line *line, const Round *round, const Expression *arrival);

/* gain.c: both decline. */
bool is_worth_folding(Survey *survey, const Line *line, Rounds rounds);
bool lowers_complexity(const Draft *draft, const Line *line, const Report *report);
