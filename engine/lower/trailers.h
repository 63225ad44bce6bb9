/* Trailers: activities whose finishes only report. A folded line leaves one for each thing that is kept of it. Nothing
 * in the net can tell when they finish, so they need no timers: their tokens wait in a ring, and a *sweep* now and then
 * catches up with them, with the clock set back. */
#pragma once

#include "analyzer/effects/uses.h"

/* Trailers that raise and lower the same counters, or counters that one watch reads. It is swept as one. */
typedef struct {
    Elements activities;
    VECTOR(const Channel *) watches;
    uint32_t sweep; /* the number of its shared routine */
} Trail;

typedef VECTOR(Trail *) Trails;

Trails find_trails(const Net *net, const Uses *uses, Arena *arena);
