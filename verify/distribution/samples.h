/* What sampling keeps of the entries of two nets: sums, from which figures.h makes its figures. */
#pragma once

#include "verify/verifier.h"

/* Replications are dealt out to the batches in turn. */
enum { BATCHES = 32 };
enum { MOST_CUTS = 11, MOST_LINKS = 7, LONGEST_LAG = 8 };

/* The sums of a series, in this order; then those of each cut, and then those of each link. The first three are of
 * the finite values. The first four, and those of the cuts, weigh a watch's value by the time for which it held. */
enum { SUM_FINITE, SUM_VALUES, SUM_SQUARES, SUM_WEIGHT, SUM_ENTRIES, SUM_SCORES, SUM_SCORE_SQUARES, PLAIN_SUMS };
/* The weight of the values at most or at least at the cut, and the same with the slack added to the range. */
enum { CUT_AT_MOST, CUT_NEARLY_AT_MOST, CUT_AT_LEAST, CUT_NEARLY_AT_LEAST, CUT_SUMS };
/* Of two scores: their products, and the means of their squares. */
enum { LINK_PRODUCTS, LINK_SQUARES, LINK_SUMS };

/* A value at which the two laws are compared. Values within the slack of it may count as being on either side. */
typedef struct {
    double value, slack;
} Cut;

typedef struct Series Series;

/* A correlation: with an earlier series of the same entry, or with the series' own value `lag` entries before. */
typedef struct {
    const Series *other;
    uint32_t lag;
} Correlation;

typedef enum { SERIES_OF_GAPS, SERIES_OF_VALUES, SERIES_OF_ATTRIBUTE } SeriesKind;

/* One number for each entry of a channel. */
struct Series {
    SeriesKind kind;
    uint32_t pair, attribute;

    /* Of the pilot runs. */
    VECTOR(double) pilot;
    double firsts[2];          /* by side */
    bool has_first[2], varies; /* the last within one net */

    /* The plan. */
    VECTOR(Cut) cuts;
    VECTOR(Correlation) links;
    double low, high, centre, scale; /* a score is a value, kept between the first two and then standardized */
    size_t first_sum;

    /* Of the run in hand. */
    double scores[LONGEST_LAG], score;
    uint64_t seen;
};

/* The last entry of a channel in the run in hand. */
typedef struct {
    int64_t time;
    double value;
} Latest;

typedef struct {
    const Pairing *pairing;
    Arena *arena;
    VECTOR(Series) series;  /* those of a pair lie together, with its gaps first */
    uint32_t *first_series; /* by pair, and one more */
    Latest *latest;         /* by pair */
    size_t width;
    double *sums; /* by side, batch and sum; null while the pilot runs last */
} Samples;

/* The sums of the runs themselves come before those of the series. */
enum { SUM_RUNS, SUM_TIME, RUN_SUMS };

static inline double *batch_sums(const Samples *samples, int side, unsigned batch) {
    return samples->sums + ((size_t)side * BATCHES + batch) * samples->width;
}

static inline size_t cut_sums(const Series *series, uint32_t cut) {
    return series->first_sum + PLAIN_SUMS + (size_t)cut * CUT_SUMS;
}

static inline size_t link_sums(const Series *series, uint32_t link) {
    return cut_sums(series, series->cuts.count) + (size_t)link * LINK_SUMS;
}

Samples *samples_new(const Pairing *pairing, Arena *arena);
/* Takes the entries in the machine's log, and returns their number. */
int64_t take_log(Samples *samples, int side, unsigned batch, const Machine *machine);
/* The run has ended at that time. */
void close_sample(Samples *samples, int side, unsigned batch, int64_t end);
/* Ends the pilot runs: what they showed decides where the laws are compared, and counts for nothing else. */
void plan_sums(Samples *samples, double tolerance);
