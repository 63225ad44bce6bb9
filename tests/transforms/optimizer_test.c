/* The optimizer as a whole. LANFOLD_SAMPLES=100000 makes the long run of the property test. */
#include "engine/runtime/random.h"
#include "tests/support/generator.h"
#include "tests/support/reference.h"
#include "tests/support/support.h"

static void keep_some_channels(Net *net, uint64_t random) {
    uint64_t mode = spawn_bits(&random) % 3;
    EACH (channel, net->channels)
        channel->dropped = mode == 1 ? spawn_bits(&random) % 2 : mode == 2 && !g_str_equal(channel->name, "sojourn");
}

static const char *name_of(uint64_t seed) { return text("seed %" G_GUINT64_FORMAT, seed); }

/* Optimizes the net, and verifies what is read back. Adds the rules that fired in a net with a reaction. */
static void check_net(const char *source, LanVerifyOptions options, GHashTable *fired) {
    const char *name = name_of(options.seed);
    LanError *error = nullptr;
    Net *net = lan_net_parse(source, strlen(source), name, nullptr, &error);
    assert_no_error(error);
    keep_some_channels(net, options.seed);
    LanOptimizeOptions goal = {.goal = options.seed / 2 % 2 ? LAN_FOR_SPEED : LAN_FOR_SIZE};
    LanOptimized *result = lan_optimize(net, &goal, &error);
    assert_no_error(error);

    g_autofree char *saved = lan_net_text(result->net, LAN_FORMAT_LAN, &error);
    assert_no_error(error);
    Net *reread = lan_net_parse(saved, strlen(saved), text("%s, optimized", name), nullptr, &error);
    assert_no_error(error);
    LanOptimized *again = lan_optimize(reread, &goal, &error);
    assert_no_error(error);
    LanVerdict *verdict = options.has_until ? lan_verify(net, reread, &options, &error) : nullptr;

    const char *fault = nullptr;
    if (again->step_count) fault = text("%s still applies:\n%s", again->steps[0].rule, written(again->net));
    if (goal.goal == LAN_FOR_SIZE && complexity_of(reread) > complexity_of(net)) fault = "S rose";
    if (verdict && verdict->verdict == LAN_DIFFERENT) fault = lan_verdict_text(verdict, "the original", "the result");
    if (error) fault = error->message;
    if (fault) FAIL("%s: %s\n%s\n%s", name, fault, written(net), saved);

    for (size_t i = 0; i < result->step_count && verdict && verdict->compared; i++)
        g_hash_table_add(fired, (void *)result->steps[i].rule);
    lan_verdict_free(verdict), lan_optimized_free(again), lan_optimized_free(result);
    lan_net_free(reread), lan_net_free(net);
}

TEST(generated_nets_keep_their_reactions) {
    GHashTable *fired = arena_name_table(test_arena());
    for (uint64_t seed = first_sample(); seed < first_sample() + sample_count(1000); seed++) {
        Arena *arena = arena_new();
        LanVerifyOptions options = {.engine = {.engine = LAN_ENGINE_SCAN, .max_firings = 10000},
                                    .has_until = true,
                                    .until = 100,
                                    .seed = seed,
                                    .seeds = 2,
                                    .sampled = true,
                                    .by_name_only = true};
        check_net(generate_net(arena, seed).source, options, fired);
        arena_release(arena);
    }

    for (size_t i = 0; lan_rule(i) && !is_brief(); i++)
        if (lan_rule(i)->level == LAN_EXACT && !g_hash_table_contains(fired, lan_rule(i)->name))
            FAIL("%s never fired", lan_rule(i)->name);
}

/* How long the net runs without an error, by the reference; negative if it fails at once. */
static double time_without_error(Arena *arena, GeneratedNet generated, uint64_t seed) {
    LanError *error = nullptr;
    Net *net = lan_net_parse(generated.source, strlen(generated.source), name_of(seed), nullptr, &error);
    assert_no_error(error);
    arena_own(arena, net, (GDestroyNotify)lan_net_free);

    ReferenceOptions options = {
        .until = 40, .seed = seed, .input = generated.input, .max_firings = 3000, .patience = 1500};
    ReferenceRun run = reference_run(arena, net, options);
    int64_t trouble = MIN(run.too_fine_since, run.fault && run.fault != FAULT_STOP ? run.end : INT64_MAX);
    /* A margin, since a double does not hold every tick. */
    return units_of(MIN((double)run.end, 0.999 * (double)trouble - 1), net->resolution);
}

TEST(so_do_nets_that_use_the_whole_language) {
    GHashTable *fired = arena_name_table(test_arena());
    for (uint64_t seed = first_sample(); seed < first_sample() + sample_count(600); seed++) {
        Arena *arena = arena_new();
        GeneratedNet generated = generate_any_net(arena, seed);
        double until = time_without_error(arena, generated, seed);
        LanVerifyOptions options = {
            .engine = {.engine = LAN_ENGINE_SCAN,
                       .input = generated.input ? scratch_file("input.csv", generated.input) : nullptr,
                       .plugins = (const char *[]){TEST_PLUGIN},
                       .plugin_count = 1,
                       .max_firings = 30000},
            .has_until = until >= 0,
            .until = until,
            .seed = seed,
            .seeds = 1,
            .sampled = true,
            .by_name_only = true};
        check_net(generated.source, options, fired);
        arena_release(arena);
    }
    assert_true(g_hash_table_size(fired) > 0);
}

TEST(the_original_is_left_as_it_was) {
    skip_if_brief();
    const Net *net = keeping(read_net("tests/bench/centre.lan", ""), "response");
    const char *before = written(net);
    const Net *result = optimized(net)->net;
    assert_string_equal(written(net), before);
    assert_true(complexity_of(result) < 0.75 * complexity_of(net));
    assert_int_equal(verdict_with(net, result, (LanVerifyOptions){})->verdict, LAN_EQUIVALENT);
}

TEST(a_table_adds_nothing_to_s_and_a_taken_token_is_a_net_link) {
    const char *source = "token { k: int }; const means = [1, 2]; queue a; queue b; activity t { from a, b; %s }";
    assert_true(complexity_of(parse(text(source, "delay means[k]"))) == complexity_of(parse(text(source, "delay 1"))));

    double unlinked = complexity_of(parse(text(source, "when now > 1")));
    assert_true(complexity_of(parse(text(source, "when taken(b).k > 1"))) ==
                unlinked + lan_default_weights().links[LAN_LINK_NET]);
}

RUN_TESTS(T(generated_nets_keep_their_reactions), T(so_do_nets_that_use_the_whole_language),
          T(the_original_is_left_as_it_was), T(a_table_adds_nothing_to_s_and_a_taken_token_is_a_net_link))
