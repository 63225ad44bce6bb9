/* The level `distribution` where only sampling can tell. LANFOLD_SAMPLES=N judges each pair on N seeds, and prints
 * the verdicts. */
#include "tests/support/generator.h"
#include "tests/support/stochastic_generator.h"
#include "tests/support/support.h"

typedef struct {
    const char *name, *source; /* in which `@` stands for one of the two texts */
    const char *texts[2];
    const char *witness; /* part of it, for unequal laws */
} Pair;

/* In each, the nets draw from streams of their own. */
static const char values[] = "transition $ { after 1; do { observe x = @ } }";
static const char gaps[] = "activity $ { servers 1; delay @; finish { observe x = 1 } }";
static const char code[] = "register r: real = 0; channel x: real; transition $ { after 1; do { @ } }";
static const char tokens[] = "token { a: real, b: real }; output out; transition $ { to out; after 1; do { @ } }";
static const char queue[] =
    "token { born: time }; queue line @\n"
    "transition $_in { to line; after exponential(1); do { born = now } }\n"
    "activity $ { from line; servers 1; delay uniform(0, 1.4); finish { observe x = now - born } }\n"
    "watch length = count(line)";
static const char machine[] = "place up initial 1; place down; watch working = count(up)\n"
                              "transition $_fail { from up; to down; after weibull(2, 1000) }\n"
                              "transition $ { from down; to up; after @ }";
static const char ending[] = "register n = 0; register sum: real = 0; stop when n == 5\n"
                             "transition $ { after @; do { n += 1; if n == 5 { observe x = now } } }";
static const char served[] = "input in; output out; activity $ { from in; to out; servers 2; delay @ }";

static const Pair equal_pairs[] = {
    {"a coin", values, {"if bernoulli(0.5) then 1 else 0", "if uniform(0, 1) < 0.5 then 0 else 1"}},
    {"a rare one", values, {"if bernoulli(0.001) then 1 else 0", "if bernoulli(0.999) then 0 else 1"}},
    {"a die", values, {"discrete(1, 1, 1, 1, 1, 1)", "floor(uniform(0, 6))"}},
    {"a sum of counts", values, {"poisson(3)", "poisson(1) + poisson(2)"}},
    {"both signs", values, {"normal(0, 5)", "normal(0, 3) - normal(0, 4)"}},
    {"an atom", values, {"max(normal(0, 1), 0)", "if bernoulli(0.5) then 0 else abs(normal(0, 1))"}},
    {"a long tail", values, {"lognormal(1, 2)", "lognormal(1, 2)"}},
    {"rounding", values, {"0.3", "0.1 + 0.2"}},
    {"phases", gaps, {"erlang(2, 2)", "exponential(1) + weibull(1, 1)"}},
    {"memory", code, {"r = 0.9 * r + normal(0, 1); observe x = r", "r = 0.9 * r - normal(0, 1); observe x = -r"}},
    {"attributes", tokens, {"a = uniform(0, 1); b = 1 - a", "b = uniform(0, 1); a = 1 - b"}},
    {"a queue", queue, {"", ""}},
    {"a machine", machine, {"uniform(0, 2)", "2 - uniform(0, 2)"}},
    {"one entry a run", ending, {"uniform(0, 2)", "2 * uniform(0, 1)"}},
    {"an open net", served, {"uniform(0, 2)", "2 * uniform(0, 1)"}},
};

static const Pair unequal_pairs[] = {
    {"an attribute", tokens, {"a = 1", "a = 100"}, "mean of `a`"},
    {"even gaps", gaps, {"exponential(1)", "1"}, "gap between entries"},
    {"a tenth more", values, {"exponential(2)", "exponential(2.2)"}, "mean"},
    {"another shape", values, {"exponential(2)", "uniform(0, 4)"}, "chance that the value"},
    {"a far offset", values, {"normal(1000, 1)", "normal(1000, 2)"}, "chance that the value"},
    {"a bent coin", values, {"if bernoulli(0.5) then 1 else 0", "if bernoulli(0.56) then 1 else 0"}, "mean"},
    {"a rare zero", values, {"if bernoulli(0.001) then 0 else 1", "if bernoulli(0.002) then 0 else 1"}, "chance"},
    {"a hole", values, {"discrete(1, 2, 1)", "2 * discrete(1, 1)"}, "chance that the value"},
    {"a tail", values, {"exponential(1)", "min(exponential(1), 5)"}, "chance that the value"},
    {"outliers", values, {"uniform(9, 11)", "if bernoulli(0.0005) then 20 else uniform(9, 11)"}, "chance"},
    {"no end", values, {"uniform(0, 1)", "if bernoulli(0.001) then inf else uniform(0, 1)"}, "chance"},
    {"turns", code, {"r = 1 - r; observe x = r", "observe x = discrete(1, 1)"}, "at lag 1"},
    {"memory", code, {"r = 0.3 * r + normal(0, 0.954); observe x = r", "observe x = normal(0, 1)"}, "at lag 1"},
    {"attributes apart", tokens, {"a = uniform(0, 1); b = a", "a = uniform(0, 1); b = uniform(0, 1)"}, "`b` with `a`"},
    {"an order of service", queue, {"", "lifo"}, "the value"},
    {"a slow repair", machine, {"uniform(0, 2)", "uniform(0, 3)"}, "chance"},
    {"a late end", ending, {"uniform(0, 2)", "uniform(0, 2.4)"}, "length of a run"},
};

