/* A net that was made from another: their sizes, and the check of one against the other. */
#include "workflows/workflow.h"

#include <string.h>
#include <time.h>

/* The checks that explore both nets do so for so many states times their elements. */
enum { EXPLORING_BUDGET = 4000000, FEWEST_STATES = 200 };

size_t lan_element_total(const LanComplexity *complexity) {
    size_t total = 0;
    for (size_t kind = 0; complexity && kind < LAN_ELEMENT_KINDS; kind++) total += complexity->elements[kind];
    return total;
}

void lan_change_free(LanChange *change) { result_free(change); }

LanChange *lan_change_new(const LanNet *original, const LanNet *net, LanError **error) {
    if (!is_given(original, "original", error) || !is_given(net, "net", error)) return nullptr;

    g_autoptr(LanChange) change = NEW_RESULT(LanChange);
    change->original = original;
    change->net = net;
    bool measured = lan_complexity(original, nullptr, &change->before, error) &&
                    lan_complexity(net, nullptr, &change->after, error);
    return measured ? g_steal_pointer(&change) : nullptr;
}

static size_t event_count(const Net *net) {
    size_t count = 0;
    EACH (element, net->elements) count += is_event(element);
    return count;
}

/* It takes a second optimization, which only a small net can spare. */
static bool speed_does_more(const LanChange *change, LanOptimizeOptions options) {
    enum { MOST_ELEMENTS_TRIED = 5000 };
    bool could = options.goal == LAN_FOR_SIZE && !lan_level_ignores_time(options.preserve) && !options.fixed_step &&
                 event_count(change->net) > 1;
    if (!could || change->original->elements.count > MOST_ELEMENTS_TRIED) return false;

    g_autoptr(LanError) ignored = nullptr;
    g_autoptr(LanOptimized) faster = lan_optimize(
        change->original, &(LanOptimizeOptions){.preserve = options.preserve, .goal = LAN_FOR_SPEED}, &ignored);
    return faster && event_count(faster->net) < event_count(change->net);
}

LanChange *lan_change_optimize(const LanNet *original, const LanOptimizeOptions *options, LanError **error) {
    clock_t began = clock();
    g_autoptr(LanOptimized) optimized = lan_optimize(original, options, error);
    double seconds = (double)(clock() - began) / CLOCKS_PER_SEC;
    LanChange *change = optimized ? lan_change_new(original, optimized->net, error) : nullptr;
    if (!change) return nullptr;

    change->seconds = seconds;
    change->speed_does_more = speed_does_more(change, options ? *options : (LanOptimizeOptions){});
    change->optimized =
        arena_own(result_arena(change), g_steal_pointer(&optimized), (GDestroyNotify)lan_optimized_free);
    return change;
}

bool lan_change_check(LanChange *change, const char *written, const LanVerifyOptions *options, LanError **error) {
    if (!is_given(change, "change", error)) return false;

    change->verdict = nullptr;
    change->unchecked = nullptr;
    LanVerifyOptions own = options ? *options : (LanVerifyOptions){};
    own.hasty = true;
    if (own.same_chain || change->net->resamplings > change->original->resamplings) own.preserve = LAN_DISTRIBUTION;
    if (change->net->untimed) own.preserve = change->net->keeps_divergence ? LAN_DIVERGENCE : LAN_TRACES;
    bool goes_by_steps = change->optimized && own.preserve == LAN_EXACT && !own.sampled && !own.seeds;
    own.sampled |= change->optimized != nullptr;
    own.by_name_only = true;
    if (!own.max_states) own.max_states = FEWEST_STATES + EXPLORING_BUDGET / (1 + lan_element_total(&change->before));
    g_autoptr(LanNet) reread = written ? lan_net_parse(written, strlen(written), "<result>", nullptr, error) : nullptr;
    if (*error) return false;

    Arena *arena = result_arena(change);
    LanVerdict *verdict = lan_verify(change->original, reread ? reread : change->net, &own, error);
    if (verdict && goes_by_steps && verdict->verdict == LAN_EQUIVALENT &&
        prove_steps(change, reread ? reread : change->net, own.effort)) {
        verdict->proved = true;
        verdict->proof = "steps";
    }

    if (verdict) change->verdict = arena_own(arena, verdict, (GDestroyNotify)lan_verdict_free);
    else if ((*error)->in_run)
        change->unchecked = arena_own(arena, g_steal_pointer(error), (GDestroyNotify)lan_error_free);
    return !*error;
}

LanChange *lan_optimize_checked(const LanNet *net, const LanOptimizeOptions *optimizing,
                                const LanVerifyOptions *checking, LanError **error) {
    LanOptimizeOptions own = optimizing ? *optimizing : (LanOptimizeOptions){};
    own.fixed_step |= checking && checking->engine.step != 0;
    g_autoptr(LanChange) change = lan_change_optimize(net, &own, error);
    if (!change || !lan_change_check(change, nullptr, checking, error)) return nullptr;
    if (!change->verdict || change->verdict->verdict != LAN_DIFFERENT) return g_steal_pointer(&change);

    fail(error, net->location,
         "the optimized net differs from the original\nthis is a fault in Lanfold, so please report it with the model");
    return nullptr;
}
