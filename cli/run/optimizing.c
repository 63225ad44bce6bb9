#include "cli/run/optimizing.h"

#include "cli/commands.h"

#include <math.h>

/* The check goes over longer and longer stretches, up to this share of the run, until one takes noticeable time. */
static const double CHECKED_SHARE = 0.002;
enum { STRETCHES = 5, GROWTH = 16, NOTICEABLE_MICROSECONDS = 2000 };
/* For the search with forced ties, as a share of what `verify` spends. */
static const double SEARCH_EFFORT = 0.01;

static bool is_stream(const char *path) {
    return path && (g_str_equal(path, "-") ||
                    (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)));
}

/* What has passed through a pipe cannot be read again, nor taken back. */
static bool can_run_again(const Call *call) {
    return !is_stream(operand(call, 0)) && !is_stream(option_text(call, OPTION_INPUT)) &&
           !is_stream(option_text(call, OPTION_EVENTS)) && !is_stream(option_text(call, OPTION_TRACE));
}

static bool agree(Call *call, const LanNet *net, const LanNet *optimized, const LanVerifyOptions *options) {
    g_autoptr(LanError) problem = NULL;
    g_autoptr(LanVerdict) verdict = lan_verify(net, optimized, options, &problem);
    if (!verdict) return false; /* if the error is the model's, the plain run will say so */
    if (verdict->verdict != LAN_DIFFERENT) return true;

    note(call, "the optimized net differs from the original, which is run in its place; this is a fault in Lanfold, so "
               "please report it with the model");
    return false;
}

/* Arrivals are generated, since reading the user's twice more could take longer than the run. */
static bool passes_check(Call *call, const LanNet *net, const LanNet *optimized) {
    LanVerifyOptions options = {.engine = engine_options(call),
                                .has_until = has_option(call, OPTION_UNTIL),
                                .seed = option_count(call, OPTION_SEED, 1, 0, UINT64_MAX),
                                .effort = SEARCH_EFFORT};
    options.engine.engine = LAN_ENGINE_INTERPRET;
    options.engine.input = NULL;
    if (!options.has_until) return agree(call, net, optimized, &options);

    double longest = CHECKED_SHARE * option_number(call, OPTION_UNTIL, 0);
    options.seeds = 1;
    for (int shorter = STRETCHES - 1; shorter >= 0; shorter--) {
        int64_t began = g_get_monotonic_time();
        options.until = longest / pow(GROWTH, shorter);
        if (!agree(call, net, optimized, &options)) return false;
        if (g_get_monotonic_time() - began > NOTICEABLE_MICROSECONDS) break;
    }

    /* A stretch of a short run may show nothing, so a search goes as far as its small budget allows. */
    options.has_until = false;
    options.seeds = 0;
    options.effort = SEARCH_EFFORT / GROWTH;
    return agree(call, net, optimized, &options);
}

LanNet *optimized_for_run(Call *call, const LanNet *net) {
    /* The rules that the fixed-step clock leaves out are just those that work times out ahead. */
    LanOptimizeOptions options = {.fixed_step = has_option(call, OPTION_STEP) || !can_run_again(call)};
    g_autoptr(LanError) problem = NULL;
    g_autoptr(LanOptimized) optimized = lan_optimize(net, &options, &problem);

    bool usable = optimized && optimized->step_count && passes_check(call, net, optimized->net);
    if (has_option(call, OPTION_VERBOSE))
        note(call, usable ? "the net is optimized and checked" : "the net is run as it is");
    return lan_net_copy(usable ? optimized->net : net);
}

bool has_plain_fallback(const Call *call) { return has_option(call, OPTION_OPTIMIZE) && can_run_again(call); }

bool falls_back_to_plain_run(Call *call) {
    if (!has_plain_fallback(call) || !call->error || !call->error->in_run) return false;

    g_clear_pointer(&call->error, lan_error_free);
    g_ptr_array_set_size(call->values[OPTION_OPTIMIZE], 0);
    note(call, "the optimized net failed, so the original is run in its place");
    return true;
}
