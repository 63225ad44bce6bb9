#include "engine/experiment/statistics.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* Sums of one value are not exact. */
static bool is_about(double value, double other) { return fabs(value - other) <= 1e-9 * fabs(other); }

static void note_extreme(Extreme *extreme, double value, bool is_beyond) {
    if (extreme->pairs > 0 && is_about(value, extreme->value)) extreme->pairs++;
    else if (extreme->pairs == 0 || is_beyond) *extreme = (Extreme){value, 1};
}

void ratio_add(Ratio *ratio, double y, double x) {
    double from_x = x - ratio->mean_x, from_y = y - ratio->mean_y;
    ratio->pairs++;
    ratio->mean_x += from_x / ratio->pairs;
    ratio->mean_y += from_y / ratio->pairs;
    ratio->xx += from_x * (x - ratio->mean_x);
    ratio->xy += from_x * (y - ratio->mean_y);
    ratio->yy += from_y * (y - ratio->mean_y);
    if (!(x > 0)) return;

    double value = y / x;
    if (ratio->pairs_with_data++ == 0) ratio->origin = value;
    note_extreme(&ratio->lowest, value, value < ratio->lowest.value);
    note_extreme(&ratio->highest, value, value > ratio->highest.value);

    double u = y - ratio->origin * x;
    ratio->u += u;
    ratio->uuu += u * u * u;
    ratio->uux += u * u * x;
    ratio->uxx += u * x * x;
    ratio->xxx += x * x * x;
}

/* Of the residuals y - estimate * x. */
static double sum_of_squares(const Ratio *ratio) {
    double estimate = ratio_estimate(ratio);
    double squares = ratio->yy - 2 * estimate * ratio->xy + estimate * estimate * ratio->xx;
    bool is_rounding = squares <= 1e-13 * ratio->yy || squares <= 1e-24 * ratio->pairs * ratio->mean_y * ratio->mean_y;
    return is_rounding ? 0 : squares;
}

static double sum_of_cubes(const Ratio *ratio) {
    double shift = ratio->u / (ratio->pairs * ratio->mean_x);
    return ratio->uuu - shift * (3 * ratio->uux - shift * (3 * ratio->uxx - shift * ratio->xxx));
}

double ratio_error(const Ratio *ratio) {
    if (ratio->pairs_with_data < 2) return NAN;
    return sqrt(sum_of_squares(ratio) / (ratio->pairs - 1) / ratio->pairs) / ratio->mean_x;
}

double ratio_half_width(const Ratio *ratio) {
    double error = ratio_error(ratio);
    return error > 0 ? error * gsl_cdf_tdist_Pinv(0.975, ratio->pairs_with_data - 1) : error;
}

double ratio_skew(const Ratio *ratio) {
    double squares = sum_of_squares(ratio);
    return squares > 0 ? fmin(fabs(sum_of_cubes(ratio)) / pow(squares, 1.5), 1) : 0;
}

double ratio_departures(const Ratio *ratio, double value) {
    if (is_about(ratio->lowest.value, value)) return ratio->pairs_with_data - ratio->lowest.pairs;
    if (is_about(ratio->highest.value, value)) return ratio->pairs_with_data - ratio->highest.pairs;
    return ratio->pairs_with_data;
}

Ratio series_ratio(const Series *series, size_t first) {
    Ratio ratio = {};
    for (size_t i = first; i < series->count; i++) ratio_add(&ratio, series->y[i], series->x[i]);
    return ratio;
}

void series_join(Series *series, size_t count) {
    if (series->count <= count) return;
    for (size_t joined = 0, i = 0; joined < count; joined++) {
        double y = 0, x = 0;
        for (; i < (joined + 1) * series->count / count; i++) y += series->y[i], x += series->x[i];
        series->y[joined] = y;
        series->x[joined] = x;
    }
    series->count = count;
}

void series_drop_empty(Series *series) {
    size_t kept = 0;
    for (size_t i = 0; i < series->count; i++) {
        series->y[kept] = series->y[i];
        series->x[kept] = series->x[i];
        kept += series->x[i] > 0;
    }
    series->count = kept;
}

/* Around the estimate, and scaled so that their squares sum to 1; all 0 if the batches do not vary. */
static void find_residuals(const Series *series, double *residuals) {
    Ratio ratio = series_ratio(series, 0);
    double estimate = ratio_estimate(&ratio), size = sqrt(sum_of_squares(&ratio));
    for (size_t i = 0; i < series->count; i++)
        residuals[i] = size > 0 ? (series->y[i] - series->x[i] * estimate) / size : 0;
}

static double correlation_at(const double *residuals, size_t count, size_t lag) {
    double sum = 0;
    for (size_t i = lag; i < count; i++) sum += residuals[i] * residuals[i - lag];
    return sum;
}

double series_correlation(const Series *series) {
    double residuals[MOST_BATCHES];
    find_residuals(series, residuals);
    return correlation_at(residuals, series->count, 1);
}

bool series_has_cycle(const Series *series) {
    double residuals[MOST_BATCHES];
    find_residuals(series, residuals);
    for (size_t half_period = 2; half_period <= series->count / 8; half_period++)
        if (correlation_at(residuals, series->count, half_period) < -0.4 &&
            correlation_at(residuals, series->count, 2 * half_period) > 0.5)
            return true;
    return false;
}

double memory_of(double correlation) {
    double bounded = fmin(fmax(correlation, 0), 0.99);
    return 2 * bounded / (1 - bounded);
}

bool keeps_growing(const double *levels, size_t count) {
    enum { FEWEST_LEVELS = 8 };
    if (count < FEWEST_LEVELS) return false;
    double rise = levels[count - 1] - levels[0], late_rise = levels[count - 1] - levels[count / 2];
    if (!(rise > LEAST_GROWTH && late_rise > rise / 10)) return false;

    double steps[MOST_BATCHES];
    for (size_t i = 1; i < count; i++) steps[i - 1] = levels[i] - levels[i - 1];
    double wander = gsl_stats_sd(steps, 1, count - 1) * sqrt((double)(count - 1));
    return rise > 2.5 * wander;
}
