/* Offered loads from the traffic equations, as far as delays have known means and routing is by constant weights. */
#pragma once

#include "analyzer/effects/uses.h"

typedef struct {
    const Element *event, *queue; /* the station, and where tokens wait for it */
    double load;                  /* the work that it is offered, as a share of what it can do */
    const Element *pool;          /* that its servers are seized from, or null */
    bool is_measured, grows;      /* by a run; and in that, the queue kept growing */
} Station;

typedef struct {
    VECTOR(Station) stations;
    bool closed; /* nothing comes from outside, so loads are relative to the largest, which is 1 */
} Loads;

Loads offered_loads(const Net *net, const Uses *uses, Arena *arena);
void scale_closed_loads(Loads *loads);
/* Of a delay or a rate; NAN if it is not known. */
double mean_time(const Net *net, const Element *event);
/* Beside a queue of work, one that starts with tokens is a pool of resources. */
bool is_pool(const Element *event, const Element *position);
