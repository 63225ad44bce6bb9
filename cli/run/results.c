#include "cli/run/results.h"

#include "cli/output.h"
#include "cli/run/notes.h"

#include <inttypes.h>
#include <math.h>

enum { BINS = 20, BAR_WIDTH = 40 };

static double quantile_share(const Outcome *outcome, guint index) {
    return g_array_index(outcome->quantiles, double, index);
}

static double quantile(const Outcome *outcome, const LanChannelResult *channel, guint index) {
    return lan_quantile(channel->distribution, quantile_share(outcome, index));
}

static void add_row(const Outcome *outcome, Table *table, size_t point, const LanChannelResult *channel) {
    table_row(table);
    for (guint i = 0; i < outcome->sweep->names->len; i++)
        table_cell(table, "%s", sweep_setting(outcome->sweep, point, i).value);
    table_cell(table, "%s", channel->name);
    table_cell(table, "%s", lan_channel_kind_name(channel->kind));
    table_cell(table, "%" PRId64, channel->count);
    table_number(table, channel->rate, 6);
    table_number(table, channel->rate_half_width, 2);
    table_number(table, channel->mean, 6);
    table_number(table, channel->half_width, 2);
    table_number(table, channel->min, 6);
    table_number(table, channel->max, 6);
    for (guint i = 0; i < outcome->quantiles->len; i++) table_number(table, quantile(outcome, channel, i), 4);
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
    table_heading(&table, "from", "to", of_time ? "share of time" : "count", NULL);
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

static void print_footer(const Outcome *outcome) {
    const LanResults *first = outcome->results[0];
    int64_t firings = 0;
    for (size_t point = 0; point < outcome->sweep->points; point++) firings += outcome->results[point]->firings;
    printf("%" PRId64 " firings", firings);
    if (outcome->sweep->points > 1) printf(" at %zu points", outcome->sweep->points);
    else if (first->replications > 1) printf(" in %u replications", first->replications);
    else printf(" up to time %.15g", first->end);
    if (outcome->sweep->points == 1 && first->warmup > 0) printf(", measured after a warm-up of %.15g", first->warmup);
    puts("; +- gives 95% intervals");
}

void print_results_table(const Outcome *outcome) {
    const Sweep *sweep = outcome->sweep;
    g_autofree char *swept = g_strnfill(sweep->names->len, 'r'), *alignment = g_strconcat(swept, "llr", NULL);
    Table table = table_new(alignment);
    table_row(&table);
    for (guint i = 0; i < sweep->names->len; i++) table_cell(&table, "%s", (const char *)sweep->names->pdata[i]);
    static const char *const columns[] = {"channel", "kind", "count", "rate", "+-", "mean", "+-", "min", "max"};
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) table_cell(&table, "%s", columns[i]);
    for (guint i = 0; i < outcome->quantiles->len; i++) table_cell(&table, "p%g", 100 * quantile_share(outcome, i));
    for (size_t point = 0; point < sweep->points; point++)
        EACH_CHANNEL (channel, outcome->results[point]) add_row(outcome, &table, point, channel);
    table_print(&table, stdout);
    print_footer(outcome);
    for (size_t point = 0; point < sweep->points && has_option(outcome->call, OPTION_HISTOGRAM); point++) {
        g_autofree char *label = sweep_label(sweep, point);
        EACH_CHANNEL (channel, outcome->results[point]) print_histogram(channel, label);
    }
}

static void write_figure(FILE *file, double number) {
    fputc(',', file);
    if (!isnan(number)) lan_write_csv_real(file, number);
}

void write_results_csv(const Outcome *outcome, FILE *file) {
    const Sweep *sweep = outcome->sweep;
    for (guint i = 0; i < sweep->names->len; i++) lan_write_csv_text(file, sweep->names->pdata[i]), fputc(',', file);
    fputs("channel,kind,count,rate,rate_half_width,mean,half_width,min,max", file);
    for (guint i = 0; i < outcome->quantiles->len; i++) fprintf(file, ",p%g", 100 * quantile_share(outcome, i));
    fputc('\n', file);
    for (size_t point = 0; point < sweep->points; point++) {
        EACH_CHANNEL (channel, outcome->results[point]) {
            for (guint i = 0; i < sweep->names->len; i++) fprintf(file, "%s,", sweep_setting(sweep, point, i).value);
            lan_write_csv_text(file, channel->name);
            fprintf(file, ",%s,%" PRId64, lan_channel_kind_name(channel->kind), channel->count);
            const double figures[] = {channel->rate, channel->rate_half_width,
                                      channel->mean, channel->half_width,
                                      channel->min,  channel->max};
            for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) write_figure(file, figures[i]);
            for (guint i = 0; i < outcome->quantiles->len; i++) write_figure(file, quantile(outcome, channel, i));
            fputc('\n', file);
        }
    }
}

