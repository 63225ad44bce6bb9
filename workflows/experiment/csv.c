/* The results of an experiment, and those of `solve`, as CSV. */
#include "workflows/experiment/experiment.h"

#include <inttypes.h>
#include <math.h>

static void write_figure(FILE *file, double number) {
    fputc(',', file);
    if (!isnan(number)) lan_write_csv_real(file, number);
}

static void write_parameters(const LanSweep *sweep, FILE *file) {
    for (size_t i = 0; i < sweep->parameters.count; i++) {
        lan_write_csv_text(file, sweep->parameters.items[i]);
        fputc(',', file);
    }
}

static void start_row(const LanSweep *sweep, size_t point, const char *name, const char *kind, FILE *file) {
    for (size_t i = 0; i < sweep->parameters.count; i++) fprintf(file, "%s,", sweep->points[point].settings[i].value);
    lan_write_csv_text(file, name);
    fprintf(file, ",%s", kind);
}

static void write_header(const LanExperiment *experiment, FILE *file) {
    write_parameters(experiment->sweep, file);
    fputs("channel,kind,count,rate,rate_half_width,mean,half_width,min,max", file);
    char percent[G_ASCII_DTOSTR_BUF_SIZE];
    for (size_t i = 0; i < experiment->quantile_count; i++)
        fprintf(file, ",p%s", g_ascii_formatd(percent, sizeof percent, "%g", 100 * experiment->quantiles[i]));
    fputc('\n', file);
}

static void write_row(const LanExperiment *experiment, size_t point, const LanChannelResult *channel, FILE *file) {
    start_row(experiment->sweep, point, channel->name, lan_channel_kind_name(channel->kind), file);
    fprintf(file, ",%" PRId64, channel->count);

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
        EACH_CHANNEL (channel, experiment->results[point]) write_row(experiment, point, channel, file);
    fclose(file);
    return text;
}

static void write_solution(const LanSweep *sweep, size_t point, const LanSolution *solution, FILE *file) {
    for (size_t i = 0; i < solution->channel_count; i++) {
        const LanSolvedChannel *channel = &solution->channels[i];
        const double figures[] = {channel->rate.value, channel->rate.error, channel->mean.value,
                                  channel->mean.error, channel->min,        channel->max};
        start_row(sweep, point, channel->name, lan_channel_kind_name(channel->kind), file);
        for (size_t j = 0; j < G_N_ELEMENTS(figures); j++) write_figure(file, figures[j]);
        fputc('\n', file);
    }

    const LanFigure ends[] = {solution->end_probability, solution->end_time};
    for (size_t i = 0; solution->can_end && i < G_N_ELEMENTS(ends); i++) {
        start_row(sweep, point, i ? "mean_time" : "probability", "end,,", file);
        write_figure(file, ends[i].value);
        write_figure(file, ends[i].error);
        fputs(",,\n", file);
    }
}

char *lan_solved_sweep_csv(const LanSolvedSweep *solved) {
    char *text = nullptr;
    size_t length = 0;
    FILE *file = solved ? open_memstream(&text, &length) : nullptr;
    if (!file) return nullptr;

    write_parameters(solved->sweep, file);
    fputs("channel,kind,rate,rate_error,mean,error,min,max\n", file);
    for (size_t point = 0; point < solved->sweep->point_count; point++)
        write_solution(solved->sweep, point, solved->solutions[point], file);
    fclose(file);
    return text;
}
