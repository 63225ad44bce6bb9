#include "cli/run/results.h"

#include "cli/output.h"

#include <inttypes.h>
#include <math.h>

enum { BINS = 20, BAR_WIDTH = 40 };

static void add_row(const LanExperiment *experiment, Table *table, size_t point, const LanChannelResult *channel) {
    const LanSweep *sweep = experiment->sweep;
    table_row(table);
    for (size_t i = 0; i < sweep->parameters.count; i++)
        table_cell(table, "%s", sweep->points[point].settings[i].value);
    table_cell(table, "%s", channel->name);
    table_cell(table, "%s", lan_channel_kind_name(channel->kind));
    table_cell(table, "%" PRId64, channel->count);
    table_number(table, channel->rate, 6);
    table_number(table, channel->rate_half_width, 2);
    table_number(table, channel->mean, 6);
    table_number(table, channel->half_width, 2);
    table_number(table, channel->min, 6);
    table_number(table, channel->max, 6);
    for (size_t i = 0; i < experiment->quantile_count; i++)
        table_number(table, lan_quantile(channel->distribution, experiment->quantiles[i]), 4);
}

static void print_histogram(const LanChannelResult *channel, const char *label) {
    LanBin bins[BINS];
    size_t count = lan_histogram(channel->distribution, bins, BINS);
    if (!count) return;
    double tallest = 0;
    for (size_t i = 0; i < count; i++) tallest = fmax(tallest, bins[i].share);

    bool of_time = channel->kind == LAN_CHANNEL_WATCH;
    printf("\n%s%s\n", label, channel->name);
    Table table = table_new("rrrl");
    table_heading(&table, "from", "to", of_time ? "share of time" : "count", nullptr);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *bar = g_strnfill((gsize)lround(BAR_WIDTH * bins[i].share / tallest), '#');
        table_row(&table);
        table_number(&table, bins[i].from, 9);
        table_number(&table, bins[i].to, 9);
        if (of_time) table_number(&table, bins[i].share, 4);
        else table_cell(&table, "%" PRId64, bins[i].count);
        table_cell(&table, "%s", bar);
    }
    table_print(&table, stdout);
}

static void print_footer(const LanExperiment *experiment) {
    size_t points = experiment->sweep->point_count;
    const LanResults *first = experiment->results[0];
    int64_t firings = 0;
    for (size_t point = 0; point < points; point++) firings += experiment->results[point]->firings;
    printf("%" PRId64 " firings", firings);
    if (points > 1) printf(" at %zu points", points);
    else if (first->replications > 1) printf(" in %u replications", first->replications);
    else printf(" up to time %.15g", first->end);
    if (points == 1 && first->warmup > 0) printf(", measured after a warm-up of %.15g", first->warmup);
    puts("; +- gives 95% intervals");
}

static void add_heading(const LanExperiment *experiment, Table *table) {
    static const char *const columns[] = {"channel", "kind", "count", "rate", "+-", "mean", "+-", "min", "max"};
    LanNames parameters = experiment->sweep->parameters;
    table_row(table);
    for (size_t i = 0; i < parameters.count; i++) table_cell(table, "%s", parameters.items[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) table_cell(table, "%s", columns[i]);
    for (size_t i = 0; i < experiment->quantile_count; i++) table_cell(table, "p%g", 100 * experiment->quantiles[i]);
}

void print_results_table(const LanExperiment *experiment, bool histograms) {
    const LanSweep *sweep = experiment->sweep;
    g_autofree char *swept = g_strnfill(sweep->parameters.count, 'r'), *alignment = g_strconcat(swept, "llr", nullptr);
    Table table = table_new(alignment);
    add_heading(experiment, &table);
    for (size_t point = 0; point < sweep->point_count; point++) {
        const LanResults *results = experiment->results[point];
        for (size_t i = 0; i < results->channel_count; i++) add_row(experiment, &table, point, &results->channels[i]);
    }
    table_print(&table, stdout);
    print_footer(experiment);

    for (size_t point = 0; histograms && point < sweep->point_count; point++) {
        const LanResults *results = experiment->results[point];
        for (size_t i = 0; i < results->channel_count; i++)
            print_histogram(&results->channels[i], sweep->points[point].label);
    }
}

static void note_engine(const Call *call, const char *label, const LanResults *results) {
    const char *engine = lan_engine_name(results->engine);
    if (results->lanes)
        note(call, "%sengine: %s, with %u replications in vectors of %u lanes", label, engine, results->replications,
             results->lanes);
    else note(call, "%sengine: %s", label, engine);
    if (results->why_no_lanes) note(call, "%sno vector lanes: %s", label, results->why_no_lanes);
}

void print_remarks(const Call *call, const LanExperiment *experiment) {
    bool interrupted = false;
    for (size_t point = 0; point < experiment->sweep->point_count; point++) {
        const LanResults *results = experiment->results[point];
        const char *label = experiment->sweep->points[point].label;
        g_autoptr(LanNames) notes = lan_results_notes(results);
        for (size_t i = 0; i < notes->count; i++) note(call, "%s%s", label, notes->items[i]);
        if (has_option(call, OPTION_VERBOSE) && !results->error) note_engine(call, label, results);
        interrupted |= results->interrupted;
    }
    if (experiment->is_solvable)
        note(call, "this net is Markovian, so `lanfold solve` gives its exact figures at once");
    if (interrupted) note(call, "interrupted; these are the results so far");
}
