/* Each figure is a ratio of two sums over all runs, so that runs with few entries add no bias. The error of its
 * difference between the nets comes from leaving out each batch in turn, which allows for entries that depend on each
 * other within a run, and for nets that share their draws.
 *
 * Shares are compared at cuts, and not values at quantiles, which jump where values are discrete. Each net's share on
 * one side of a cut may exceed the other's, taken with some slack, by no more than the tolerance. */
#include "verify/distribution/figures.h"

#include "verify/distribution/chain_form.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>

/* Of calling a figure within the tolerance that is not. All must be, so this need not be shared out over them. */
static constexpr double RISK_OF_PASSING = 0.05;
/* Of calling equal laws different, and of doubting them, over all figures. */
static constexpr double RISK_OF_REFUSING = 1e-4;
static constexpr double RISK_OF_DOUBTING = 0.01;
/* Sums are rounded. */
static constexpr double LEAST_SHARE = 1e-9;
/* A figure needs values in so many batches of each net. */
enum { FEWEST_BATCHES = 12 };

typedef enum { LENGTH, RATE, MEAN, SHARE, CORRELATION } FigureKind;

typedef struct {
    FigureKind kind;
    const Series *series;   /* null for the length */
    size_t above[2], below; /* the sums of the ratio; the first by side */
    uint32_t index;         /* of the cut or the link */
    bool is_upper;          /* a share of the values from the cut up */
    int leader;             /* the side whose share may be too large */
} Figure;

typedef struct {
    Figure figure;
    double values[2];
    double gap, error;
    double margin, wide_margin; /* for FIGURE_WITHIN and for FIGURE_NEAR */
    unsigned batches;
} Estimate;

typedef struct {
    const Samples *samples;
    double tolerance;
    double *totals[2];
    double passing[BATCHES + 1], doubting[BATCHES + 1], refusing[BATCHES + 1]; /* errors in a half-width, by batches */

    Standing standing;
    Estimate worst;
    size_t count, near_count;
} Judge;

/* ---- Estimates ---- */

static double ratio(const Judge *judge, const Figure *figure, int side, const double *left_out) {
    const double *totals = judge->totals[side];
    size_t above = figure->above[side], below = figure->below;
    return left_out ? (totals[above] - left_out[above]) / (totals[below] - left_out[below])
                    : totals[above] / totals[below];
}

static bool score_varies(const Series *series, const double *sums) {
    const double *own = sums + series->first_sum;
    return own[SUM_ENTRIES] * own[SUM_SCORE_SQUARES] > own[SUM_SCORES] * own[SUM_SCORES] * (1 + LEAST_SHARE);
}

/* A series that happens not to vary would seem perfectly correlated. */
static bool bears_on(const Figure *figure, const double *sums) {
    if (sums[figure->below] == 0) return false;
    return figure->kind != CORRELATION ||
           (score_varies(figure->series, sums) && score_varies(figure->series->links.items[figure->index].other, sums));
}

static void find_error(const Judge *judge, Estimate *estimate) {
    const Figure *figure = &estimate->figure;
    double gaps[BATCHES];
    unsigned count = 0, filled[2] = {};
    for (unsigned batch = 0; batch < BATCHES; batch++) {
        const double *sums[] = {batch_sums(judge->samples, 0, batch), batch_sums(judge->samples, 1, batch)};
        if (sums[0][SUM_RUNS] == 0) continue;

        gaps[count++] = ratio(judge, figure, 0, sums[0]) - ratio(judge, figure, 1, sums[1]);
        for (int side = 0; side < 2; side++) filled[side] += bears_on(figure, sums[side]);
    }

    estimate->batches = MIN(filled[0], filled[1]);
    double error = estimate->batches < FEWEST_BATCHES ? NAN : sqrt(gsl_stats_tss(gaps, 1, count) * (count - 1) / count);
    estimate->error = isnan(error) ? INFINITY : error;
}

static double deviation(const Judge *judge, const Series *series, int side) {
    const double *sums = judge->totals[side] + series->first_sum;
    double mean = sums[SUM_VALUES] / sums[SUM_FINITE];
    return sqrt(fmax(sums[SUM_SQUARES] / sums[SUM_FINITE] - mean * mean, 0));
}

/* A mean of values on both sides of zero may be as small as it likes, so there their spread sets the scale. */
static void find_margins(const Judge *judge, Estimate *estimate) {
    const Series *series = estimate->figure.series;
    const double *values = estimate->values;
    double size = fmax(fabs(values[0]), fabs(values[1])), wide_size = size;
    if (estimate->figure.kind == MEAN) {
        wide_size = fmax(size, fmin(deviation(judge, series, 0), deviation(judge, series, 1)));
        if (series->low < 0 && series->high > 0) size = wide_size = fmax(wide_size, series->high - series->low);
    } else if (estimate->figure.kind == SHARE) {
        size = fmax(fmax(fmin(values[0], 1 - values[0]), fmin(values[1], 1 - values[1])), LEAST_SHARE);
        wide_size = 2 * sqrt(size * (1 - size));
    } else if (estimate->figure.kind == CORRELATION) {
        size = 1;
        wide_size = INFINITY;
    }

    estimate->margin = judge->tolerance * size;
    estimate->wide_margin = judge->tolerance * wide_size;
}

