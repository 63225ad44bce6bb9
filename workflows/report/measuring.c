#include "workflows/experiment/experiment.h"
#include "workflows/report/report.h"
#include "workflows/solve/solve.h"

#include <float.h>
#include <math.h>

enum {
    DEFAULT_INSTANTS = 300000,
    PLOTTED_INSTANTS = 3000000,
    BINS = 120,
    MOST_PLOTTED = 400,
    MOST_SOLVED_STATES = 200000
};

/* A round time that the net reaches within a moment. */
static double default_horizon(const LanNet *net, const LanRunOptions *options) {
    g_autoptr(LanError) error = nullptr;
    LanSimulation *simulation = lan_simulation_new(net, &options->engine, options->seed, &error);
    LanInstant instant = {};
    unsigned steps = 0;
    while (simulation && steps < DEFAULT_INSTANTS && lan_simulation_step(simulation, &instant, &error)) steps++;
    lan_simulation_free(simulation);
    if (instant.time == 0) return 1;
    double unit = pow(10, floor(log10(instant.time)));
    return unit * (steps < DEFAULT_INSTANTS ? ceil : floor)(instant.time / unit);
}

/* The mean in each stretch of time: over the entries, or for a watch over the time. */
typedef struct {
    double sums[BINS], weights[BINS];
    double level, since;
    bool watches;
} Plot;

static void hold_level(Plot *plot, double time, double width) {
    for (size_t bin = (size_t)(plot->since / width); bin < BINS && (double)bin * width < time; bin++) {
        double span = fmin(time, (double)(bin + 1) * width) - fmax(plot->since, (double)bin * width);
        plot->sums[bin] += plot->level * span;
        plot->weights[bin] += span;
    }
    plot->since = time;
}

static void plot_entry(GHashTable *plots, LanEntry entry, double time, double width) {
    Plot *plot = g_hash_table_lookup(plots, entry.channel);
    if (!plot && entry.kind != LAN_CHANNEL_OUTPUT && g_hash_table_size(plots) < MOST_PLOTTED)
        g_hash_table_insert(plots, (void *)entry.channel, plot = g_new0(Plot, 1));
    if (!plot) return;

    size_t bin = MIN((size_t)(time / width), BINS - 1);
    plot->watches = entry.kind == LAN_CHANNEL_WATCH;
    if (plot->watches) {
        hold_level(plot, time, width);
        plot->level = entry.value;
    } else {
        plot->sums[bin] += entry.value;
        plot->weights[bin]++;
    }
}

static json_t *time_plots(const LanNet *net, const LanRunOptions *options, double end) {
    g_autoptr(GHashTable) plots = g_hash_table_new_full(nullptr, nullptr, nullptr, g_free);
    g_autoptr(LanError) error = nullptr;
    LanSimulation *simulation = lan_simulation_new(net, &options->engine, options->seed, &error);
    double width = fmax(end, DBL_MIN * BINS) / BINS, reached = end;
    LanInstant instant;
    for (unsigned steps = 1; simulation; steps++) {
        if (!lan_simulation_step(simulation, &instant, &error) || instant.time > reached) break;
        for (size_t i = 0; i < instant.entry_count; i++) plot_entry(plots, instant.entries[i], instant.time, width);
        if (steps == PLOTTED_INSTANTS) reached = instant.time;
    }

    json_t *means = json_object();
    EACH (channel, net->channels) {
        Plot *plot = g_hash_table_lookup(plots, channel->name);
        if (!plot) continue;

        json_t *list = json_array();
        if (plot->watches) hold_level(plot, reached, width);
        for (size_t bin = 0; bin < BINS; bin++)
            json_array_append_new(list, json_figure(plot->sums[bin] / plot->weights[bin]));
        json_object_set_new(means, channel->name, list);
    }
    lan_simulation_free(simulation);
    return json_pack("{s:f, s:o}", "width", width, "means", means);
}

static json_t *run_point(Reporter *reporter, const LanNet *net, const LanRunOptions *options, const LanSweep *sweep,
                         size_t point) {
    static const double quantiles[] = {0.5, 0.95};
    ResultsStyle style = {quantiles, G_N_ELEMENTS(quantiles), &reporter->options.wording};
    LanResults *results = lan_run(net, options, reporter->error);
    json_t *found = results ? point_json(results, sweep, point, &style) : nullptr;
    lan_results_free(results);
    return found;
}

/* The gauges that shade the drawing are kept apart from the net's own channels. */
static json_t *gauge_means(Reporter *reporter, const LanNet *net, double warmup) {
    g_autoptr(LanNet) gauged = lan_net_copy(net);
    lan_net_keep(gauged, nullptr, 0, reporter->error);
    lan_net_watch_all(gauged);
    const LanRunOptions *given = &reporter->options.run;
    LanRunOptions options = {.engine = given->engine, .until = reporter->until, .warmup = warmup, .seed = given->seed};
    LanResults *gauges = lan_run(gauged, &options, reporter->error);
    if (!gauges) return nullptr;

    json_t *means = json_object();
    EACH_CHANNEL (channel, gauges) json_object_set_new(means, channel->name, json_figure(channel->mean));
    lan_results_free(gauges);
    return means;
}

json_t *measure_net(Reporter *reporter, const LanNet *net) {
    LanRunOptions options = reporter->options.run;
    if (reporter->until == LAN_UNTIL_STOP) reporter->until = fmax(default_horizon(net, &options), 2 * options.warmup);
    options.until = reporter->until;
    options.distributions = true;
    json_t *results = run_point(reporter, net, &options, nullptr, 0);
    if (!results) return or_error(reporter, nullptr);

    double warmup = json_number_value(json_object_get(results, "warmup"));
    double end = json_number_value(json_object_get(results, "end"));
    json_object_set_new(results, "plots", time_plots(net, &options, end));
    json_object_set_new(results, "gauges", gauge_means(reporter, net, warmup));

    LanSolution *exact = solve_if_small(net, &options.engine, MOST_SOLVED_STATES);
    if (exact) json_object_set_new(results, "exact", solution_json(exact, &reporter->options.wording));
    lan_solution_free(exact);
    return or_error(reporter, results);
}

json_t *measure_sweep(Reporter *reporter) {
    const LanReportOptions *given = &reporter->options;
    json_t *points = json_array();
    g_autoptr(LanSweep) sweep = given->sweep.count ? lan_sweep_parse(given->sweep, reporter->error) : nullptr;
    if (!sweep) return points;

    /* The reader's notes were told when the net was read. */
    LanModel model = *given->model;
    model.listener = (LanListener){};
    load_model(&model, result_arena(sweep), reporter->error);
    LanRunOptions options = given->run;
    options.until = reporter->until;
    Optimizing optimizing = {&given->run, &given->listener, reporter->repeatable, given->verbose};

    for (size_t point = 0; point < sweep->point_count && !*reporter->error; point++) {
        g_autoptr(LanNet) net = lan_sweep_net(sweep, point, &model, reporter->error);
        if (net && given->optimize) net = optimized_for_run(&optimizing, net);
        if (net) json_array_append_new(points, run_point(reporter, net, &options, sweep, point));
    }
    return points;
}
