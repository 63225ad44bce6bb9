/* The results of an experiment as CSV. */
#include "workflows/experiment/experiment.h"

#include <inttypes.h>
#include <math.h>

static void write_figure(FILE *file, double number) {
    fputc(',', file);
    if (!isnan(number)) lan_write_csv_real(file, number);
}

static void write_header(const LanExperiment *experiment, FILE *file) {
    LanNames parameters = experiment->sweep->parameters;
    for (size_t i = 0; i < parameters.count; i++) {
        lan_write_csv_text(file, parameters.items[i]);
        fputc(',', file);
    }

    fputs("channel,kind,count,rate,rate_half_width,mean,half_width,min,max", file);
    char percent[G_ASCII_DTOSTR_BUF_SIZE];
    for (size_t i = 0; i < experiment->quantile_count; i++)
        fprintf(file, ",p%s", g_ascii_formatd(percent, sizeof percent, "%g", 100 * experiment->quantiles[i]));
    fputc('\n', file);
}

static void write_row(const LanExperiment *experiment, const LanPoint *point, const LanChannelResult *channel,
                      FILE *file) {
    for (size_t i = 0; i < experiment->sweep->parameters.count; i++) fprintf(file, "%s,", point->settings[i].value);
    lan_write_csv_text(file, channel->name);
    fprintf(file, ",%s,%" PRId64, lan_channel_kind_name(channel->kind), channel->count);

    const double figures[] = {channel->rate, channel->rate_half_width, channel->mean, channel->half_width, channel->min,
                              channel->max};
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) write_figure(file, figures[i]);
    for (size_t i = 0; i < experiment->quantile_count; i++)
        write_figure(file, lan_quantile(channel->distribution, experiment->quantiles[i]));
    fputc('\n', file);
}

char *lan_experiment_csv(const LanExperiment *experiment) {
    if (!experiment || !experiment->results) return nullptr;

    char *text = nullptr;
    size_t length = 0;
    FILE *file = open_memstream(&text, &length);
    if (!file) return nullptr;

    write_header(experiment, file);
    for (size_t point = 0; point < experiment->sweep->point_count; point++)
        EACH_CHANNEL (channel, experiment->results[point])
            write_row(experiment, &experiment->sweep->points[point], channel, file);
    fclose(file);
    return text;
}
