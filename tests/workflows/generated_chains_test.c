/* `solve` against long runs, on generated nets. LANFOLD_SAMPLES=1000 makes the long test. */
#include "tests/support/markov_generator.h"
#include "tests/support/solving.h"

#include <math.h>

typedef struct {
    unsigned nets, intervals, covered, ages;
} Tally;

/* Intervals of 95% miss by five half-widths far less than once in a million. */
static void compare(Tally *tally, const char *what, LanFigure exact, double found, double half_width) {
    if (isnan(exact.value) || !(half_width > 0)) return;

    double miss = fabs(found - exact.value) - exact.error;
    if (miss > 5 * half_width) FAIL("%s: a run gives %g +- %g for %g", what, found, half_width, exact.value);
    tally->intervals++;
    tally->covered += miss <= half_width;
}

static void compare_channel(Tally *tally, const char *name, const LanSolvedChannel *exact,
                            const LanChannelResult *run) {
    g_autofree char *what = g_strdup_printf("%s\n%s", name, exact->name);
    compare(tally, what, exact->mean, run->mean, run->half_width);
    compare(tally, what, exact->rate, run->rate, run->rate_half_width);

    bool is_unforeseen = exact->rate.value == 0 && run->count > 1;
    if (is_unforeseen || run->min < exact->min || run->max > exact->max) FAIL("%s: a run has what cannot happen", what);
    tally->ages += g_str_equal(exact->name, "stay") && !isnan(exact->mean.value);
}

/* A net whose fate differs from run to run has no intervals to compare. */
static bool is_settled(const LanSolution *solution, const Net *net) {
    const LanSolvedChannel *late = solution_with(net, (LanSolveOptions){.has_time = true, .at = 200})->channels;
    bool is_so = !solution->can_end && solved_channel(solution, "stay")->rate.value > 0.01;
    for (size_t i = 0; i < solution->channel_count; i++)
        is_so &= fabs(late[i].rate.value - solution->channels[i].rate.value) < 1e-5;
    return is_so;
}

static void check_net(Tally *tally, const char *source, uint64_t seed) {
    g_autoptr(LanError) error = nullptr;
    g_autoptr(LanNet) net = lan_net_parse(source, strlen(source), "generated", nullptr, &error);
    g_autofree char *name = g_strdup_printf("seed %" G_GUINT64_FORMAT ":\n%s", seed, source);
    if (!net) FAIL("%s%s", name, error->message);

    LanSolution *solution = lan_solve(net, &(LanSolveOptions){.max_states = 5000}, &error);
    arena_own(test_arena(), solution, (GDestroyNotify)lan_solution_free);
    if (error && !strstr(error->message, "without end")) FAIL("%s%s", name, error->message);
    if (error || solution->status == LAN_OVER_BUDGET) return;
    if (solution->status != LAN_SOLVED) FAIL("%sis not solved to the precision", name);
    if (!is_settled(solution, net)) return;

    LanRunOptions options = {
        .engine.engine = LAN_ENGINE_INTERPRET, .until = 1e4, .warmup = 200, .replications = 6, .seed = seed, .jobs = 1};
    LanResults *results = lan_run(net, &options, &error);
    if (!results) FAIL("%s%s", name, error->message);

    for (size_t i = 0; i < solution->channel_count; i++)
        compare_channel(tally, name, &solution->channels[i], &results->channels[i]);
    lan_results_free(results);
    tally->nets++;
}

TEST(runs_agree_as_often_as_their_intervals_promise) {
    Tally tally = {};
    for (uint64_t seed = first_sample(); tally.nets < sample_count(120); seed++) {
        Arena *arena = arena_new();
        check_net(&tally, generate_markov_net(arena, seed), seed);
        arena_release(arena);
    }

    double share = (double)tally.covered / tally.intervals;
    printf("%u intervals of %u nets cover %.1f%%, with %u mean ages\n", tally.intervals, tally.nets, 100 * share,
           tally.ages);
    assert_true(share > 0.95 - 3 * sqrt(0.05 / tally.nets) && share < 0.995);
    assert_true(tally.ages > tally.nets / 3);
}

RUN_TESTS(T(runs_agree_as_often_as_their_intervals_promise))
