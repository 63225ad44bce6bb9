/* The reachable markings of a place/transition net, with time ignored. They include all that a run can reach. */
#pragma once

#include "analyzer/linear/incidence.h"

typedef struct Space Space;

typedef struct {
    uint32_t move, target;
    double intensity; /* the rate of a transition that has one, the weight of an event that has one, and else 1 */
} Successor;

/* Told of the markings in order of their numbers, each followed by its successors. The numbers may start over. */
typedef struct {
    void (*state)(void *context, uint32_t state, const Value *marking);
    void (*successor)(void *context, Successor successor);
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
/* Breadth first, up to `most_states`. `visitor` may be null. */
bool space_explore(Space *space, const SpaceVisitor *visitor, Exploration *result, LanError **error);

/* Whether seeded random walks, of about so much work in all, come to a deadlock. */
bool space_walks_into_deadlock(Space *space, int64_t budget, LanError **error);

/* An enabled start or untimed transition holds back whatever has a lower priority than this. The priority of a timed
 * transition only breaks ties, so it counts as the `lowest` in the net. */
static inline int64_t priority_without_time(const Element *event, int64_t lowest) {
    return is_timed_transition(event) ? lowest : event_priority(event);
}

/* An expression that reads nothing but counts. */
bool reads_only_counts(const Expression *expression);
Fault evaluate_on(const Space *space, const Value *marking, const Expression *expression, Value *value);
