/* Bounds that take no linear program: a set of places to which no move adds tokens holds at most those that it starts
 * with. Such a set is sought backwards from a place, along the ways by which tokens come to it. */
#pragma once

#include "analyzer/linear/incidence.h"

typedef struct Circuits Circuits;

/* All questions together take time that is linear in the net. Once that is spent, they find no more. */
Circuits *circuits_new(const Incidence *incidence, Arena *arena);
/* Whether such a set keeps the place within the limit, whatever the capacities are. */
bool circuit_bounds(Circuits *circuits, uint32_t place, int64_t limit);
