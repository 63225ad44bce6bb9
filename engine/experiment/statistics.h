/* Estimates and their intervals. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What a channel gathered over a stretch of time, in ticks. */
typedef struct {
    double sum, count, ticks;
} Totals;

/* The estimate sum(y) / sum(x) from independent pairs, in constant memory. */
typedef struct {
    double pairs, pairs_with_data, mean_x, mean_y, xx, xy, yy;
} Ratio;

void ratio_add(Ratio *ratio, double y, double x);
/* Of the 95% interval; NAN with fewer than two pairs that hold data. */
double ratio_half_width(const Ratio *ratio);

enum { MOST_BATCHES = 256 };

/* Consecutive batches of one run. */
typedef struct {
    size_t count;
    double y[MOST_BATCHES], x[MOST_BATCHES];
} Series;

/* By batch means, with batches joined for as long as neighbours are correlated. NAN if too few hold data. */
double series_half_width(Series *series);
/* Whether the means rise steadily, to well above where they began. */
bool series_keeps_growing(const Series *series);
/* How many batches to leave out as the start-up (White's marginal standard error rule); at most half. */
size_t series_transient(const Series *series);
