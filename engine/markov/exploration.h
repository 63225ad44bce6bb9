/* The states of a Markovian net, up to a cut-off. */
#pragma once

#include "engine/markov/dynamics.h"

/* A count or a register with no known bound. Its excess is how far it is from where it starts. */
typedef struct {
    uint32_t cell;
    const Element *owner;
    double limit; /* 0 until it is seen to grow */
} Extent;

/* A state is cut off if the excesses, each as a share of its limit, add up to more than 1. In a network of queues that
 * follows the lines of equal probability, and keeps far fewer states than a limit on each. */
typedef VECTOR(Extent) Extents;

typedef struct {
    Chain *chain;   /* its last columns are the excesses of the extents that have a limit */
    RowSet *labels; /* by code of a rate: its event's id, whether that is timed, and its weight */
    bool is_cut;
} Reached;

Extents unbounded_cells(Dynamics *dynamics, Arena *arena);
/* Gives a limit to each extent that is seen to grow. The arena owns the result, whose rates are not set yet. Its chain
 * is null after an error, or if the effort has ended. */
Reached explore_chain(Dynamics *dynamics, Extents extents, Effort *effort, Arena *arena);
/* `scales` are by element id. */
void set_rates(const Reached *reached, const double *scales);
/* That of the first way out of a state. */
uint32_t leaving_event(const Reached *reached, uint32_t state);
