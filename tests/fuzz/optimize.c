/* Reads, analyses, optimizes, and verifies the written result against the original. */
#include "tests/fuzz/support.h"

enum { MOST_OPTIMIZED_ELEMENTS = 150 };

static void analyze(const LanNet *net) {
    LanError *error = nullptr;
    lan_findings_free(lan_check(net));
    LanInvariants *invariants = lan_invariants(net, nullptr, &error);
    expect_one_of(invariants, &error);
    lan_invariants_free(invariants);
    LanExploration *exploration = lan_explore(net, 100, &error);
    expect_one_of(exploration, &error);
    lan_exploration_free(exploration);
}

static void verify(const LanNet *net, const LanNet *result, LanLevel level) {
    LanVerifyOptions options = {.engine = {.engine = LAN_ENGINE_INTERPRET, .max_firings = 2000, .max_memory = 1 << 22},
                                .preserve = level,
                                .effort = 1e-4,
                                .max_states = 300,
                                .sampled = true,
                                .by_name_only = true};
    LanError *error = nullptr;
    LanVerdict *verdict = lan_verify(net, result, &options, &error);
    expect_one_of(verdict, &error);
    if (verdict && verdict->verdict == LAN_DIFFERENT)
        finding("the optimized net differs", lan_verdict_text(verdict, "original", "optimized"));
    lan_verdict_free(verdict);
}

static void optimize(const LanNet *net, LanLevel level) {
    LanError *error = nullptr;
    LanOptimized *optimized = lan_optimize(net, &(LanOptimizeOptions){.preserve = level, .rewrite_only = true}, &error);
    expect_one_of(optimized, &error);
    if (!optimized) return;
    g_autoptr(LanNet) result = written_and_read(optimized->net);
    verify(net, result, level);
    lan_optimized_free(optimized);
}

/* The level `distribution` is left out, since its verdict is statistical and so is now and then wrong. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(LanNet) net = read_input(data, size, nullptr);
    if (!net || net->externals.count || net->elements.count > MOST_OPTIMIZED_ELEMENTS) return 0;
    analyze(net);
    optimize(net, LAN_EXACT);
    optimize(net, LAN_TRACES);
    return 0;
}
