/* Statistics and experiments. */
#include "engine/simulator.h"
#include "tests/support/coverage.h"
#include "tests/support/support.h"

#include <sys/wait.h>
#include <unistd.h>

static const Net *mm1(const char *settings) { return read_net("examples/mm1.lan", settings); }

TEST(statistics_are_exact_on_a_worked_case) {
    const Net *net = parse(
        "register n = 0; output out; transition t { to out; after 2; do { n += 1; observe x = n * n } }; watch w = n");
    const LanResults *results = results_with(net, (LanRunOptions){.until = 9, .warmup = 3});
    const LanChannelResult *x = channel_result(results, "x"), *w = channel_result(results, "w"),
                           *out = channel_result(results, "out");
    assert_int_equal(results->firings, 4);
    assert_true(x->count == 3 && x->min == 4 && x->max == 16 && x->rate == 0.5 && isnan(x->half_width));
    assert_near(x->mean, 29.0 / 3, 1e-12);
    assert_near(w->mean, (1 + 2 * 2 + 3 * 2 + 4) / 6.0, 1e-12);
    assert_true(w->min == 1 && w->max == 4 && out->count == 3 && isnan(out->mean));
}

/* A small version of tests/bench/coverage.c. */
static void assert_coverage(size_t model, LanRunOptions options, unsigned least_given) {
    enum { SEEDS = 100, MOST_MISSED = 8 };
    options.engine.engine = LAN_ENGINE_INTERPRET;
    IntervalCounts counts = count_intervals(known_model(model), options, SEEDS);
    print_message("%s: %u intervals, of which %u miss\n", known_model(model)->name, counts.given, counts.missed);
    assert_in_range(counts.given, least_given, SEEDS);
    assert_in_range(counts.missed, 0, MOST_MISSED);
}

enum { HALF_LOAD, HIGH_LOAD = 2, HIGHEST_LOAD, HEAVY_TAIL, CLOSED_RING };

TEST(intervals_cover_the_true_mean) {
    skip_if_brief();
    for (size_t model = 0; model <= CLOSED_RING; model++) {
        assert_coverage(model, (LanRunOptions){.until = 1e3}, 0);
        assert_coverage(model, (LanRunOptions){.until = 1e3, .warmup = LAN_WARMUP_AUTO}, 0);
    }
    assert_coverage(HALF_LOAD, (LanRunOptions){.until = 1e4}, 95);
    assert_coverage(HALF_LOAD, (LanRunOptions){.until = 1e3, .warmup = LAN_WARMUP_AUTO, .replications = 5}, 90);
    assert_coverage(HIGHEST_LOAD, (LanRunOptions){.until = 5e3}, 0);
    assert_coverage(HIGH_LOAD, (LanRunOptions){.until = 1e4, .warmup = LAN_WARMUP_AUTO}, 0);
}

TEST(an_automatic_warmup_does_not_look_at_the_measured_run) {
    /* Cut at a time taken from its own course, a run would lose its large values more often than its small ones. */
    unsigned lowered = 0;
    for (uint64_t seed = 1; seed <= 100; seed++) {
        LanRunOptions options = {.engine.engine = LAN_ENGINE_INTERPRET, .until = 4e3, .warmup = 500, .seed = seed};
        const Net *net = keeping(read_net("examples/mm1.lan", "load=0.8"), "sojourn");
        double fixed = results_with(net, options)->channels[0].mean;
        options.warmup = LAN_WARMUP_AUTO;
        lowered += results_with(net, options)->channels[0].mean < fixed;
    }
    assert_in_range(lowered, 35, 65);
}

TEST(quantiles_and_histograms_follow_the_law) {
    const LanResults *results =
        results_with(mm1("load=0.5"), (LanRunOptions){.until = 2e5, .replications = 2, .distributions = true});
    const LanChannelResult *sojourn = channel_result(results, "sojourn");
    assert_near(lan_quantile(sojourn->distribution, 0.5), 2 * log(2), 0.03);
    assert_near(lan_quantile(sojourn->distribution, 0.95), 2 * log(20), 0.15);
    assert_near(lan_quantile(sojourn->distribution, 1), sojourn->max, 0);
    LanBin bins[20];
    int64_t total = 0;
    for (size_t i = lan_histogram(sojourn->distribution, bins, 20); i-- > 0;) total += bins[i].count;
    assert_int_equal(total, sojourn->count);
    assert_near((double)bins[0].count / (double)total, 1 - exp(-bins[0].to / 2), 0.01);
    results = results_with(parse("transition t { after 1; do { observe x = round(now) - 51 } }"),
                           (LanRunOptions){.until = 100, .distributions = true});
    assert_near(lan_quantile(results->channels[0].distribution, 0.25), -26, 0);
}

