/* Whether the data support an interval: from the batches of one run, or from replications. docs/experiments.md gives
 * the rules, and tests/bench/coverage.c measures them. */
#pragma once

#include "engine/experiment/statistics.h"

#include <lanfold.h>

typedef struct {
    double half_width; /* NAN if there is a doubt */
    LanDoubt doubt;
    double shortfall; /* about how many times as long the measured time should be, or NAN */
    bool is_slow;     /* the doubt is that neighbouring batches are alike */
} Interval;

/* The values that a figure takes while a rare event stays away: a channel's extremes, or 0 for its rate. NAN in a net
 * that leaves nothing to chance. */
typedef struct {
    double least, most;
} Usual;

Interval withheld(LanDoubt doubt, double shortfall);
/* By batch means. Uses up the series. */
Interval interval_of_batches(Series *series, Usual usual);

enum { QUARTERS = 4 };

/* One figure over replications, each whole and in quarters. */
typedef struct {
    Ratio whole, quarters, first_quarters, second_halves;
} Replicated;

void replicated_add_quarters(Replicated *replicated, const double *y, const double *x);
Interval interval_of_replications(const Replicated *replicated, Usual usual);
/* 0 if the start no longer shows in the estimate, else about how many times as long each replication should be.
 * `warmup` is in units of the measured time, and `is_slow` is what the batches of one replication say. */
double unsettled_shortfall(const Replicated *replicated, double warmup, bool is_slow);
