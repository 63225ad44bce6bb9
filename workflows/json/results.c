/* The results of runs as JSON. */
#include "workflows/experiment/experiment.h"
#include "workflows/json/json.h"

enum { BINS = 20 };

static json_t *quantiles_json(const LanDistribution *distribution, const ResultsStyle *style) {
    json_t *quantiles = json_object();
    char name[G_ASCII_DTOSTR_BUF_SIZE];
    for (size_t i = 0; i < style->quantile_count; i++) {
        double share = style->quantiles[i];
        json_object_set_new(quantiles, g_ascii_formatd(name, sizeof name, "%.15g", share),
                            json_figure(lan_quantile(distribution, share)));
    }
    return quantiles;
}

static json_t *histogram_json(const LanDistribution *distribution) {
    json_t *histogram = json_array();
    LanBin bins[BINS];
    for (size_t i = 0, count = lan_histogram(distribution, bins, BINS); i < count; i++)
        json_array_append_new(histogram, json_pack("{s:o, s:o, s:I, s:o}", "from", json_figure(bins[i].from), "to",
                                                   json_figure(bins[i].to), "count", (json_int_t)bins[i].count, "share",
                                                   json_figure(bins[i].share)));
    return histogram;
}

static json_t *doubt_json(LanDoubt doubt) { return doubt ? json_string(lan_doubt_name(doubt)) : json_null(); }

static json_t *channel_json(const LanChannelResult *channel, const ResultsStyle *style) {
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
    if (!channel->distribution) return object;

    json_object_set_new(object, "quantiles", quantiles_json(channel->distribution, style));
    json_object_set_new(object, "histogram", histogram_json(channel->distribution));
    return object;
}

static json_t *tokens_json(const LanStuck *items, size_t count) {
    json_t *object = json_object();
    for (size_t i = 0; i < count; i++) json_object_set_new(object, items[i].name, json_integer(items[i].tokens));
    return object;
}

static json_t *notes_json(const LanResults *results, const LanWording *wording) {
    g_autoptr(LanNames) notes = lan_results_notes(results);
    json_t *list = json_array();
    for (size_t i = 0; i < notes->count; i++) json_array_append_new(list, json_message(notes->items[i], wording));
    return list;
}

static json_t *results_json(const LanResults *results, const ResultsStyle *style) {
    json_t *channels = json_object();
    EACH_CHANNEL (channel, results) json_object_set_new(channels, channel->name, channel_json(channel, style));
    json_t *object =
        json_pack("{s:I, s:I, s:o, s:o, s:b, s:b, s:o, s:o}", "firings", (json_int_t)results->firings, "replications",
                  (json_int_t)results->replications, "warmup", json_figure(results->warmup), "end",
                  json_figure(results->end), "stopped", results->stopped, "interrupted", results->interrupted, "stuck",
                  tokens_json(results->stuck, results->stuck_count), "channels", channels);

    json_object_set_new(object, "growing", tokens_json(results->growing, results->growing_count));
    json_object_set_new(object, "imprecise", json_boolean(results->imprecise));
    json_object_set_new(object, "notes", notes_json(results, style->wording));
    if (results->error) json_object_set_new(object, "error", error_json(results->error, style->wording));
    return object;
}

static json_t *setting_json(const char *value) {
    double number = 0;
    return read_finite(value, &number) ? json_figure(number) : json_boolean(!g_ascii_strcasecmp(value, "true"));
}

json_t *settings_json(const LanSweep *sweep, size_t point) {
    json_t *settings = json_object(), *object = json_pack("{s:o}", "set", settings);
    for (size_t i = 0; sweep && i < sweep->parameters.count; i++) {
        LanSetting setting = sweep->points[point].settings[i];
        json_object_set_new(settings, setting.name, setting_json(setting.value));
    }
    return object;
}

json_t *point_json(const LanResults *results, const LanSweep *sweep, size_t point, const ResultsStyle *style) {
    json_t *object = settings_json(sweep, point);
    json_object_update_new(object, results_json(results, style));
    return object;
}

char *lan_results_json(const LanResults *results, const double *quantiles, size_t quantile_count,
                       const LanWording *wording) {
    ResultsStyle style = {quantiles, quantiles ? quantile_count : 0, wording};
    return results ? json_text(results_json(results, &style)) : nullptr;
}

char *lan_experiment_json(const LanExperiment *experiment, const LanWording *wording) {
    if (!experiment || !experiment->results) return nullptr;

    const LanSweep *sweep = experiment->sweep;
    ResultsStyle style = {experiment->quantiles, experiment->quantile_count, wording};
    if (!sweep->parameters.count) return json_text(results_json(experiment->results[0], &style));

    json_t *points = json_array();
    for (size_t point = 0; point < sweep->point_count; point++)
        json_array_append_new(points, point_json(experiment->results[point], sweep, point, &style));
    return json_text(json_pack("{s:o}", "points", points));
}