static Estimate estimate_of(const Judge *judge, Figure figure) {
    Estimate estimate = {figure, {ratio(judge, &figure, 0, nullptr), ratio(judge, &figure, 1, nullptr)}};
    estimate.gap = estimate.values[figure.leader] - estimate.values[!figure.leader];
    if (figure.kind != SHARE) estimate.gap = fabs(estimate.gap);

    find_error(judge, &estimate);
    find_margins(judge, &estimate);
    return estimate;
}

/* ---- Standings ---- */

static double upper_bound(const Judge *judge, const Estimate *estimate) {
    return isinf(estimate->error) ? INFINITY : estimate->gap + judge->passing[estimate->batches] * estimate->error;
}

static Standing standing_of(const Judge *judge, const Estimate *estimate) {
    double bound = upper_bound(judge, estimate);
    if (bound <= estimate->margin) return FIGURE_WITHIN;
    if (estimate->gap - judge->refusing[estimate->batches] * estimate->error > estimate->margin) return FIGURE_OUTSIDE;

    bool is_suspect = estimate->gap > fmax(judge->doubting[estimate->batches] * estimate->error, estimate->margin);
    return !is_suspect && bound <= estimate->wide_margin ? FIGURE_NEAR : FIGURE_OPEN;
}

/* Of two with that standing. The plainest difference is in the first kind of figure, and the widest of shares. */
static bool is_worse(const Judge *judge, Standing standing, const Estimate *a, const Estimate *b) {
    if (standing == FIGURE_OUTSIDE)
        return a->figure.kind == b->figure.kind ? a->figure.kind == SHARE && a->gap > b->gap
                                                : a->figure.kind < b->figure.kind;
    return upper_bound(judge, a) / a->margin > upper_bound(judge, b) / b->margin;
}

static void weigh(Judge *judge, Figure figure) {
    if (judge->totals[0][figure.below] == 0 && judge->totals[1][figure.below] == 0) return;

    Estimate estimate = estimate_of(judge, figure);
    Standing standing = standing_of(judge, &estimate);
    judge->count++;
    judge->near_count += standing == FIGURE_NEAR;

    if (standing > judge->standing ||
        (standing == judge->standing && is_worse(judge, standing, &estimate, &judge->worst)))
        judge->worst = estimate;
    judge->standing = MAX(judge->standing, standing);
}

static void weigh_totals(Judge *judge, const Series *series) {
    size_t first = series->first_sum;
    if (series->kind == SERIES_OF_GAPS)
        weigh(judge, (Figure){RATE, series, {first + SUM_ENTRIES, first + SUM_ENTRIES}, SUM_TIME});
    else weigh(judge, (Figure){MEAN, series, {first + SUM_VALUES, first + SUM_VALUES}, first + SUM_FINITE});
}

static void weigh_shares(Judge *judge, const Series *series, uint32_t cut, bool is_upper) {
    size_t strict = cut_sums(series, cut) + (is_upper ? CUT_AT_LEAST : CUT_AT_MOST);
    size_t slack = cut_sums(series, cut) + (is_upper ? CUT_NEARLY_AT_LEAST : CUT_NEARLY_AT_MOST);
    weigh(judge, (Figure){SHARE, series, {strict, slack}, series->first_sum + SUM_WEIGHT, cut, is_upper, 0});
    weigh(judge, (Figure){SHARE, series, {slack, strict}, series->first_sum + SUM_WEIGHT, cut, is_upper, 1});
}

static void weigh_details(Judge *judge, const Series *series) {
    for (uint32_t cut = 0; cut < series->cuts.count; cut++) {
        weigh_shares(judge, series, cut, false);
        weigh_shares(judge, series, cut, true);
    }

    for (uint32_t link = 0; link < series->links.count; link++) {
        size_t products = link_sums(series, link) + LINK_PRODUCTS;
        weigh(judge, (Figure){CORRELATION, series, {products, products}, link_sums(series, link) + LINK_SQUARES, link});
    }
}

/* ---- In words ---- */

static const char *series_name(const Samples *samples, const Series *series, Arena *arena) {
    if (series->kind == SERIES_OF_ATTRIBUTE)
        return arena_printf(arena, "`%s`", attribute_name(samples->pairing, series->attribute));
    return series->kind == SERIES_OF_GAPS ? "the gap between entries" : "the value";
}