TEST(a_run_goes_on_until_it_is_precise) {
    for (uint32_t replications = 1; replications <= 2; replications++) {
        const LanResults *results = results_with(
            mm1("load=0.7"),
            (LanRunOptions){.until = 5000, .warmup = 200, .precision = 0.02, .replications = replications});
        assert_mean(results, "sojourn", 1 / 0.3, 0.02);
        assert_true(!results->imprecise && (replications == 1 ? results->end > 5000 : results->replications > 10));
    }
    assert_true(results_with(mm1("load=1.2"), (LanRunOptions){.until = 1000, .precision = 0.01})->imprecise);
}

TEST(only_a_queue_that_keeps_growing_is_called_so) {
    for (uint64_t seed = 1; seed <= 20; seed++) {
        assert_true(
            channel_result(results_with(mm1("load=1.05"), (LanRunOptions){.until = 2e4, .seed = seed}), "length")
                ->growing);
        assert_false(
            channel_result(results_with(mm1("load=0.9"), (LanRunOptions){.until = 2e4, .seed = seed}), "length")
                ->growing);
    }
}

TEST(a_run_that_stops_is_measured_up_to_its_stop) {
    const LanResults *results = results_with(
        parse(
            "register n = 0; transition t { rate 2; do { n += 1; observe x = uniform(0, 1) } }; stop when n == 20000"),
        (LanRunOptions){.until = LAN_UNTIL_STOP});
    assert_true(results->stopped);
    assert_near(results->channels[0].rate, 2, 0.05);
    assert_mean(results, "x", 0.5, 0.02);
}

TEST(memory_does_not_grow_with_the_horizon) {
    Simulator *simulator = simulator_new(read_net("tests/bench/hold.lan", "tokens=2000"), &(LanEngineOptions){},
                                         (LoweringOptions){}, &(LanError *){nullptr});
    Machine *machine = run_start(simulator, (RunSetup){.recording = true});
    size_t used[2];
    for (size_t i = 0; i < 2; i++) {
        while (run_advance(simulator, machine, (i ? 1000 : 10) * INT64_C(1000000000)) == RUN_PAUSED) continue;
        used[i] = DEFAULT_MEMORY - machine->memory_left;
    }
    assert_in_range(used[1], used[0], used[0] + used[0] / 4);
    machine_free(machine);
    simulator_free(simulator);
}

static bool interrupt_soon(void *context, [[maybe_unused]] double share) { return ++*(int *)context < 20; }

TEST(an_interrupted_run_gives_its_results_so_far) {
    const LanResults *results =
        results_with(mm1("load=0.5"), (LanRunOptions){.until = 1e9, .progress = interrupt_soon, .context = &(int){}});
    assert_true(results->interrupted && results->end < 1e7);
    assert_near(channel_result(results, "sojourn")->rate, 0.5, 0.03);
}

TEST(the_api_checks_what_it_is_given) {
    const Net *net = parse("transition t { after 1; do { observe x = now } }; stop when now >= 5");
    assert_near(results_with(net, (LanRunOptions){})->end, 5, 0);
    g_autoptr(LanError) error = nullptr;
    assert_null(lan_run(nullptr, nullptr, &error));

    const LanDistribution *values =
        results_with(net, (LanRunOptions){.until = 3, .distributions = true})->channels[0].distribution;
    assert_true(isnan(lan_quantile(nullptr, 0.5)) && isnan(lan_quantile(values, NAN)));
    assert_true(isnan(lan_quantile(values, -0.1)) && isnan(lan_quantile(values, 95)));
    assert_int_equal(lan_histogram(nullptr, (LanBin[2]){}, 2) + lan_histogram(values, nullptr, 2), 0);
}

TEST(a_forked_child_runs_on_threads_too) {
    const Net *net = mm1("");
    LanRunOptions options = {.engine.engine = LAN_ENGINE_INTERPRET, .until = 100, .replications = 4, .jobs = 2};
    int64_t firings = results_with(net, options)->firings;
    pid_t child = fork();
    if (!child) {
        alarm(20);
        const LanResults *results = lan_run(net, &options, &(LanError *){nullptr});
        _exit(!results || results->firings != firings);
    }

    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

RUN_TESTS(T(the_api_checks_what_it_is_given), T(a_forked_child_runs_on_threads_too),
          T(statistics_are_exact_on_a_worked_case), T(intervals_cover_the_true_mean),
          T(an_automatic_warmup_does_not_look_at_the_measured_run), T(quantiles_and_histograms_follow_the_law),
          T(a_run_goes_on_until_it_is_precise), T(only_a_queue_that_keeps_growing_is_called_so),
          T(a_run_that_stops_is_measured_up_to_its_stop), T(memory_does_not_grow_with_the_horizon),
          T(an_interrupted_run_gives_its_results_so_far))
