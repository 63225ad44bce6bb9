/* The optimizer as a whole. LANFOLD_SAMPLES=100000 makes the long run of the property test. */
#include "engine/runtime/random.h"
#include "tests/support/generator.h"
#include "tests/support/support.h"

static void keep_some_channels(Net *net, uint64_t random) {
    uint64_t mode = spawn_bits(&random) % 3;
    EACH (channel, net->channels)
        channel->dropped = mode == 1 ? spawn_bits(&random) % 2 : mode == 2 && !g_str_equal(channel->name, "sojourn");
}

static void check_generated_net(uint64_t seed, GHashTable *fired) {
    Arena *arena = arena_new();
    GeneratedNet generated = generate_net(arena, seed);
    LanError *error = NULL;
    Net *net = lan_net_parse(generated.source, strlen(generated.source), "generated", NULL, &error);
    assert_no_error(error);
    keep_some_channels(net, seed);
    LanOptimized *result = lan_optimize(net, NULL, &error);
    assert_no_error(error);
    g_autofree char *saved = lan_net_text(result->net, LAN_FORMAT_LAN, &error);
    Net *reread = lan_net_parse(saved, strlen(saved), "optimized", NULL, &error);
    assert_no_error(error);
    LanOptimized *again = lan_optimize(reread, NULL, &error);
    LanVerifyOptions options = {.engine = {.engine = LAN_ENGINE_SCAN, .max_firings = 10000},
                                .has_until = true,
                                .until = 100,
                                .seed = seed,
                                .seeds = 2};
    LanVerdict *verdict = lan_verify(net, reread, &options, &error);
    const char *fault = !verdict ? NULL
                        : verdict->verdict == LAN_DIFFERENT
                            ? text("%s differs at %s", verdict->witness.channel, verdict->witness.time)
                        : complexity_of(reread) > complexity_of(net) ? "S rose"
                        : again->step_count ? text("%s still applies:\n%s", again->steps[0].rule, written(again->net))
                                            : NULL;
    if (fault) FAIL("seed %" G_GUINT64_FORMAT ": %s\n%s\n%s", seed, fault, written(net), saved);
    for (size_t i = 0; i < result->step_count && verdict && verdict->compared; i++)
        g_hash_table_add(fired, (void *)result->steps[i].rule);
    lan_error_free(error), lan_verdict_free(verdict), lan_optimized_free(again), lan_optimized_free(result);
    lan_net_free(reread), lan_net_free(net), arena_release(arena);
}

TEST(generated_nets_keep_their_reactions) {
    GHashTable *fired = arena_name_table(test_arena());
    for (uint64_t seed = first_sample(); seed < first_sample() + sample_count(2000); seed++)
        check_generated_net(seed, fired);
    for (size_t i = 0; lan_rule(i); i++)
        if (lan_rule(i)->level == LAN_EXACT && !g_hash_table_contains(fired, lan_rule(i)->name))
            FAIL("%s never fired", lan_rule(i)->name);
}

TEST(the_original_is_left_as_it_was) {
    const Net *net = keeping(read_net("tests/bench/centre.lan", ""), "response");
    const char *before = written(net);
    const Net *result = optimized(net)->net;
    assert_string_equal(written(net), before);
    assert_true(complexity_of(result) < 0.75 * complexity_of(net));
    assert_int_equal(verdict_with(net, result, (LanVerifyOptions){0})->verdict, LAN_EQUIVALENT);
}

RUN_TESTS(T(generated_nets_keep_their_reactions), T(the_original_is_left_as_it_was))
