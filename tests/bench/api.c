/* The C API's share of the benchmark. Usage: api MODEL step|reload COUNT */
#include <lanfold.h>
#include <stdlib.h>
#include <string.h>

static void step(const char *path, long instants, LanError **error) {
    LanNet *net = lan_net_read(path, nullptr, error);
    LanSimulation *simulation = net ? lan_simulation_new(net, nullptr, 1, error) : nullptr;
    for (LanInstant instant; simulation && instants-- && lan_simulation_step(simulation, &instant, error);) {
    }
    lan_simulation_free(simulation);
    lan_net_free(net);
}

/* As a test suite would: many short jobs in one process. */
static void reload(const char *path, long times, LanError **error) {
    while (times-- && !*error) {
        LanNet *net = lan_net_read(path, nullptr, error);
        LanOptimized *optimized = net ? lan_optimize(net, nullptr, error) : nullptr;
        if (optimized) lan_results_free(lan_run(optimized->net, &(LanRunOptions){.until = 100, .seed = 1}, error));
        lan_optimized_free(optimized);
        lan_net_free(net);
    }
}

int main(int count, char **words) {
    if (count != 4) return 2;
    LanError *error = nullptr;
    (strcmp(words[2], "step") ? reload : step)(words[1], strtol(words[3], nullptr, 10), &error);
    if (!error) return 0;
    fprintf(stderr, "%s\n", error->message);
    lan_error_free(error);
    return 2;
}
