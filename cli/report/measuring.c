#include "cli/report/report.h"
#include "cli/run/run.h"

#include <float.h>
#include <math.h>

enum { DEFAULT_INSTANTS = 300000, PLOTTED_INSTANTS = 3000000, BINS = 120, MOST_PLOTTED = 400 };

/* A round time that the net reaches within a moment. */
static double default_horizon(const LanNet *net, const LanRunOptions *options) {
    g_autoptr(LanError) error = NULL;
    LanSimulation *simulation = lan_simulation_new(net, &options->engine, options->seed, &error);
    LanInstant instant = {0};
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
    if ((plot->watches = entry.kind == LAN_CHANNEL_WATCH)) hold_level(plot, time, width), plot->level = entry.value;
    else plot->sums[bin] += entry.value, plot->weights[bin]++;
}

static json_t *time_plots(const LanNet *net, const LanRunOptions *options, double end) {
    g_autoptr(GHashTable) plots = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(LanError) error = NULL;
    LanSimulation *simulation = lan_simulation_new(net, &options->engine, options->seed, &error);
    double width = fmax(end, DBL_MIN * BINS) / BINS, reached = end;
    LanInstant instant;
    for (unsigned steps = 1; simulation && lan_simulation_step(simulation, &instant, &error) && instant.time <= reached;
         steps++) {
        for (size_t i = 0; i < instant.entry_count; i++) plot_entry(plots, instant.entries[i], instant.time, width);
        if (steps == PLOTTED_INSTANTS) reached = instant.time;
    }
    json_t *means = json_object();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, plots);
    for (void *name, *found; g_hash_table_iter_next(&iterator, &name, &found);) {
        Plot *plot = found;
        json_t *list = json_array();
        if (plot->watches) hold_level(plot, reached, width);
        for (size_t bin = 0; bin < BINS; bin++)
            json_array_append_new(list, json_figure(plot->sums[bin] / plot->weights[bin]));
        json_object_set_new(means, name, list);
    }
    lan_simulation_free(simulation);
    return json_pack("{s:f, s:o}", "width", width, "means", means);
}

static json_t *run_point(Call *call, const LanNet *net, const LanRunOptions *options, const Sweep *sweep,
                         size_t point) {
    g_autoptr(GArray) quantiles =
        g_array_append_vals(g_array_new(false, false, sizeof(double)), (double[]){0.5, 0.95}, 2);
    g_autofree LanResults **results = g_new0(LanResults *, point + 1);
    results[point] = call->error ? NULL : lan_run(net, options, &call->error);
    json_t *found = results[point] ? point_json(&(Outcome){call, sweep, results, quantiles}, point) : NULL;
    lan_results_free(results[point]);
    return found;
}

/* The gauges that shade the drawing are kept apart from the net's own channels. */
json_t *measure_net(Call *call, const LanNet *net, double *until) {
    LanRunOptions options = run_options(call);
    if (*until == LAN_UNTIL_STOP && !lan_net_is_untimed(net))
        *until = fmax(default_horizon(net, &options), 2 * options.warmup);
    options.until = *until;
    options.distributions = true;
    g_autoptr(GPtrArray) nothing = g_ptr_array_new();
    const Sweep unswept = {nothing, nothing, 1};
    json_t *results = run_point(call, net, &options, &unswept, 0);
    if (!results) return or_error(call, NULL);
    json_object_set_new(results, "plots",
                        time_plots(net, &options, json_number_value(json_object_get(results, "end"))));
    g_autoptr(LanNet) gauged = lan_net_copy(net);
    lan_net_keep(gauged, NULL, 0, &call->error);
    lan_net_watch_all(gauged);
    options = (LanRunOptions){.engine = options.engine,
                              .until = options.until,
                              .warmup = json_number_value(json_object_get(results, "warmup")),
                              .seed = options.seed};
    json_t *gauges = run_point(call, gauged, &options, &unswept, 0), *means = json_object(), *channel = NULL;
    const char *name = NULL;
    json_object_foreach(json_object_get(gauges, "channels"), name, channel)
        json_object_set(means, name, json_object_get(channel, "mean"));
    json_decref(gauges);
    json_object_set_new(results, "gauges", means);
    return or_error(call, results);
}

json_t *measure_sweep(Call *call, ModelText *model, double until) {
    g_auto(Sweep) sweep = {0};
    sweep_parse(call, &sweep);
    LanRunOptions options = run_options(call);
    options.until = until;
    json_t *points = json_array();
    for (size_t point = 0; point < sweep.points && sweep.names->len && !call->error; point++) {
        g_autoptr(LanNet) net = net_at_point(call, model, &sweep, point);
        json_array_append_new(points, net ? run_point(call, net, &options, &sweep, point) : NULL);
    }
    return points;
}
