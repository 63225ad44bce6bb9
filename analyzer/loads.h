/* Offered loads from the traffic equations, as far as delays have known means and routing is by constant weights. */
#pragma once

#include "analyzer/uses.h"

typedef struct {
    const Element *event, *queue; /* the station, and where tokens wait for it */
    double load;                  /* the work that it is offered, as a share of what it can do */
} Station;

typedef struct {
    VECTOR(Station) stations;
    bool closed; /* nothing comes from outside, so loads are relative to the largest, which is 1 */
} Loads;

Loads offered_loads(const Net *net, const Uses *uses, Arena *arena);
