/* The levels `traces` and `divergence` as a whole. LANFOLD_SAMPLES=100000 makes the long run of the property test. */
#include "engine/runtime/random.h"
#include "tests/support/generator.h"
#include "tests/support/support.h"

enum { MOST_STATES = 3000 };

static LanOptimized *reduce(const Net *net, LanLevel level, bool rewrite_only) {
    LanError *error = nullptr;
    LanOptimized *result =
        lan_optimize(net, &(LanOptimizeOptions){.preserve = level, .rewrite_only = rewrite_only}, &error);
    assert_no_error(error);
    return result;
}

static bool is_small(const Net *net) {
    LanError *error = nullptr;
    LanExploration *exploration = lan_explore(net, MOST_STATES, &error);
    assert_no_error(error);
    bool small = exploration->complete;
    lan_exploration_free(exploration);
    return small;
}

static Net *generated_net(uint64_t seed, Arena *arena) {
    LanError *error = nullptr;
    const char *source = (seed % 2 ? generate_petri_net : generate_process_net)(arena, seed);
    Net *net = lan_net_parse(source, strlen(source), "generated", nullptr, &error);
    assert_no_error(error);
    uint64_t random = seed, share = (const uint64_t[]){0, 10, 20, 50}[spawn_bits(&random) % 4];
    EACH (channel, net->channels) channel->dropped = spawn_bits(&random) % 100 >= share;
    return arena_own(arena, net, (GDestroyNotify)lan_net_free);
}

static void check_reduction(const Net *net, LanLevel level, uint64_t seed, GHashTable *fired) {
    LanError *error = nullptr;
    bool rewrite_only = seed / 2 % 2;
    LanOptimized *result = reduce(net, level, rewrite_only);
    g_autofree char *saved = lan_net_text(result->net, LAN_FORMAT_LAN, &error);
    assert_no_error(error);
    Net *reread = lan_net_parse(saved, strlen(saved), "reduced", nullptr, &error);
    assert_no_error(error);
    LanOptimized *again = reduce(reread, level, rewrite_only);
    LanVerdict *verdict = lan_verify(net, reread, &(LanVerifyOptions){.preserve = level}, &error);
    assert_no_error(error);
    if (!verdict->proved || again->step_count)
        FAIL("seed %" G_GUINT64_FORMAT ": %s\n%s\n%s", seed,
             verdict->proved ? again->steps[0].rule : lan_verdict_text(verdict, "a", "b"), written(net), saved);
    for (size_t i = 0; i < result->step_count; i++) g_hash_table_add(fired, (void *)result->steps[i].rule);
    lan_verdict_free(verdict), lan_optimized_free(again), lan_optimized_free(result), lan_net_free(reread);
}

static void check_generated_nets(LanLevel level, unsigned count) {
    GHashTable *fired = arena_name_table(test_arena());
    for (uint64_t seed = first_sample(), checked = 0; checked < sample_count(count); seed++) {
        Arena *arena = arena_new();
        const Net *net = generated_net(seed, arena);
        if (is_small(net)) check_reduction(net, level, seed, fired), checked++;
        arena_release(arena);
    }
    /* Exploring settles such small nets before the state equation is asked. */
    for (size_t i = 0; lan_rule(i) && !is_brief(); i++)
        if (lan_rule(i)->level == LAN_TRACES && !g_hash_table_contains(fired, lan_rule(i)->name) &&
            !g_str_equal(lan_rule(i)->name, "rule-out-deadlock"))
            FAIL("%s never fired", lan_rule(i)->name);
}

TEST(generated_nets_are_proved_to_keep_their_traces) { check_generated_nets(LAN_TRACES, 2000); }

TEST(generated_nets_are_proved_to_keep_their_divergence) { check_generated_nets(LAN_DIVERGENCE, 1000); }

TEST(the_state_equation_never_rules_out_a_real_deadlock) {
    unsigned proofs = 0;
    for (uint64_t seed = first_sample(); seed < first_sample() + sample_count(2000); seed++) {
        Arena *arena = arena_new();
        Net *net = generated_net(seed, arena);
        LanError *error = nullptr;
        assert_true(lan_net_keep(net, nullptr, 0, &error));
        LanRewriter *rewriter = lan_rewriter_new(net);
        if (lan_rewriter_apply(rewriter, "rule-out-deadlock", nullptr, &error)) {
            LanExploration *exploration = lan_explore(net, MOST_STATES, &error);
            assert_no_error(error);
            if (exploration->deadlock) FAIL("seed %" G_GUINT64_FORMAT " can deadlock:\n%s", seed, written(net));
            proofs++;
            lan_exploration_free(exploration);
        }
        lan_error_free(error), lan_net_free(lan_rewriter_finish(rewriter)), arena_release(arena);
    }
    assert_true(proofs > sample_count(2000) / 10);
}

RUN_TESTS(T(generated_nets_are_proved_to_keep_their_traces), T(generated_nets_are_proved_to_keep_their_divergence),
          T(the_state_equation_never_rules_out_a_real_deadlock))
