/* The reachable markings of a place/transition net, time ignored: any enabled move of the highest priority may fire. */
#pragma once

#include "analyzer/linear/incidence.h"

typedef struct Space Space;

/* Told of the markings in order of their numbers, each followed by its edges. The numbers may start over. */
typedef struct {
    void (*state)(void *context, uint32_t state, const int64_t *marking);
    void (*edge)(void *context, uint32_t move, uint32_t target);
    void *context;
} SpaceVisitor;

typedef struct {
    uint64_t states, edges;
    bool complete, deadlock;
    int64_t max_in_place;
    const bool *fired; /* by move */
    Numbers path;      /* the moves of a shortest way to a deadlock */
} Exploration;

/* Fails, and names the element at fault, unless only counts of tokens decide what can fire. */
bool is_place_transition_net(const Net *net, LanError **error);
/* Fails likewise. */
Space *space_new(const Net *net, uint64_t most_states, Arena *arena, LanError **error);
const Incidence *space_incidence(const Space *space);
/* Breadth first, up to `most_states`. `visitor` may be NULL. */
bool space_explore(Space *space, const SpaceVisitor *visitor, Exploration *result, LanError **error);

/* Whether seeded random walks, of about so much work in all, come to a deadlock. */
bool space_walks_into_deadlock(Space *space, int64_t budget, LanError **error);

/* An expression that reads nothing but counts. */
bool reads_only_counts(const Expression *expression);
Fault evaluate_on(const Space *space, const int64_t *marking, const Expression *expression, Value *value);