static const char *link_name(const Samples *samples, const Figure *figure, Arena *arena) {
    Correlation link = figure->series->links.items[figure->index];
    const char *own = series_name(samples, figure->series, arena);
    return link.lag ? arena_printf(arena, "serial correlation of %s at lag %u", own, link.lag)
                    : arena_printf(arena, "correlation of %s with %s", own, series_name(samples, link.other, arena));
}

static const char *share_name(const Samples *samples, const Figure *figure, int side, Arena *arena) {
    Cut cut = figure->series->cuts.items[figure->index];
    double slack = side == figure->leader ? 0 : cut.slack;
    return arena_printf(arena, "chance that %s is at %s %.6g", series_name(samples, figure->series, arena),
                        figure->is_upper ? "least" : "most", figure->is_upper ? cut.value - slack : cut.value + slack);
}

static const char *figure_name(const Samples *samples, const Figure *figure, int side, Arena *arena) {
    if (!figure->series) return "mean length of a run";

    switch (figure->kind) {
    case RATE: return "rate";
    case MEAN:
        if (figure->series->kind == SERIES_OF_VALUES) return "mean";
        return arena_join(arena, "mean of ", series_name(samples, figure->series, arena));
    case SHARE: return share_name(samples, figure, side, arena);
    default: return link_name(samples, figure, arena);
    }
}

static const char *gap_text(const Judge *judge, Arena *arena) {
    const Estimate *worst = &judge->worst;
    return arena_printf(arena, "by %.3g +- %.2g, against a tolerance of %.3g", worst->gap,
                        upper_bound(judge, worst) - worst->gap, worst->margin);
}

static const char *doubt_text(const Judge *judge, const char *channel, Arena *arena) {
    const Figure *figure = &judge->worst.figure;
    const char *name = figure_name(judge->samples, figure, figure->leader, arena);
    const char *place = channel ? arena_printf(arena, "on `%s`, ", channel) : "";
    const char *doubt = isinf(judge->worst.error)
                            ? arena_printf(arena, "%stoo few runs show the %s", place, name)
                            : arena_printf(arena, "%sthe %s differs %s", place, name, gap_text(judge, arena));
    if (judge->standing == FIGURE_OPEN) return doubt;

    return arena_printf(arena,
                        "%zu of %zu figures show no difference, but are too rare or too noisy to be held within the "
                        "tolerance; at worst, %s",
                        judge->near_count, judge->count, doubt);
}

static Judgement judgement_of(const Judge *judge, Arena *arena) {
    if (judge->standing == FIGURE_WITHIN) return (Judgement){FIGURE_WITHIN};

    const Figure *figure = &judge->worst.figure;
    const char *channel = figure->series
                              ? arena_join(arena, "", track_name(judge->samples->pairing, figure->series->pair, arena))
                              : nullptr;
    if (judge->standing != FIGURE_OUTSIDE) return (Judgement){judge->standing, doubt_text(judge, channel, arena)};

    const char *texts[2];
    for (int side = 0; side < 2; side++)
        texts[side] = arena_printf(arena, "%s: %.6g", figure_name(judge->samples, figure, side, arena),
                                   judge->worst.values[side]);
    return (Judgement){FIGURE_OUTSIDE,
                       arena_join(arena, "these differ ", gap_text(judge, arena)),
                       {channel, .first = texts[0], .second = texts[1]}};
}

/* ---- The whole ---- */

/* There are no more figures than sums. */
static void find_half_widths(Judge *judge, unsigned looks) {
    double figures = (double)judge->samples->width;
    for (unsigned batches = 0; batches <= BATCHES; batches++) {
        double freedom = MAX(batches, FEWEST_BATCHES) - 1;
        judge->passing[batches] = gsl_cdf_tdist_Qinv(RISK_OF_PASSING / looks, freedom);
        judge->doubting[batches] = gsl_cdf_tdist_Qinv(RISK_OF_DOUBTING / figures, freedom);
        judge->refusing[batches] = gsl_cdf_tdist_Qinv(RISK_OF_REFUSING / 2 / looks / figures, freedom);
    }
}

Judgement judge_samples(const Samples *samples, double tolerance, unsigned looks, Arena *arena) {
    g_autofree double *totals = g_new0(double, 2 * samples->width);
    Judge judge = {samples, tolerance, {totals, totals + samples->width}};
    for (int side = 0; side < 2; side++)
        for (unsigned batch = 0; batch < BATCHES; batch++)
            for (size_t i = 0; i < samples->width; i++) judge.totals[side][i] += batch_sums(samples, side, batch)[i];
    find_half_widths(&judge, looks);

    weigh(&judge, (Figure){LENGTH, nullptr, {SUM_TIME, SUM_TIME}, SUM_RUNS});
    EACH_AT (series, samples->series) weigh_totals(&judge, series);
    EACH_AT (series, samples->series) weigh_details(&judge, series);
    return judgement_of(&judge, arena);
}
