#include "verify/distribution/samples.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>

/* With more series than this, those with few entries get no cuts and no links, which bounds the memory. */
enum { SERIES_IN_DETAIL = 200 };
/* What rounding may do to a value, as a share of the largest. */
static constexpr double ROUNDING = 1e-9;

Samples *samples_new(const Pairing *pairing, Arena *arena) {
    uint32_t pairs = pairing->pairs.count;
    Samples *samples = NEW(arena, Samples);
    *samples = (Samples){pairing, arena, .first_series = NEW_ARRAY(arena, uint32_t, pairs + 1),
                         .latest = NEW_ARRAY(arena, Latest, pairs)};

    for (uint32_t pair = 0; pair < pairs; pair++) {
        bool is_output = pairing->pairs.items[pair].channels[0]->kind == LAN_CHANNEL_OUTPUT;
        PUSH(arena, samples->series, (Series){SERIES_OF_GAPS, pair});
        if (!is_output) PUSH(arena, samples->series, (Series){SERIES_OF_VALUES, pair});
        for (uint32_t i = 0; is_output && i < pairing->attributes[0].count; i++)
            PUSH(arena, samples->series, (Series){SERIES_OF_ATTRIBUTE, pair, i});
        samples->first_series[pair + 1] = samples->series.count;
    }
    return samples;
}

/* ---- Planning ---- */

static Type type_of(const Pairing *pairing, const Series *series, int side) {
    if (series->kind == SERIES_OF_GAPS) return TYPE_TIME;
    if (series->kind == SERIES_OF_VALUES) return pairing->pairs.items[series->pair].channels[side]->type;

    const Attribute *attribute = pairing->attributes[side].items[series->attribute];
    return attribute ? attribute->type : TYPE_INT;
}

/* Times are whole ticks, and a sum of them need not round as its parts do. */
static double noise_of(const Pairing *pairing, const Series *series) {
    double noise = ROUNDING * fmax(fabs(series->pilot.items[0]), fabs(LAST(series->pilot)));
    for (int side = 0; side < 2; side++)
        if (type_of(pairing, series, side) == TYPE_TIME)
            noise = fmax(noise, units_of(1 + ROUNDING, pairing->nets[side]->resolution));
    return noise;
}

static double pilot_quantile(const Series *series, double share) {
    return series->pilot.items[lround(share * (series->pilot.count - 1))];
}

/* The slack is a share of the value, or of the range of a series that varies by less. Two constants have no range. */
static void plan_cuts(Samples *samples, Series *series, double tolerance, double noise) {
    static const double shares[MOST_CUTS] = {0, 0.001, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 0.999, 1};
    double range = series->varies ? LAST(series->pilot) - series->pilot.items[0] : INFINITY;
    for (size_t i = 0; i < MOST_CUTS; i++) {
        double value = pilot_quantile(series, shares[i]);
        if (!series->cuts.count || value > LAST(series->cuts).value)
            PUSH(samples->arena, series->cuts, (Cut){value, fmax(tolerance * fmin(fabs(value), range), noise)});
    }
}

/* The scores leave out the tails, where a few values would outweigh the rest, unless only the tails vary. */
static void plan_scores(Series *series, double noise) {
    bool has_body = pilot_quantile(series, 0.9) - pilot_quantile(series, 0.1) > 2 * noise;
    series->low = pilot_quantile(series, has_body ? 0.1 : 0);
    series->high = pilot_quantile(series, has_body ? 0.9 : 1);
    if (!series->varies || series->high - series->low <= 2 * noise) return;

    EACH_AT (value, series->pilot) *value = CLAMP(*value, series->low, series->high);
    series->centre = gsl_stats_mean(series->pilot.items, 1, series->pilot.count);
    series->scale = 1 / gsl_stats_sd_m(series->pilot.items, 1, series->pilot.count, series->centre);
}

static void plan_links(Samples *samples, Series *series) {
    static const uint32_t lags[] = {1, 2, LONGEST_LAG};
    if (series->scale == 0) return;

    for (size_t i = 0; i < G_N_ELEMENTS(lags); i++) PUSH(samples->arena, series->links, (Correlation){series, lags[i]});

    const Series *first = &samples->series.items[samples->first_series[series->pair]];
    for (const Series *other = series; other > first && series->links.count < MOST_LINKS;) {
        other--;
        if (other->scale > 0) PUSH(samples->arena, series->links, (Correlation){other, 0});
    }
}

void plan_sums(Samples *samples, double tolerance) {
    samples->width = RUN_SUMS;
    EACH_AT (series, samples->series) {
        if (series->pilot.count > samples->series.count / SERIES_IN_DETAIL) {
            gsl_sort(series->pilot.items, 1, series->pilot.count);
            double noise = noise_of(samples->pairing, series);
            plan_cuts(samples, series, tolerance, noise);
            plan_scores(series, noise);
            plan_links(samples, series);
        }

        series->first_sum = samples->width;
        samples->width = link_sums(series, series->links.count);
    }
    samples->sums = NEW_ARRAY(samples->arena, double, samples->width * 2 * BATCHES);
}

/* ---- Entries ---- */

