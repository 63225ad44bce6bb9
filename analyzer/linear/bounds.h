/* What the state equation shows about places and moves. A short random walk first finds what is certainly possible, so
 * that only the rest needs a linear program. */
#pragma once

#include "analyzer/linear/equation.h"

typedef struct Bounds Bounds;

/* The budget is in steps of the simplex method times the size of the matrix. */
Bounds *bounds_new(const Incidence *incidence, double budget, Arena *arena);
bool bounds_are_complete(const Bounds *bounds);

/* By place; UNLIMITED where none was established. */
const int64_t *place_bounds(Bounds *bounds);
typedef VECTOR(Ceiling) Ceilings;
/* The weighted sums that those bounds rest on. */
Ceilings bound_ceilings(const Bounds *bounds);

bool move_is_dead(Bounds *bounds, uint32_t move);
/* Whether it has enough tokens whenever the other places of a move that takes from it have. */
bool place_is_implicit(Bounds *bounds, uint32_t place);
/* From now on the place holds back no move, so that two places cannot each be implicit because of the other. */
void bounds_ignore(Bounds *bounds, uint32_t place);
/* For a place with a capacity: whether it has room whenever a move that adds to it has its tokens. */
bool capacity_never_binds(Bounds *bounds, uint32_t place);
