#include "tests/support/figures.h"

static int compare_lines(const void *a, const void *b) { return strcmp(*(char *const *)a, *(char *const *)b); }

char *run_figures(const Net *net, LanRunOptions options) {
    options.distributions = true;
    options.jobs = 1;
    g_autoptr(LanError) error = nullptr;
    LanResults *results = lan_run(net, &options, &error);
    if (!results) return g_strdup_printf("error: %s", error->message);

    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < results->channel_count; i++) {
        const LanChannelResult *channel = &results->channels[i];
        g_ptr_array_add(lines, g_strdup_printf("%s: %" G_GINT64_FORMAT " %a %a %a %a", channel->name, channel->count,
                                               channel->mean, channel->min, channel->max,
                                               lan_quantile(channel->distribution, 0.5)));
    }
    lan_results_free(results);

    g_ptr_array_sort(lines, compare_lines);
    g_ptr_array_add(lines, nullptr);
    return g_strjoinv("\n", (char **)lines->pdata);
}
