#include "workflows/experiment/experiment.h"

#include "workflows/experiment/candidates.h"

#include <math.h>
#include <sys/stat.h>

/* The check goes over longer and longer stretches, up to this share of the run, until one takes noticeable time. */
static constexpr double CHECKED_SHARE = 0.001;
enum { STRETCHES = 5, GROWTH = 16, NOTICEABLE_MICROSECONDS = 2000 };
/* For the search with forced ties, as a share of what `verify` spends. */
static constexpr double SEARCH_EFFORT = 0.01;

static bool is_stream(const char *path) {
    return path && (g_str_equal(path, "-") ||
                    (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)));
}

/* Others write to the standard streams too, so those are never rewound. A stream in memory has no descriptor. */
static bool can_rewind(FILE *file) {
    if (!file) return true;
    if (file == stdout || file == stderr || ftello(file) < 0) return false;

    struct stat status;
    return fileno(file) < 0 || (!fstat(fileno(file), &status) && S_ISREG(status.st_mode));
}

/* What has passed through a pipe cannot be read again, nor taken back. Only the first process writes. */
bool can_run_again(const LanModel *model, const LanRunOptions *options) {
    bool can = !is_stream(model->name) && !is_stream(options->engine.input) && can_rewind(options->events) &&
               can_rewind(options->trace);
    if (options->cluster && options->cluster->size > 1) options->cluster->broadcast(&can, sizeof can, 0);
    return can;
}

static bool agree(const Optimizing *optimizing, const LanNet *net, const LanNet *optimized,
                  const LanVerifyOptions *options) {
    g_autoptr(LanError) problem = nullptr;
    g_autoptr(LanVerdict) verdict = lan_verify(net, optimized, options, &problem);
    if (!verdict) return false; /* if the error is the model's, the plain run will say so */
    if (verdict->verdict != LAN_DIFFERENT) return true;

    tell(optimizing->listener,
         "the optimized net differs from the original, which is run in its place; this is a fault in Lanfold, so "
         "please report it with the model");
    return false;
}

/* Arrivals are generated, since reading the user's twice more could take longer than the run. */
static LanVerifyOptions check_options(const LanRunOptions *run) {
    LanVerifyOptions options = {.engine = run->engine,
                                .has_until = run->until != LAN_UNTIL_STOP,
                                .seed = run->seed,
                                .effort = SEARCH_EFFORT,
                                .second_may_fail = true,
                                .sampled = true,
                                .by_name_only = true};
    options.engine.engine = LAN_ENGINE_INTERPRET;
    options.engine.input = nullptr;
    options.engine.arrivals = nullptr;
    return options;
}

static bool passes_check(const Optimizing *optimizing, const LanNet *net, const LanNet *optimized) {
    const LanRunOptions *run = optimizing->options;
    LanVerifyOptions options = check_options(run);
    if (!options.has_until) return agree(optimizing, net, optimized, &options);

    double longest = CHECKED_SHARE * run->until;
    options.seeds = 1;
    for (int shorter = STRETCHES - 1; shorter >= 0; shorter--) {
        int64_t began = g_get_monotonic_time();
        options.until = longest / pow(GROWTH, shorter);
        if (!agree(optimizing, net, optimized, &options)) return false;
        if (g_get_monotonic_time() - began > NOTICEABLE_MICROSECONDS) break;
    }

    /* A stretch of a short run may show nothing, so a search goes as far as its small budget allows. */
    options.has_until = false;
    options.seeds = 0;
    options.effort = SEARCH_EFFORT / GROWTH;
    return agree(optimizing, net, optimized, &options);
}

/* Small chains are compared, and else a few short replications. */
static bool passes_sampling(const Optimizing *optimizing, const LanNet *net, const LanNet *optimized) {
    enum { MOST_STATES = 500, REPLICATIONS = 16 };
    LanVerifyOptions options = check_options(optimizing->options);
    options.preserve = LAN_DISTRIBUTION;
    options.max_states = MOST_STATES;
    options.seeds = REPLICATIONS;
    options.until = CHECKED_SHARE * optimizing->options->until / REPLICATIONS;
    return agree(optimizing, net, optimized, &options);
}

Net *optimized_for_run(const Optimizing *optimizing, Net *net) {
    g_autoptr(LanNet) optimized = fastest_copy(net, optimizing->options, optimizing->preserve, optimizing->repeatable);
    bool draws_anew = optimized && optimizing->preserve == LAN_DISTRIBUTION && lan_net_is_resampled(optimized);
    bool usable = optimized && (draws_anew ? passes_sampling : passes_check)(optimizing, net, optimized);
    if (optimizing->verbose)
        tell(optimizing->listener, usable ? "the net is optimized and checked" : "the net is run as it is");
    if (!usable) return net;

    lan_net_free(net);
    return g_steal_pointer(&optimized);
}
