/* How much to run: the replications that were asked for, and more or longer ones until a precision is reached. */
#pragma once

#include "engine/experiment/points.h"

/* Raises the number of replications that the point wants, if it needs more. Returns whether it does. */
bool want_more(Experiment *experiment, Point *point);
/* Doubles the measured time of a lone replication until the intervals are tight enough, or a longer run cannot help. */
void lengthen(Experiment *experiment, const Point *point, Replication *replication);
/* Sets the length of the replications in a search in lanes. */
void run_lanes_until(const Experiment *experiment, Point *point, int64_t until);
