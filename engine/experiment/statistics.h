/* Estimates, and the sums that their intervals are made of. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* What a channel gathered over a stretch of time, in ticks. */
typedef struct {
    double sum, count, ticks;
} Totals;

static inline Totals totals_between(Totals earlier, Totals later) {
    return (Totals){later.sum - earlier.sum, later.count - earlier.count, later.ticks - earlier.ticks};
}

/* The lowest or highest y / x among some pairs, and how many of them have it. */
typedef struct {
    double value, pairs;
} Extreme;

/* The estimate sum(y) / sum(x) from independent pairs, in constant memory. */
typedef struct {
    double pairs, pairs_with_data, mean_x, mean_y, xx, xy, yy;
    double origin;                /* the first y / x */
    double u, uuu, uux, uxx, xxx; /* sums of products, where u = y - origin * x */
    Extreme lowest, highest;
} Ratio;

void ratio_add(Ratio *ratio, double y, double x);
static inline double ratio_estimate(const Ratio *ratio) { return ratio->mean_y / ratio->mean_x; }
/* The estimate's standard error; NAN with fewer than two pairs that hold data. */
double ratio_error(const Ratio *ratio);
/* Of Student's 95% interval. */
double ratio_half_width(const Ratio *ratio);
/* The size of the estimate's skewness: from 0 to 1, where one pair outweighs all others. */
double ratio_skew(const Ratio *ratio);
/* How many pairs with data differ from `value`, which none lies beyond. */
double ratio_departures(const Ratio *ratio, double value);

enum { BATCHES = 128, MOST_BATCHES = 2 * BATCHES };

/* Consecutive batches of one run. */
typedef struct {
    size_t count;
    double y[MOST_BATCHES], x[MOST_BATCHES];
} Series;

/* Of the batches from `first` on. */
Ratio series_ratio(const Series *series, size_t first);
/* Joins neighbours, so that at most `count` batches are left. */
void series_join(Series *series, size_t count);
void series_drop_empty(Series *series);
/* Between neighbouring batches; 0 if they do not vary. */
double series_correlation(const Series *series);
/* Whether it swings up and down at least four times, with a regular period. */
bool series_has_cycle(const Series *series);
/* How many batches it takes the series to forget its state, if neighbours are correlated that much. */
double memory_of(double correlation);

enum { LEAST_GROWTH = 10 };

/* Whether the levels rise to the end, and by more than a random walk with such steps would. */
bool keeps_growing(const double *levels, size_t count);
