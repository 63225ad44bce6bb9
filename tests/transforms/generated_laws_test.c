/* The level `distribution` as a whole. LANFOLD_SAMPLES=100000 makes the long run. */
#include "tests/support/generator.h"
#include "tests/support/laws.h"
#include "tests/support/markov_generator.h"
#include "tests/support/stochastic_generator.h"

typedef struct {
    GHashTable *fired; /* by rule: in how many nets whose chains were compared */
    unsigned compared;
} Tally;

static void count_rules(Tally *tally, const LanOptimized *result) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < result->step_count; i++) {
        void *rule = (void *)result->steps[i].rule;
        unsigned nets = GPOINTER_TO_UINT(g_hash_table_lookup(tally->fired, rule));
        if (g_hash_table_add(seen, rule)) g_hash_table_insert(tally->fired, rule, GUINT_TO_POINTER(nets + 1));
    }
    tally->compared++;
}

static void check_net(const char *source, uint64_t seed, Tally *tally, Arena *arena) {
    const char *name = arena_printf(arena, "seed %" G_GUINT64_FORMAT, seed);
    LanError *error = nullptr;
    g_autoptr(LanNet) net = lan_net_parse(source, strlen(source), name, nullptr, &error);
    if (error) FAIL("%s: %s\n%s", name, error->message, source);
    EACH (channel, net->channels) channel->dropped = g_str_equal(channel->name, "stay");

    LanOptimizeOptions options = {LAN_DISTRIBUTION, .fixed_step = seed % 8 > 0,
                                  .goal = seed % 3 ? LAN_FOR_SIZE : LAN_FOR_SPEED};
    g_autoptr(LanOptimized) result = lan_optimize(net, &options, &error);
    if (error) FAIL("%s: %s\n%s", name, error->message, source);

    g_autofree char *saved = lan_net_text(result->net, LAN_FORMAT_LAN, &error);
    assert_no_error(error);
    g_autoptr(LanNet) reread = lan_net_parse(saved, strlen(saved), name, nullptr, &error);
    if (error) FAIL("%s: %s\n%s\n%s", name, error->message, source, saved);
    if (options.goal == LAN_FOR_SIZE && complexity_of(reread) > complexity_of(net))
        FAIL("%s: S rose\n%s\n%s", name, source, saved);

    LanVerdictKind verdict = chain_verdict(net, reread);
    if (verdict == LAN_DIFFERENT) FAIL("%s: the chains differ\n%s\n%s", name, written(net), saved);
    if (verdict == LAN_EQUIVALENT) count_rules(tally, result);
}

TEST(generated_nets_keep_their_lumped_chains) {
    Tally tally = {arena_name_table(test_arena())};
    unsigned wanted = sample_count(1200), tried = 0;
    for (uint64_t seed = first_sample(); tally.compared < wanted; seed++) {
        Arena *arena = arena_new();
        check_net(generate_stochastic_net(arena, seed), seed, &tally, arena);
        arena_release(arena);
        if (++tried > 2 * wanted + 10) FAIL("most nets have no small chain");
    }

    print_message("%u of %u nets have chains to compare\n", tally.compared, tried);
    for (size_t i = 0; lan_rule(i); i++) {
        if (lan_rule(i)->level != LAN_DISTRIBUTION) continue;

        unsigned nets = GPOINTER_TO_UINT(g_hash_table_lookup(tally.fired, lan_rule(i)->name));
        print_message("%s fired in %u\n", lan_rule(i)->name, nets);
        if (!nets && !is_brief()) FAIL("%s never fired", lan_rule(i)->name);
    }
}

/* Few of these have a chain. The others must still give a net that is valid, no larger, and can be read back. */
TEST(nets_that_use_the_whole_language_stay_well_formed) {
    Tally tally = {arena_name_table(test_arena())};
    for (uint64_t seed = first_sample(); seed < first_sample() + sample_count(1200) / 10; seed++) {
        Arena *arena = arena_new();
        check_net(generate_markov_net(arena, seed), seed, &tally, arena);
        check_net(generate_net(arena, seed).source, seed, &tally, arena);
        check_net(generate_any_net(arena, seed).source, seed, &tally, arena);
        arena_release(arena);
    }
}

RUN_TESTS(T(generated_nets_keep_their_lumped_chains), T(nets_that_use_the_whole_language_stay_well_formed))