static void add_distribution(const Outcome *outcome, const LanChannelResult *channel, json_t *object) {
    json_t *quantiles = json_object(), *histogram = json_array();
    for (guint i = 0; i < outcome->quantiles->len; i++) {
        g_autofree char *share = g_strdup_printf("%.15g", quantile_share(outcome, i));
        json_object_set_new(quantiles, share, json_figure(quantile(outcome, channel, i)));
    }
    LanBin bins[BINS];
    for (size_t i = 0, count = lan_histogram(channel->distribution, bins, BINS); i < count; i++)
        json_array_append_new(histogram, json_pack("{s:o, s:o, s:I, s:o}", "from", json_figure(bins[i].from), "to",
                                                   json_figure(bins[i].to), "count", (json_int_t)bins[i].count, "share",
                                                   json_figure(bins[i].share)));
    json_object_set_new(object, "quantiles", quantiles);
    json_object_set_new(object, "histogram", histogram);
}

static json_t *doubt_json(LanDoubt doubt) { return doubt ? json_string(lan_doubt_name(doubt)) : json_null(); }

static json_t *channel_json(const Outcome *outcome, const LanChannelResult *channel) {
    json_t *object =
        json_pack("{s:s, s:I, s:o, s:o, s:o, s:o, s:o, s:o, s:b}", "kind", lan_channel_kind_name(channel->kind),
                  "count", (json_int_t)channel->count, "rate", json_figure(channel->rate), "rate_half_width",
                  json_figure(channel->rate_half_width), "mean", json_figure(channel->mean), "half_width",
                  json_figure(channel->half_width), "min", json_figure(channel->min), "max", json_figure(channel->max),
                  "growing", channel->growing);
    json_object_set_new(object, "doubt", doubt_json(channel->doubt));
    json_object_set_new(object, "rate_doubt", doubt_json(channel->rate_doubt));
    json_object_set_new(object, "unsettled", json_boolean(channel->unsettled));
    json_object_set_new(object, "needed_until", json_figure(channel->needed_until));
    json_object_set_new(object, "unseen_rate_bound", json_figure(channel->unseen_rate_bound));
    if (channel->distribution) add_distribution(outcome, channel, object);
    return object;
}

static json_t *tokens_json(const LanStuck *items, size_t count) {
    json_t *object = json_object();
    for (size_t i = 0; i < count; i++) json_object_set_new(object, items[i].name, json_integer(items[i].tokens));
    return object;
}

static json_t *results_json(const Outcome *outcome, const LanResults *results) {
    json_t *channels = json_object();
    EACH_CHANNEL (channel, results) json_object_set_new(channels, channel->name, channel_json(outcome, channel));
    json_t *object =
        json_pack("{s:I, s:I, s:o, s:o, s:b, s:b, s:o, s:o}", "firings", (json_int_t)results->firings, "replications",
                  (json_int_t)results->replications, "warmup", json_figure(results->warmup), "end",
                  json_figure(results->end), "stopped", results->stopped, "interrupted", results->interrupted, "stuck",
                  tokens_json(results->stuck, results->stuck_count), "channels", channels);

    g_auto(GStrv) notes = notes_on(results);
    json_object_set_new(object, "growing", tokens_json(results->growing, results->growing_count));
    json_object_set_new(object, "imprecise", json_boolean(results->imprecise));
    json_object_set_new(object, "notes", json_names((LanNames){(const char *const *)notes, g_strv_length(notes)}));
    if (results->error) json_object_set_new(object, "error", json_string(results->error->message));
    return object;
}

json_t *point_json(const Outcome *outcome, size_t point) {
    json_t *settings = json_object(), *object = json_pack("{s:o}", "set", settings);
    for (guint i = 0; i < outcome->sweep->names->len; i++) {
        LanSetting setting = sweep_setting(outcome->sweep, point, i);
        double number = 0;
        json_object_set_new(settings, setting.name,
                            read_number(setting.value, &number)
                                ? json_figure(number)
                                : json_boolean(!g_ascii_strcasecmp(setting.value, "true")));
    }
    json_object_update_new(object, results_json(outcome, outcome->results[point]));
    return object;
}

void print_results_json(const Outcome *outcome) {
    if (!outcome->sweep->names->len) {
        json_print(results_json(outcome, outcome->results[0]));
        return;
    }
    json_t *points = json_array();
    for (size_t point = 0; point < outcome->sweep->points; point++)
        json_array_append_new(points, point_json(outcome, point));
    json_print(json_pack("{s:o}", "points", points));
}

void print_remarks(const Outcome *outcome) {
    const Call *call = outcome->call;
    bool interrupted = false;
    for (size_t point = 0; point < outcome->sweep->points; point++) {
        const LanResults *results = outcome->results[point];
        g_autofree char *label = sweep_label(outcome->sweep, point);
        g_auto(GStrv) notes = notes_on(results);
        for (char **text = notes; *text; text++) note(call, "%s%s", label, *text);
        if (has_option(call, OPTION_VERBOSE) && !results->error)
            note(call, "%sengine: %s", label, lan_engine_name(results->engine));
        interrupted |= results->interrupted;
    }
    if (interrupted) note(call, "interrupted; these are the results so far");
}
