#include "engine/experiment/statistics.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { FEWEST_BATCHES = 8 };

void ratio_add(Ratio *ratio, double y, double x) {
    double from_x = x - ratio->mean_x, from_y = y - ratio->mean_y;
    ratio->pairs++;
    ratio->pairs_with_data += x > 0;
    ratio->mean_x += from_x / ratio->pairs;
    ratio->mean_y += from_y / ratio->pairs;
    ratio->xx += from_x * (x - ratio->mean_x);
    ratio->xy += from_x * (y - ratio->mean_y);
    ratio->yy += from_y * (y - ratio->mean_y);
}

double ratio_half_width(const Ratio *ratio) {
    if (ratio->pairs_with_data < 2) return NAN;
    double estimate = ratio->mean_y / ratio->mean_x;
    double squares = ratio->yy - 2 * estimate * ratio->xy + estimate * estimate * ratio->xx;
    if (squares <= 1e-13 * ratio->yy) squares = 0; /* only rounding is left */
    return gsl_cdf_tdist_Pinv(0.975, ratio->pairs_with_data - 1) * sqrt(squares / (ratio->pairs - 1) / ratio->pairs) /
           ratio->mean_x;
}

static Ratio ratio_of(const Series *series, size_t first) {
    Ratio ratio = {0};
    for (size_t i = first; i < series->count; i++) ratio_add(&ratio, series->y[i], series->x[i]);
    return ratio;
}

static bool neighbours_are_correlated(const Series *series, const Ratio *ratio) {
    double residuals[MOST_BATCHES];
    for (size_t i = 0; i < series->count; i++)
        residuals[i] = series->y[i] - series->x[i] * ratio->mean_y / ratio->mean_x;
    return gsl_stats_lag1_autocorrelation(residuals, 1, series->count) > 0.05;
}

double series_half_width(Series *series) {
    Ratio ratio = ratio_of(series, 0);
    if (ratio.pairs_with_data < FEWEST_BATCHES) return NAN;
    while (series->count / 2 >= FEWEST_BATCHES && neighbours_are_correlated(series, &ratio)) {
        series->count /= 2;
        for (size_t i = 0; i < series->count; i++) {
            series->y[i] = series->y[2 * i] + series->y[2 * i + 1];
            series->x[i] = series->x[2 * i] + series->x[2 * i + 1];
        }
        ratio = ratio_of(series, 0);
    }
    return ratio_half_width(&ratio);
}

bool series_keeps_growing(const Series *series) {
    if (series->count < FEWEST_BATCHES) return false;
    double means[MOST_BATCHES], times[MOST_BATCHES];
    for (size_t i = 0; i < series->count; i++) means[i] = series->y[i] / series->x[i], times[i] = (double)i;
    size_t quarter = series->count / 4;
    double early = gsl_stats_mean(means, 1, quarter), middle = gsl_stats_mean(means + 2 * quarter, 1, quarter);
    double late = gsl_stats_mean(means + series->count - quarter, 1, quarter);
    return late > early + 10 && late - middle > (late - early) / 10 &&
           gsl_stats_correlation(times, 1, means, 1, series->count) > 0.85;
}

size_t series_transient(const Series *series) {
    size_t best = 0;
    double least = INFINITY;
    for (size_t first = 0; first <= series->count / 2; first++) {
        Ratio ratio = ratio_of(series, first);
        double width = ratio_half_width(&ratio);
        if (width < least * (1 - 1e-6)) best = first, least = width;
    }
    return best;
}
