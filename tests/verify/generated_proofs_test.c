/* The prover on generated nets: with all that the language can say, and on the steps of the optimizer. */
#include "tests/support/generator.h"
#include "tests/support/mutants.h"
#include "tests/support/route_generator.h"
#include "verify/proof/proof.h"

static bool is_proved(const Net *first, const Net *second, const char *passage) {
    Arena *arena = arena_new();
    const Counterparts *counterparts =
        find_counterparts((const Net *[]){first, second}, &(LanVerifyOptions){.by_name_only = true}, arena);
    bool holds =
        have_same_channels(counterparts) && prove(counterparts, (ProofOptions){2, passage}, arena).end == PROOF_HOLDS;
    arena_release(arena);
    return holds;
}

/* An error of the first net is no difference. */
static void assert_not_refuted(const Net *first, const Net *second, uint64_t seed) {
    static const char *const plugins[] = {TEST_PLUGIN};
    LanVerifyOptions options = {{LAN_ENGINE_INTERPRET, .plugins = plugins, .plugin_count = 1, .max_firings = 5000},
                                .seed = seed,
                                .effort = 0.004,
                                .sampled = true,
                                .by_name_only = true};
    g_autoptr(LanError) error = nullptr;
    g_autoptr(LanVerdict) verdict = lan_verify(first, second, &options, &error);
    if (!verdict || verdict->verdict != LAN_DIFFERENT || strstr(verdict->witness.second, "1000 ticks")) return;

    FAIL("seed %" G_GUINT64_FORMAT ": a run refutes the proof: %s\n%s\n%s", seed,
         lan_verdict_text(verdict, "first", "second"), written(first), written(second));
}

static bool has_positions_and_events(const Net *net) {
    bool has_position = false, has_event = false;
    EACH (element, net->elements) {
        has_position |= is_position(element);
        has_event |= is_event(element);
    }
    return has_position && has_event;
}

TEST(no_run_refutes_a_proof) {
    unsigned proved = 0, count = sample_count(40);
    for (uint64_t seed = first_sample(); seed < first_sample() + count; seed++) {
        g_autoptr(LanError) error = nullptr;
        const char *source =
            seed % 2 ? generate_any_net(test_arena(), seed).source : generate_routes(test_arena(), seed);
        const Net *original = try_parse(source, nullptr, &error);
        const Net *mutant = original && has_positions_and_events(original) ? mutant_of(original, seed) : nullptr;
        if (!mutant || !is_proved(original, mutant, nullptr)) continue;

        assert_not_refuted(original, mutant, seed);
        proved++;
    }
    printf("%u of %u mutants are proved to be harmless\n", proved, count);
    assert_true(proved > count / 20);
}

static const char *const provable[] = {"drop-unobserved", "fold-constants", "merge-gates",      "decide-by-ranges",
                                       "fuse-transition", "fuse-routing",   "drop-dead-events", "drop-capacities"};

typedef struct {
    Net *latest;
    unsigned tried[G_N_ELEMENTS(provable)], proved[G_N_ELEMENTS(provable)];
} Tally;

static void prove_step(void *context, const LanNet *net, const LanStep *step) {
    Tally *tally = context;
    Net *copy = lan_net_copy(net);
    for (size_t i = 0; step && i < G_N_ELEMENTS(provable); i++) {
        if (!g_str_equal(step->rule, provable[i])) continue;

        bool holds = is_proved(tally->latest, copy, step->emptied);
        tally->tried[i]++;
        tally->proved[i] += holds;
    }
    lan_net_free(tally->latest);
    tally->latest = copy;
}

TEST(the_steps_of_the_optimizer_are_proved) {
    Tally tally = {};
    for (uint64_t seed = first_sample(); seed < first_sample() + sample_count(40); seed++) {
        const Net *net =
            parse(seed % 4 ? generate_net(test_arena(), seed).source : generate_routes(test_arena(), seed));
        g_autoptr(LanError) error = nullptr;
        lan_optimized_free(
            lan_optimize(net, &(LanOptimizeOptions){.show_step = prove_step, .context = &tally}, &error));
        assert_no_error(error);
    }

    lan_net_free(tally.latest);
    for (size_t i = 0; i < G_N_ELEMENTS(provable); i++)
        printf("%s: %u of %u steps\n", provable[i], tally.proved[i], tally.tried[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(provable) && !is_brief(); i++)
        assert_true(tally.proved[i] && 4 * tally.proved[i] >= 3 * tally.tried[i]);
}

RUN_TESTS(T(no_run_refutes_a_proof), T(the_steps_of_the_optimizer_are_proved))