static void add_to_pilot(Samples *samples, Series *series, int side, double value) {
    if (!isfinite(value)) return;

    if (!series->has_first[side]) series->firsts[side] = value;
    series->has_first[side] = true;
    series->varies |= fabs(value - series->firsts[side]) > ROUNDING * fabs(value);
    PUSH(samples->arena, series->pilot, value);
}

static void add_weight(const Series *series, double *sums, double value, double weight) {
    double *plain = sums + series->first_sum, *counts = sums + cut_sums(series, 0);
    plain[SUM_WEIGHT] += weight;
    if (isfinite(value)) {
        plain[SUM_FINITE] += weight;
        plain[SUM_VALUES] += weight * value;
        plain[SUM_SQUARES] += weight * value * value;
    }

    /* Products, since no branch on these could be predicted. */
    EACH (cut, series->cuts) {
        counts[CUT_AT_MOST] += weight * (value <= cut.value);
        counts[CUT_NEARLY_AT_MOST] += weight * (value <= cut.value + cut.slack);
        counts[CUT_AT_LEAST] += weight * (value >= cut.value);
        counts[CUT_NEARLY_AT_LEAST] += weight * (value >= cut.value - cut.slack);
        counts += CUT_SUMS;
    }
}

static void add_score(Series *series, double *sums, double value) {
    double score = (MIN(MAX(value, series->low), series->high) - series->centre) * series->scale;
    double *moments = sums + link_sums(series, 0);
    EACH (link, series->links) {
        if (series->seen >= link.lag) {
            double other = link.lag ? series->scores[(series->seen - link.lag) % LONGEST_LAG] : link.other->score;
            moments[LINK_PRODUCTS] += score * other;
            moments[LINK_SQUARES] += (score * score + other * other) / 2;
        }
        moments += LINK_SUMS;
    }

    series->score = series->scores[series->seen++ % LONGEST_LAG] = score;
    sums[series->first_sum + SUM_ENTRIES]++;
    sums[series->first_sum + SUM_SCORES] += score;
    sums[series->first_sum + SUM_SCORE_SQUARES] += score * score;
}

/* An attribute that the net lacks counts as zero, and what is no number as infinite. */
static double value_in(const Samples *samples, const Series *series, int side, const Value *entry) {
    const Pairing *pairing = samples->pairing;
    Value value = series->kind == SERIES_OF_VALUES ? entry[ENTRY_VALUES] : (Value){};
    if (series->kind == SERIES_OF_GAPS) value.integer = entry[ENTRY_TIME].integer - samples->latest[series->pair].time;
    if (series->kind == SERIES_OF_ATTRIBUTE) {
        const Attribute *attribute = pairing->attributes[side].items[series->attribute];
        if (attribute) value = entry[ENTRY_VALUES + attribute->index];
    }

    double real = value_as_real(value, type_of(pairing, series, side), pairing->nets[side]->resolution);
    return isnan(real) ? INFINITY : real;
}

static bool is_watched(const Samples *samples, const Series *series) {
    return series->kind == SERIES_OF_VALUES && samples->pairing->pairs.items[series->pair].channels[0]->watched;
}

/* Weighs the latest value of a watch. */
static void hold_until(const Samples *samples, const Series *series, int side, double *sums, int64_t time) {
    Latest latest = samples->latest[series->pair];
    double span = units_of((double)(time - latest.time), samples->pairing->nets[side]->resolution);
    if (series->seen) add_weight(series, sums, latest.value, span);
}

static void take_entry(Samples *samples, int side, double *sums, const Value *entry) {
    uint32_t pair = samples->pairing->pair_of[side][entry[ENTRY_TAG].integer];
    Latest latest = {entry[ENTRY_TIME].integer};
    for (uint32_t i = samples->first_series[pair]; i < samples->first_series[pair + 1]; i++) {
        Series *series = &samples->series.items[i];
        latest.value = value_in(samples, series, side, entry);
        if (!sums) {
            add_to_pilot(samples, series, side, latest.value);
            continue;
        }

        if (is_watched(samples, series)) hold_until(samples, series, side, sums, latest.time);
        else add_weight(series, sums, latest.value, 1);
        add_score(series, sums, latest.value);
    }
    samples->latest[pair] = latest;
}

int64_t take_log(Samples *samples, int side, unsigned batch, const Machine *machine) {
    double *sums = samples->sums ? batch_sums(samples, side, batch) : nullptr;
    int64_t count = 0;
    EACH_ENTRY (entry, samples->pairing->nets[side], machine) {
        take_entry(samples, side, sums, entry);
        count++;
    }
    return count;
}

void close_sample(Samples *samples, int side, unsigned batch, int64_t end) {
    if (samples->sums) {
        double *sums = batch_sums(samples, side, batch);
        sums[SUM_RUNS]++;
        sums[SUM_TIME] += units_of(fmax((double)end, 1), samples->pairing->nets[side]->resolution);
        EACH_AT (series, samples->series) {
            if (is_watched(samples, series)) hold_until(samples, series, side, sums, end);
            series->seen = 0;
        }
    }

    for (uint32_t pair = 0; pair < samples->pairing->pairs.count; pair++) samples->latest[pair] = (Latest){};
}
