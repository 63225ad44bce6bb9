/* The rules that fold lines and fuse routing, on generated nets. LANFOLD_SAMPLES=100000 makes the long run. */
#include "tests/support/figures.h"
#include "tests/support/line_generator.h"
#include "tests/support/route_generator.h"

/* What shows in a folded net that it had a feature. */
static const char *const signs[] = {".inside",     ".is_paused", ".lag",     ".on_duty", ".rate",
                                    ".phase_end_", ".ahead",     ".count",   ".at_end",  ".at_start",
                                    ".round",      "due_ahead",  "has_fired"};

typedef struct {
    const char *const *rules; /* of which a net must have had one to count */
    unsigned folded, with_sign[G_N_ELEMENTS(signs)];
} Tally;

static bool has_folded(const LanOptimized *result, const Tally *tally) {
    for (size_t i = 0; i < result->step_count; i++)
        if (g_strv_contains(tally->rules, result->steps[i].rule)) return true;
    return false;
}

/* `verify` runs without trailing. */
static bool have_same_figures(const Net *net, const Net *folded, LanRunOptions options) {
    options.warmup = 11;
    g_autofree char *expected = run_figures(net, options), *found = run_figures(folded, options);
    return g_str_has_prefix(expected, "error") || g_str_equal(expected, found);
}

static void check_net(const char *source, uint64_t seed, LanGoal goal, Tally *tally) {
    bool may_add_errors = goal == LAN_FOR_SPEED && seed % 4 == 1;
    g_autoptr(LanError) error = nullptr;
    g_autoptr(LanNet) net = lan_net_parse(source, strlen(source), "line", nullptr, &error);
    if (!net) FAIL("seed %" G_GUINT64_FORMAT ": %s\n%s", seed, error->message, source);
    g_autoptr(LanOptimized) result =
        lan_optimize(net, &(LanOptimizeOptions){.goal = goal, .may_add_errors = may_add_errors}, &error);
    if (result && !has_folded(result, tally)) return;

    g_autofree char *saved = result ? lan_net_text(result->net, LAN_FORMAT_LAN, &error) : nullptr;
    g_autoptr(LanNet) reread = saved ? lan_net_parse(saved, strlen(saved), "folded", nullptr, &error) : nullptr;
    LanVerifyOptions options = {.engine = {.engine = LAN_ENGINE_INTERPRET, .max_firings = 20000},
                                .has_until = true,
                                .until = 300,
                                .seed = seed,
                                .seeds = 2,
                                .second_may_fail = may_add_errors,
                                .sampled = true,
                                .by_name_only = true};
    g_autoptr(LanVerdict) verdict = reread ? lan_verify(net, reread, &options, &error) : nullptr;

    /* A loop or a source may take no time. */
    LanRunOptions plain = {.engine = options.engine, .until = options.until, .seed = seed};
    if (error && error->in_run && g_str_has_prefix(reaction_with(net, plain), "error")) return;

    const char *fault = error ? error->message : nullptr;
    if (verdict && verdict->verdict == LAN_DIFFERENT) fault = lan_verdict_text(verdict, "the original", "the result");
    if (reread && goal == LAN_FOR_SIZE && complexity_of(reread) > complexity_of(net)) fault = "S rose";
    if (!fault && saved && !may_add_errors && strstr(saved, ".ahead") && !have_same_figures(net, reread, plain))
        fault = "what trails gives other figures";
    if (fault) FAIL("seed %" G_GUINT64_FORMAT ": %s\n%s\n%s", seed, fault, source, saved ? saved : "");
    if (!saved) FAIL("seed %" G_GUINT64_FORMAT ": there is neither a result nor an error", seed);

    tally->folded++;
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) tally->with_sign[i] += strstr(saved, signs[i]) != nullptr;
}

TEST(generated_lines_keep_their_reactions) {
    static const char *const folds[] = {"fold-line", "fold-chain", "work-ahead", nullptr};
    Tally tallies[2] = {{folds}, {folds}};
    unsigned samples = sample_count(1500);
    for (uint64_t seed = first_sample(); seed < first_sample() + samples; seed++) {
        Arena *arena = arena_new();
        const char *source = generate_line(arena, seed);
        check_net(source, seed, LAN_FOR_SPEED, &tallies[LAN_FOR_SPEED]);
        if (seed % 3 == 0) check_net(source, seed, LAN_FOR_SIZE, &tallies[LAN_FOR_SIZE]);
        arena_release(arena);
    }

    printf("of %u nets, %u were folded for speed, and %u of a third for size\n", samples, tallies[LAN_FOR_SPEED].folded,
           tallies[LAN_FOR_SIZE].folded);
    assert_true(tallies[LAN_FOR_SPEED].folded > samples / 4 && tallies[LAN_FOR_SIZE].folded > samples / 100);
    for (size_t i = 0; i < G_N_ELEMENTS(signs) && !is_brief(); i++)
        if (!tallies[LAN_FOR_SPEED].with_sign[i]) FAIL("no folded net has `%s`", signs[i]);
}

TEST(generated_routers_keep_their_reactions) {
    static const char *const fusions[] = {"fuse-routing", "copy-routing", nullptr};
    Tally tallies[2] = {{fusions}, {fusions}};
    unsigned samples = sample_count(500);
    for (uint64_t seed = first_sample(); seed < first_sample() + samples; seed++) {
        Arena *arena = arena_new();
        LanGoal goal = seed % 3 ? LAN_FOR_SPEED : LAN_FOR_SIZE;
        check_net(generate_routes(arena, seed), seed, goal, &tallies[goal]);
        arena_release(arena);
    }

    printf("of %u nets, %u had routing fused for speed, and %u for size\n", samples, tallies[LAN_FOR_SPEED].folded,
           tallies[LAN_FOR_SIZE].folded);
    assert_true(tallies[LAN_FOR_SPEED].folded > samples / 8 && tallies[LAN_FOR_SIZE].folded > samples / 50);
}

RUN_TESTS(T(generated_lines_keep_their_reactions), T(generated_routers_keep_their_reactions))
