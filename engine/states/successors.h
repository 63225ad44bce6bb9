/* The inside of a space: the marking in hand, and what can fire in it. */
#pragma once

#include "engine/states/packing.h"
#include "engine/states/runner.h"
#include "engine/states/space.h"

typedef struct {
    uint32_t word;
    uint64_t amount;
} Addend;

typedef struct {
    LoweredMove move;
    int64_t priority;
    bool holds_back; /* the moves of lower priorities, while it is enabled */
    bool may_overflow;
    VECTOR(Addend) addends; /* its effect on a packed marking */
} Step;

struct Space {
    const Net *net;
    Arena *arena;
    const Incidence *incidence;
    uint64_t most_states;
    Packing packing;
    LoweredMoves lowered;
    MoveRunner runner;
    Step *steps;       /* by move */
    Numbers *triggers; /* by place: the moves to try if it holds a token; the last entry is for those to try always */
    bool has_priorities;

    Value *marking, *saved; /* the first is in the machine */
    Numbers marked, enabled;
    GArray *successors;
    int64_t max_in_place;
    bool widened;
};

void take_initial_marking(Space *space);
/* Fills `enabled` after a change to the marking in hand. */
void find_enabled_afresh(Space *space);

/* After each change of the packing. */
void plan_addends(Space *space);
void pack(const Space *space, uint64_t *row);
/* Takes the row's marking in hand, and returns its successors, one for each enabled move. They mean nothing if the
 * packing had to be widened. */
const uint64_t *expand(Space *space, const uint64_t *row);
