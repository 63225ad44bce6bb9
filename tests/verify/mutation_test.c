/* How `verify` judges seeded changes of generated nets and examples. LANFOLD_SAMPLES is the number of each kind, and
 * LANFOLD_EFFORT scales the searches; the test suite uses a small one. */
#include "tests/support/generator.h"
#include "tests/support/mutants.h"

enum { LONG_SEARCH = 20, DEEP = 100000000, SHALLOW = 3 };

static double effort(void) {
    return g_getenv("LANFOLD_EFFORT") ? g_ascii_strtod(g_getenv("LANFOLD_EFFORT"), nullptr) : 0.001;
}

static const LanVerdict *judged(const Net *first, const Net *second, LanVerifyOptions options) {
    options.engine.max_firings = 20000;
    g_autoptr(LanError) error = nullptr;
    LanVerdict *verdict = lan_verify(first, second, &options, &error);
    if (!verdict) FAIL("%s\n%s\n%s", error->message, written(first), written(second));
    return arena_own(test_arena(), verdict, (GDestroyNotify)lan_verdict_free);
}

static bool search_tells(const Net *original, const Net *mutant) {
    LanVerifyOptions options = {.seed = 1000000, .effort = LONG_SEARCH * effort(), .sampled = true};
    return judged(original, mutant, options)->verdict == LAN_DIFFERENT;
}

static const Net *original_for(uint64_t seed) {
    static const char *const examples[] = {
        "mm1", "centre", "line", "call_centre", "subnet", "philosophers", "styles/scanning", "styles/aggregates"};
    if (seed % 4 == 3) return read_net(text("examples/%s.lan", examples[seed / 4 % G_N_ELEMENTS(examples)]), "");
    return parse((seed % 8 < 4 ? generate_plain_net : generate_net)(test_arena(), seed).source);
}

typedef struct {
    unsigned verdicts[LAN_INCONCLUSIVE + 1], proved, missed;
} Tally;

/* `twin` is the mutant, or one that differs in the same way but sooner. */
static void judge_mutant(Tally *tally, uint64_t seed, const Net *original, const Net *mutant, const Net *twin) {
    if (!mutant || !twin) return;

    const LanVerdict *verdict = judged(original, mutant, (LanVerifyOptions){.seed = 1, .effort = effort()});
    tally->verdicts[verdict->verdict]++;
    tally->proved += verdict->proved;
    bool is_by_runs = !g_strcmp0(verdict->proof, "recurrence");
    if (verdict->verdict != LAN_EQUIVALENT || !search_tells(original, is_by_runs ? mutant : twin)) return;

    if (verdict->proved)
        FAIL("seed %" G_GUINT64_FORMAT ": a run refutes the proof of\n%s\n%s", seed, written(original),
             written(mutant));
    printf("missed the mutant of seed %" G_GUINT64_FORMAT ":\n%s\nof\n%s\n", seed, written(mutant), written(original));
    tally->missed++;
}

static void assert_few_missed(Tally tally, unsigned count) {
    unsigned told = tally.verdicts[LAN_DIFFERENT] + tally.verdicts[LAN_INCONCLUSIVE];
    printf("%u different, %u inconclusive, %u equivalent; of those %u proved, and %u missed\n",
           tally.verdicts[LAN_DIFFERENT], tally.verdicts[LAN_INCONCLUSIVE], tally.verdicts[LAN_EQUIVALENT],
           tally.proved, tally.missed);
    assert_true(told > count / 4 && tally.missed * 200 <= told);
}

TEST(mutants_are_not_called_equivalent) {
    Tally tally = {};
    unsigned count = sample_count(50);
    for (uint64_t seed = first_sample(); seed < first_sample() + count; seed++) {
        const Net *original = original_for(seed), *mutant = mutant_of(original, seed);
        judge_mutant(&tally, seed, original, mutant, mutant);
    }
    assert_few_missed(tally, count);
}

TEST(nor_are_those_that_no_run_can_reach) {
    Tally tally = {};
    unsigned count = sample_count(16);
    for (uint64_t seed = first_sample(); seed < first_sample() + count; seed++) {
        const Net *original = original_for(seed);
        judge_mutant(&tally, seed, original, deep_mutant_of(original, seed, DEEP),
                     deep_mutant_of(original, seed, SHALLOW));
    }
    assert_few_missed(tally, count);
}

static int compare_seconds(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

TEST(harmless_rewrites_are_proved) {
    g_autoptr(GArray) seconds = g_array_new(false, false, sizeof(double));
    unsigned proved = 0;
    for (uint64_t seed = first_sample(); seed < first_sample() + sample_count(60); seed++) {
        const Net *original = parse(written(original_for(seed))), *rewrite = harmless_rewrite_of(original, seed);
        const LanVerdict *verdict =
            rewrite ? judged(original, rewrite, (LanVerifyOptions){.seed = 1, .effort = effort()}) : nullptr;
        if (!verdict || (!verdict->compared && verdict->verdict == LAN_INCONCLUSIVE)) continue;

        g_autofree char *words = lan_verdict_text(verdict, "original", "rewrite");
        if (verdict->verdict == LAN_DIFFERENT)
            FAIL("seed %" G_GUINT64_FORMAT ": %s\n%s\n%s", seed, words, written(original), written(rewrite));
        if (!verdict->proved) printf("seed %" G_GUINT64_FORMAT ": %s", seed, words);
        proved += verdict->proved;
        g_array_append_val(seconds, verdict->seconds);
    }

    assert_true(seconds->len && proved * 100 >= seconds->len * 95);
    g_array_sort(seconds, compare_seconds);
    printf("%u of %u proved, in a median of %.2f s\n", proved, seconds->len,
           g_array_index(seconds, double, seconds->len / 2));
}

/* The optimizer's property tests go by runs, so this holds the prover against those. */
TEST(optimized_twins_are_not_told_apart) {
    unsigned proved = 0, count = sample_count(16);
    for (uint64_t seed = first_sample(); seed < first_sample() + count; seed++) {
        const Net *original = original_for(seed);
        const LanVerdict *verdict =
            judged(original, optimized(original)->net, (LanVerifyOptions){.seed = seed, .effort = MIN(effort(), 0.01)});
        if (verdict->verdict == LAN_DIFFERENT)
            FAIL("seed %" G_GUINT64_FORMAT ": the twin differs\n%s", seed, written(original));
        if (verdict->verdict == LAN_INCONCLUSIVE && verdict->compared)
            printf("seed %" G_GUINT64_FORMAT ": %s\n", seed, verdict->reason);
        proved += verdict->proved;
    }
    printf("%u of %u proved\n", proved, count);
    assert_true(proved || is_brief());
}

RUN_TESTS(T(mutants_are_not_called_equivalent), T(nor_are_those_that_no_run_can_reach), T(harmless_rewrites_are_proved),
          T(optimized_twins_are_not_told_apart))
