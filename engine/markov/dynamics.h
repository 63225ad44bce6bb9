/* What can happen next in a state of a Markovian net. It takes the steps of a run in their order, with the firings of
 * the lowered program. From a state it goes on to the next in which time passes, the net stops, or chance has a say. */
#pragma once

#include "engine/lower/jumps.h"
#include "engine/markov/chain.h"
#include "engine/markov/forks.h"
#include "engine/markov/lists.h"
#include "engine/states/runner.h"

/* One way to go on. Unless there is a shortcut, the cells of the state that it leads to are in the machine. */
typedef struct {
    const Element *event; /* that fires first; null at the start */
    bool is_timed;
    double weight;               /* a rate before its scale if it is timed, and else a chance */
    const LoweredMove *shortcut; /* whose effect is all that happens */
    Numbers yields;
} Outcome;

/* A phase that may fire. */
typedef struct {
    LoweredEvent *lowered;
    LoweredMove *move;
    Numbers yields;  /* of the statements that its move leaves out */
    uint32_t choice; /* those with a weight that are drawn among each other have the same, which is not 0 */
    bool may_fork;
} Action;

typedef VECTOR(Action) Actions;

typedef struct {
    MoveRunner runner; /* first, so that the machine leads here */
    Arena *arena;
    const Net *net;
    LoweredJumps lowered;
    Actions untimed, timed, timers; /* in order. The last are those of the timed that have a plan */
    bool is_quiet;                  /* time passes in every state */
    Lists lists;
    RowSet *plans; /* a phase's rate and the plan after it, from FIRST_PLAN on */
    RowSet *kinds; /* of yields */

    /* Of the way in hand. */
    Forks forks;
    const Element *acting;
    Numbers yields, rivals;
    VECTOR(Value) weights, phases, run;
    bool is_endless;       /* the plan in the making */
    const int64_t *bounds; /* by count, once exploration.c has found them; UNLIMITED where none is known */
    Value *start;          /* the cells before the initial tokens are in place */
} Dynamics;

/* Fails if the net is not Markovian. The arena owns the result. */
Dynamics *dynamics_new(const Net *net, const LanSolveOptions *options, Arena *arena, LanError **error);

typedef struct {
    void (*arrive)(void *context, const Outcome *outcome);
    void *context;
    bool takes_shortcuts;
} Traveller;

/* Tells of each outcome of the state with these cells, or if they are null of the start. Returns its flags. */
unsigned follow_outcomes(Dynamics *dynamics, const Value *cells, const Traveller *traveller);
/* Of the state that was followed last, by channel id. */
const Value *watched_values(Dynamics *dynamics);

/* answers.c */
Value answer_question(Machine *machine, uint32_t question, const Value *arguments);
uint32_t yield_of(Dynamics *dynamics, uint32_t channel, double value);
enum { PHASE_RATE, PHASE_NEXT, PHASE_WORDS };
