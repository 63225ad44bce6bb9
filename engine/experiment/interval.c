#include "engine/experiment/interval.h"

#include <math.h>

enum { FEWEST_WITH_DATA = 32, MOST_JOINED = 32, FEWEST_JOINED = 8, FEWEST_DEPARTURES = 10 };

Interval withheld(LanDoubt doubt, double shortfall) { return (Interval){NAN, doubt, shortfall}; }

/* Withheld if most pairs have a usual value, and the spread rests on the few that do not. */
static Interval unless_rare(const Ratio *ratio, Usual usual, double half_width) {
    if (!isfinite(ratio->mean_y)) return withheld(LAN_DOUBT_NOT_FINITE, NAN);
    if (isnan(usual.least)) return (Interval){half_width, LAN_DOUBT_NONE, NAN};

    double departures = fmin(ratio_departures(ratio, usual.least), ratio_departures(ratio, usual.most));
    if (departures == 0) return withheld(LAN_DOUBT_UNSEEN, NAN);
    if (departures < fmin(FEWEST_DEPARTURES, ratio->pairs_with_data / 2))
        return withheld(LAN_DOUBT_RARE, 3 * FEWEST_DEPARTURES / departures);
    return (Interval){half_width, LAN_DOUBT_NONE, NAN};
}

Interval interval_of_batches(Series *series, Usual usual) {
    series_drop_empty(series);
    if (series->count < FEWEST_WITH_DATA)
        return withheld(LAN_DOUBT_SHORT, 2 * FEWEST_WITH_DATA / fmax((double)series->count, 1));
    Ratio fine = series_ratio(series, 0);
    double correlation = series_correlation(series), most_correlation = 0.78 - 4 / sqrt(fine.pairs);
    /* A cycle makes neighbours alike too, but it cancels in longer batches. */
    if (correlation > most_correlation && series_has_cycle(series)) correlation = 0;

    series_join(series, MOST_JOINED);
    while (series->count > FEWEST_JOINED && series_correlation(series) > 0.05) series_join(series, series->count / 2);
    Ratio joined = series_ratio(series, 0);

    /* A run that has met too few of its long, large excursions shows a low mean and a low spread together. What is left
     * of their skew and correlation tells how much to allow for that. */
    double skew = ratio_skew(&fine), widening = 1 + 4 * pow(fmax(correlation, 0), 2) + skew + 16 * skew * skew;
    Interval interval = unless_rare(&fine, usual, widening * ratio_half_width(&joined));
    if (interval.doubt || correlation <= most_correlation) return interval;
    return (Interval){NAN, LAN_DOUBT_SHORT, 3 * fmax(memory_of(correlation), 1), .is_slow = true};
}

void replicated_add_quarters(Replicated *replicated, const double *y, const double *x) {
    for (size_t i = 0; i < QUARTERS; i++) ratio_add(&replicated->quarters, y[i], x[i]);
    ratio_add(&replicated->first_quarters, y[0], x[0]);
    ratio_add(&replicated->second_halves, y[2] + y[3], x[2] + x[3]);
}

Interval interval_of_replications(const Replicated *replicated, Usual usual) {
    const Ratio *whole = &replicated->whole;
    if (whole->pairs_with_data < 2) return withheld(LAN_DOUBT_SHORT, FEWEST_DEPARTURES);

    /* The first term of the Cornish-Fisher expansion, doubled: the samples that miss show only part of the skew. */
    double for_skew = ratio_error(whole) * ratio_skew(whole) * (2 * 1.96 * 1.96 + 1) / 3;
    return unless_rare(whole, usual, ratio_half_width(whole) + for_skew);
}

/* In units of the measured time. The quarters of one replication are alike if the net remembers for that long. */
static double replicated_memory(const Replicated *replicated, bool is_slow) {
    double inflation = pow(ratio_error(&replicated->whole) / ratio_error(&replicated->quarters), 2);
    double by_chance = is_slow ? 1 : 1 + 2 * sqrt(1.5 / replicated->whole.pairs);
    return memory_of((inflation / by_chance - 1) / (QUARTERS - 1));
}

double unsettled_shortfall(const Replicated *replicated, double warmup, bool is_slow) {
    const Ratio *early = &replicated->first_quarters, *late = &replicated->second_halves;
    double tolerated = ratio_half_width(&replicated->whole) / 3;
    if (!(tolerated > 0) || replicated->quarters.pairs == 0) return 0;

    /* The start is taken to be two standard deviations off, and to fade with the net's memory. */
    double memory = replicated_memory(replicated, is_slow);
    double deviation = ratio_error(&replicated->quarters) * sqrt(replicated->quarters.pairs);
    double bias = memory > 0 ? deviation * fmin(memory, 1) * exp(-warmup / memory) : 0;

    double drift = fabs(ratio_estimate(early) - ratio_estimate(late));
    bool drifts = drift > 1.7 * hypot(ratio_half_width(early), ratio_half_width(late)) && drift / QUARTERS > tolerated;
    return drifts || bias > tolerated ? fmax(4, 16 * memory) : 0;
}