static const Net *net_of(const Pair *pair, int side) {
    g_autoptr(GString) source = g_string_new(pair->source);
    g_string_replace(source, "@", pair->texts[side], 0);
    g_string_replace(source, "$", side ? "second" : "first", 0);
    return parse(text("%s", source->str));
}

/* One state is too few for any chain. */
static const LanVerdict *sampled(const Pair *pair, LanVerifyOptions options) {
    options.preserve = LAN_DISTRIBUTION;
    options.max_states = 1;
    options.engine.engine = LAN_ENGINE_INTERPRET;
    return verdict_with(net_of(pair, 0), net_of(pair, 1), options);
}

/* A single seed is judged in haste if the laws are equal, which only leaves more figures near the tolerance. */
static void judge_pairs(const Pair *pairs, size_t count, LanVerdictKind expected) {
    unsigned seeds = sample_count(1), all_wrong = 0;
    for (const Pair *pair = pairs; pair < pairs + count; pair++) {
        unsigned verdicts[3] = {};
        double seconds = 0;
        for (uint64_t seed = first_sample(); seed < first_sample() + seeds; seed++) {
            const LanVerdict *verdict =
                sampled(pair, (LanVerifyOptions){.seed = seed, .hasty = seeds == 1 && !pair->witness});
            verdicts[verdict->verdict]++;
            seconds += verdict->seconds;

            g_autofree char *words = lan_verdict_text(verdict, "a", "b");
            if (verdict->verdict != expected) print_message("%s: %s", pair->name, words);
            else if (pair->witness && seeds == 1) assert_contains(words, pair->witness);
        }

        all_wrong += seeds - verdicts[expected];
        if (seeds > 1)
            print_message("%s: %u equivalent, %u different, %u inconclusive; %.2f s each\n", pair->name, verdicts[0],
                          verdicts[1], verdicts[2], seconds / seeds);
    }
    assert_true(all_wrong <= seeds * count / 50);
}

TEST(equal_laws_are_equivalent) {
    skip_if_brief();
    judge_pairs(equal_pairs, G_N_ELEMENTS(equal_pairs), LAN_EQUIVALENT);
}

TEST(unequal_laws_are_different) {
    skip_if_brief();
    judge_pairs(unequal_pairs, G_N_ELEMENTS(unequal_pairs), LAN_DIFFERENT);
}

/* As `run --preserve distribution` checks its net. */
TEST(a_few_short_runs_never_refuse_equal_laws) {
    for (uint64_t seed = first_sample(); seed < first_sample() + sample_count(12); seed++) {
        for (size_t i = 0; i < G_N_ELEMENTS(equal_pairs); i++) {
            LanVerifyOptions options = {.seed = seed, .seeds = 16, .has_until = true, .until = 1 << seed % 4 * 3};
            const LanVerdict *verdict = sampled(&equal_pairs[i], options);
            if (verdict->verdict == LAN_DIFFERENT)
                FAIL("%s, seed %" G_GUINT64_FORMAT ": %s", equal_pairs[i].name, seed,
                     lan_verdict_text(verdict, "a", "b"));
        }
    }
}

static void check_optimized(const char *source, uint64_t seed) {
    g_autoptr(LanError) error = nullptr;
    const Net *net = parse(source);
    g_autoptr(LanOptimized) result = lan_optimize(
        net, &(LanOptimizeOptions){LAN_DISTRIBUTION, .goal = seed % 3 ? LAN_FOR_SPEED : LAN_FOR_SIZE}, &error);
    assert_no_error(error);

    LanVerifyOptions options = {.preserve = LAN_DISTRIBUTION,
                                .seed = seed,
                                .seeds = 16,
                                .has_until = true,
                                .until = 100,
                                .max_states = seed / 2 % 2 ? 500 : 1};
    g_autoptr(LanVerdict) verdict = lan_verify(net, result->net, &options, &error);
    assert_true(verdict || error->in_run);
    if (verdict && verdict->verdict == LAN_DIFFERENT)
        FAIL("seed %" G_GUINT64_FORMAT ": %s\n%s\n%s", seed, lan_verdict_text(verdict, "a", "b"), source,
             written(result->net));
}

TEST(optimized_nets_are_never_refused) {
    for (uint64_t seed = first_sample(); seed < first_sample() + sample_count(24); seed++) {
        check_optimized(generate_stochastic_net(test_arena(), seed), seed);
        check_optimized(generate_net(test_arena(), seed).source, seed);
    }
}

static const char *words_for(const char *first, const char *second) {
    const LanVerdict *verdict = sampled(&(Pair){.source = values, {first, second}}, (LanVerifyOptions){.effort = 0.05});
    return arena_own(test_arena(), lan_verdict_text(verdict, "a", "b"), g_free);
}

TEST(a_verdict_says_how_sure_it_is) {
    assert_contains(words_for("100", "101"), "equivalent within the tolerance");
    assert_contains(words_for("100", "110"), "a  mean: 100\n  b  mean: 110\n");

    const char *rare = "if bernoulli(0.002) then 1 else 0", *words = words_for(rare, rare);
    assert_contains(words, "equivalent as far as sampling shows");
    assert_contains(words, "too rare or too noisy");
}

RUN_TESTS(T(equal_laws_are_equivalent), T(unequal_laws_are_different), T(a_few_short_runs_never_refuse_equal_laws),
          T(optimized_nets_are_never_refused), T(a_verdict_says_how_sure_it_is))
