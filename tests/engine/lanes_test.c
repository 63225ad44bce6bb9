/* Vector lanes, held against the ordinary engine, against exact figures, and against themselves at other widths. */
#include "engine/experiment/abreast.h"
#include "engine/experiment/admission.h"
#include "engine/experiment/packing.h"
#include "tests/support/count_generator.h"
#include "tests/support/solving.h"

static const char repair[] = "queue up initial 5\nqueue down\nqueue checked\nqueue scrapped\n"
                             "transition wear { from up; to down; rate 0.1 * count(up) }\n"
                             "activity mend { from down; to checked; servers 2; delay erlang(3, 1.5) }\n"
                             "transition pass { from checked; to up; weight 9 among test; do { observe passed = 1 } }\n"
                             "transition scrap { from checked; to scrapped; weight 1 among test }\n"
                             "transition buy { from scrapped; to up; after exponential(4) }\n"
                             "watch working = count(up)\n";

static LanRunOptions in_lanes(double until, uint32_t replications) {
    return (LanRunOptions){
        .engine.engine = LAN_ENGINE_INTERPRET, .until = until, .replications = replications, .lanes = true};
}

/* Many generated nets would be faster without lanes. One in three has wide numbers from the start. */
static const LanResults *results_at_any_cost(const char *source, LanRunOptions options, uint64_t seed) {
    const Net *net = parse(source);
    LanError *error = nullptr;
    LanResults *results = nullptr;
    run_all(&net, 1, &options, (Admission){INFINITY, seed / 3 % 3 ? NUMBERS_NARROW : NUMBERS_WIDE}, &results, &error);
    assert_no_error(error);

    arena_own(test_arena(), results, (GDestroyNotify)lan_results_free);
    if (!results->lanes) FAIL("%s:\n%s", results->why_no_lanes, source);
    return results;
}

/* With few enough digits that the order of a sum does not show. */
static const char *figures_of(const LanResults *results) {
    const char *figures = text("%" G_GINT64_FORMAT " firings to %g, stopped %d, dead %g with %zu", results->firings,
                               results->end, results->stopped, results->dead_since, results->stuck_count);
    for (size_t i = 0; i < results->channel_count; i++) {
        const LanChannelResult *channel = &results->channels[i];
        figures = text("%s; %s %" G_GINT64_FORMAT " %a %g %g", figures, channel->name, channel->count,
                       (double)(float)channel->mean, channel->min + 0.0, channel->max + 0.0);
    }
    return figures;
}

TEST(a_net_that_draws_nothing_gives_what_the_ordinary_engine_does) {
    unsigned samples = sample_count(100);
    for (uint64_t seed = first_sample(); seed < first_sample() + samples; seed++) {
        const char *source = generate_count_net(test_arena(), seed, false);
        LanRunOptions options = in_lanes(20, 8);
        options.warmup = (double)(seed % 3);
        options.jobs = 1;
        const LanResults *abreast = results_at_any_cost(source, options, seed);
        options.lanes = false;
        const char *found = figures_of(abreast), *expected = figures_of(results_with(parse(source), options));
        if (!g_str_equal(found, expected)) FAIL("seed %u:\n%s%s\n%s", (unsigned)seed, source, found, expected);
    }
}

typedef struct {
    unsigned figures, apart;
} Agreement;

static void compare_figures(Agreement *agreement, double gap, double first_width, double second_width,
                            const char *source) {
    double width = hypot(first_width, second_width);
    if (!(first_width > 1e-6 && second_width > 1e-6)) return;
    if (fabs(gap) > 3 * width) FAIL("the figures differ by %g +- %g:\n%s", gap, width, source);

    agreement->figures++;
    agreement->apart += fabs(gap) > width;
}

TEST(a_net_that_draws_agrees_with_the_ordinary_engine_as_often_as_intervals_promise) {
    Agreement agreement = {};
    unsigned samples = sample_count(20);
    for (uint64_t seed = first_sample(); seed < first_sample() + samples; seed++) {
        const char *source = generate_count_net(test_arena(), seed, true);
        LanRunOptions options = in_lanes(30, 128);
        options.seed = seed;
        const LanResults *abreast = results_at_any_cost(source, options, seed);
        options.lanes = false;
        options.seed = ~seed; /* or the two would share the values of named streams */
        const LanResults *alone = results_with(parse(source), options);

        for (size_t i = 0; i < alone->channel_count; i++) {
            const LanChannelResult *a = &abreast->channels[i], *b = &alone->channels[i];
            compare_figures(&agreement, a->mean - b->mean, a->half_width, b->half_width, source);
            compare_figures(&agreement, a->rate - b->rate, a->rate_half_width, b->rate_half_width, source);
        }
    }

    printf("%u of %u figures lie apart\n", agreement.apart, agreement.figures);
    assert_true(agreement.figures > 2 * samples);
    assert_true(agreement.apart < (0.05 + 3 * sqrt(0.05 / samples)) * agreement.figures);
}

TEST(a_long_run_meets_the_exact_figures) {
    skip_if_brief();

    const LanSolution *exact = solved(repair);
    LanRunOptions options = in_lanes(1e5, 32);
    options.warmup = 100;
    const LanResults *results = results_with(parse(repair), options);
    assert_true(results->lanes > 0);
    assert_mean(results, "working", solved_channel(exact, "working")->mean.value, 0.002);

    const LanChannelResult *passed = channel_result(results, "passed");
    assert_true(fabs(passed->rate - solved_channel(exact, "passed")->rate.value) < 2 * passed->rate_half_width);
}

/* The chance that the wait is shorter than the timer is 1 - e^-t, also far out in the tail and near 0. */
TEST(the_wait_of_a_race_is_exponential) {
    skip_if_brief();

    static const double limits[] = {0.01, 0.7, 6};
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        const char *source = text("place a initial 1\nplace b\ntransition back { from b; to a }\n"
                                  "transition late { from a; to b; after %g; do { observe was_late = 1 } }\n"
                                  "transition early { from a; to b; rate 1; do { observe was_late = 0 } }\n",
                                  limits[i]);
        assert_mean(results_with(parse(source), in_lanes(3e4 * fmin(limits[i], 1), 32)), "was_late", exp(-limits[i]),
                    0.1);
    }
}

typedef struct {
    Lanes *lanes;
    GByteArray *packed[40];
    size_t first, failures;
} Outcomes;

static bool carry_on([[maybe_unused]] void *context, [[maybe_unused]] double ticks) { return true; }

static bool never_in_vain([[maybe_unused]] void *context) { return false; }

static Replication *start_one(void *context, size_t index) {
    const Outcomes *outcomes = context;
    return replication_start((ReplicationSetup){lanes_simulator(outcomes->lanes),
                                                {.seed = 7, .replication = outcomes->first + index},
                                                .until = INT64_C(200000000000),
                                                .batches = QUARTERS,
                                                .progress = carry_on});
}

static void keep_one(void *context, size_t index, Replication *replication) {
    Outcomes *outcomes = context;
    GByteArray *packed = arena_own(test_arena(), g_byte_array_new(), (GDestroyNotify)g_byte_array_unref);
    EACH (channel, replication->net->channels) {
        Totals totals = replication_totals(replication, channel);
        g_byte_array_append(packed, (const uint8_t *)&totals, sizeof totals);
    }
    outcomes->packed[outcomes->first + index] = packed;
    outcomes->failures += replication->last == RUN_FAILED;
    replication_free(replication);
}

static Outcomes outcomes_of(const Net *net, LanEngine engine, Vectors vectors, LaneNumbers numbers, size_t together) {
    const char *obstacle;
    Outcomes outcomes = {
        lanes_new(net, &(LanEngineOptions){.engine = engine}, vectors, numbers, test_arena(), &obstacle)};
    for (; outcomes.first < G_N_ELEMENTS(outcomes.packed); outcomes.first += together)
        run_abreast(outcomes.lanes, (Roster){together, start_one, keep_one, never_in_vain, &outcomes});
    assert_int_equal(lanes_engine(outcomes.lanes), engine);
    return outcomes;
}

static void assert_same_bits(Outcomes found, Outcomes expected) {
    assert_int_equal(found.failures, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(found.packed); i++)
        assert_memory_equal(found.packed[i]->data, expected.packed[i]->data, expected.packed[i]->len);
}

/* A width that the processor lacks is made of narrower vectors. That is slow to compile, so only one net gets it. */
TEST(a_replication_has_the_same_bits_at_every_width_and_in_any_company) {
    static const size_t companies[] = {1, 20, 8};
    for (uint64_t seed = 0; seed < (is_brief() ? 1 : 4); seed++) {
        const Net *net = parse(seed ? generate_count_net(test_arena(), seed, true) : repair);
        LaneNumbers numbers = seed == 3 ? NUMBERS_WIDE : NUMBERS_NARROW;
        Outcomes expected = outcomes_of(net, LAN_ENGINE_INTERPRET, VECTORS_PORTABLE, numbers, 40);
        for (Vectors vectors = VECTORS_PORTABLE; vectors <= VECTORS_AVX512; vectors++) {
            assert_same_bits(outcomes_of(net, LAN_ENGINE_INTERPRET, vectors, numbers, 20), expected);
            if (seed && vectors > widest_vectors()) continue;

            assert_same_bits(outcomes_of(net, LAN_ENGINE_NATIVE, vectors, numbers, companies[vectors]), expected);
        }
        if (!seed) assert_memory_not_equal(expected.packed[0]->data, expected.packed[1]->data, expected.packed[0]->len);
    }
}

TEST(ints_that_outgrow_32_bits_stay_exact) {
    static const char *const cases[] = {
        "transition a { to 64 q; after 0.001 }\nwatch w = 100 * count(q)",
        "transition a { to 3000000 q; after 0.1 }\nwatch w = count(q)",
        "transition a { to (count(q) + 1) q; after 4 }\nwatch w = div(count(q), 7)",
        "register n = 1\ntransition a { to q; after 5; do { n = -3 * n + 1 } }\nwatch w = n",
        "register n = 3000000000\ntransition a { to q; after 5; do { n -= 1 } }\nwatch w = n - count(q)",
        "transition a { to 50000 q; after 1 }\nwatch w = count(q) * count(q) + 1000 * count(q)",
    };
    for (size_t i = is_brief(); i < G_N_ELEMENTS(cases); i++) {
        const Net *net = parse(text("queue q\n%s\n", cases[i]));
        LanRunOptions options = in_lanes(140, 8);
        const LanResults *abreast = results_with(net, options);
        assert_true(abreast->lanes > 0);

        options.lanes = false;
        assert_string_equal(figures_of(abreast), figures_of(results_with(net, options)));
    }
}

/* Unless that is clear beforehand, a narrow step is at fault, and the run begins again with a wide one. */
TEST(no_small_chance_is_drawn_in_single_precision) {
    static const struct {
        const char *rare_rate, *common_rate;
        bool is_fault;
    } cases[] = {
        {"0.1", "1", false}, {"1e-9", "1", false}, {"1e-9 * x", "1", false}, {"1e-5", "1e-5 * count(q)", true}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const Net *net =
            parse(text("queue q initial 100000\nregister x = 1.0\ntransition rare { rate %s; do { x = 2 } }\n"
                       "transition common { from q; rate %s }\nwatch w = x\n",
                       cases[i].rare_rate, cases[i].common_rate));
        Outcomes outcomes = outcomes_of(net, LAN_ENGINE_INTERPRET, VECTORS_PORTABLE, NUMBERS_NARROW, 40);
        assert_int_equal(outcomes.failures > 0, cases[i].is_fault);
        assert_true(results_with(net, in_lanes(200, 8))->lanes > 0);
    }
}

TEST(a_rare_racer_wins_as_often_as_it_should) {
    skip_if_brief();

    static const double rates[] = {1e-3, 1e-4}; /* in singles, and in doubles */
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++) {
        const char *source = text("transition common { rate 1; do { observe is_rare = 0 } }\n"
                                  "transition rare { rate %g; do { observe is_rare = 1 } }\n",
                                  rates[i]);
        assert_mean(results_with(parse(source), in_lanes(1e5, 32)), "is_rare", rates[i] / (1 + rates[i]), 0.2);
    }
}

TEST(the_figures_depend_on_the_seed_and_not_on_the_threads) {
    LanRunOptions options = in_lanes(500, 50);
    options.jobs = 1;
    const LanChannelResult *alone = channel_result(results_with(parse(repair), options), "working");
    options.jobs = 3;
    const LanChannelResult *shared = channel_result(results_with(parse(repair), options), "working");
    assert_true(alone->mean == shared->mean && alone->half_width == shared->half_width);

    options.seed = 1;
    assert_true(alone->mean != channel_result(results_with(parse(repair), options), "working")->mean);
}

TEST(a_precision_is_reached_by_longer_replications_or_by_more) {
    skip_if_brief();

    double exact = solved_channel(solved(repair), "working")->mean.value;
    LanRunOptions options = in_lanes(LAN_UNTIL_STOP, 0);
    options.precision = 0.003;
    const LanResults *longer = results_with(parse(repair), options);
    assert_true(longer->lanes && longer->replications == 32 && longer->end > 1000 && !longer->imprecise);
    assert_mean(longer, "working", exact, 0.003);

    options.until = 300;
    options.replications = 2;
    const LanResults *more = results_with(parse(repair), options);
    assert_true(more->lanes && more->replications > 32 && more->end == 300 && !more->imprecise);
}

TEST(runs_that_stop_make_way_for_others_and_may_take_very_long) {
    const char *source = "queue left initial 3\ntransition go { from left; rate 1e-7 * count(left) }\n"
                         "watch still = count(left)\nstop when count(left) == 0\n";
    const LanResults *results = results_with(parse(source), in_lanes(LAN_UNTIL_STOP, 4000));
    assert_true(results->lanes && results->stopped && results->firings == 12000);
    assert_mean(results, "still", 3 / (1 + 1 / 2.0 + 1 / 3.0), 0.02);
}

static void assert_runs_alone(const char *source, LanRunOptions options, const char *reason) {
    const LanResults *results = results_with(parse(source), options);
    assert_int_equal(results->lanes, 0);
    assert_contains(results->why_no_lanes, reason);

    options.lanes = false;
    assert_string_equal(figures_of(results), figures_of(results_with(parse(source), options)));
}

TEST(what_does_not_suit_lanes_runs_as_before_and_says_why) {
    static const char *const cases[][2] = {
        {"token { size: int }\ntransition a { to q; rate 1; do { size = 2 } }\n"
         "transition b { from q; rate 2; do { observe o = size } }",
         "queue `q` holds tokens whose attributes matter"},
        {"transition a { to q; rate 1; do { observe o = now } }", "transition `a` needs more than plain arithmetic"},
        {"transition a { to q; rate 1 }\nwatch w = exp(count(q))", "a watch or a `stop` needs more"},
        {"transition a { to q; rate 1; do { observe o = uniform(0, count(q)) } }", "transition `a` needs more"},
        {"transition a { to q; rate 1 }\nactivity b { from q; delay 2 }", "a timer for each of more than 16 servers"},
        {"transition a { to q; rate 1 }\nactivity b { from q; servers 1; delay count(q) }", "depends on the state"},
        {"transition a { to q; rate 1; do { observe o = uniform(0, 1) @ \"s\"[2] } }", "a copy of a stream"},
        {"input i\ntransition a { from i; to q }", "gets tokens from outside"},
        {"for i in 1..300 { transition a[i] { to q; rate 1 } }", "so many parts"},
        {"for i in 1..60 { queue p[i]; transition a[i] { to p[i]; after i } }", "so many parts"},
        {"for i in 1..70 { queue p[i]; transition a[i] { to q, p[i]; rate 1; when count(p[i]) < 9 } }",
         "a multiple of 32 replications"},
        {"register n = 1\ntransition a { to q; after 1; when count(q) < 35; do { n = n * 3; observe o = n % 10 } }",
         "a number too large"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_runs_alone(text("queue q\n%s\n", cases[i][0]), in_lanes(50, 8), cases[i][1]);

    LanRunOptions options = in_lanes(50, 7);
    assert_runs_alone(repair, options, "8 replications or more");
    options.replications = 8;
    options.distributions = true;
    assert_runs_alone(repair, options, "no quantiles");
}

TEST(a_short_first_delay_is_no_reason_to_leave_the_lanes) {
    const char *source = "queue q\ntransition a { to q; after exponential(2e-5 * (1 + count(q) % 2)) }\n";
    assert_true(results_with(parse(source), in_lanes(1e-3, 256))->lanes > 0);
}

TEST(an_error_is_reported_as_ever) {
    static const char *const cases[][2] = {
        {"transition a { to q; rate 1; do { observe o = 1 / (5 - count(q)) } }", "division by zero"},
        {"transition a { to q; rate 4.5 - count(q) }", "the rate is negative"},
        {"transition a { to q; after 3.5 - count(q) }", "the delay is negative"},
        {"transition a { to q; after normal(0.1, 1) }", "the delay is negative"},
        {"transition a { to (2 - 3 * count(q)) q; rate 1 }", "tokens on this arc is negative"},
        {"transition a { to q; after exponential(1e-8 * (1 + count(q) % 2)) }", "under 1000 ticks"},
        {"transition a { to q; rate 1e8 }", "under 1000 ticks"},
        {"transition a { to q; weight 1.5 - count(q) among g }", "a weight is negative"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(LanError) error = nullptr;
        LanRunOptions options = in_lanes(50, 8);
        assert_null(lan_run(parse(text("queue q\n%s\n", cases[i][0])), &options, &error));
        assert_contains(error->message, cases[i][1]);
    }
}

static bool stop_at_once([[maybe_unused]] void *context, [[maybe_unused]] double share) { return false; }

TEST(an_interruption_leaves_the_figures_so_far) {
    LanRunOptions options = in_lanes(1e9, 8);
    options.progress = stop_at_once;
    const LanResults *results = results_with(parse(repair), options);
    assert_true(results->interrupted && results->lanes && results->end > 0 && results->end < 1e6);
    assert_mean(results, "working", solved_channel(solved(repair), "working")->mean.value, 0.1);
}

TEST(the_command_says_what_ran) {
    scratch_file("repair.lan", text("net Repair {\n%s}\n", repair));
    const char *command = "lanfold run repair.lan --until 100 --preserve distribution --verbose";
    assert_contains(shell("%s --replications 16", command).err, "with 16 replications in vectors of");
    assert_contains(shell("%s", command).err, "no vector lanes: they need 8 replications or more");
    assert_contains(shell("lanfold run repair.lan --until 100 --preserve traces").err, "a run needs the net's timing");
}

TEST(a_line_is_folded_only_where_that_gains_more_than_lanes) {
    scratch_file("line.lan",
                 "net Line(n = 2) {\nfor i in 0..n { queue q[i] }\ntransition come { to q[0]; rate 0.7 }\n"
                 "for i in 1..n { activity serve[i] { from q[i - 1]; to q[i]; servers 1; delay exponential(1) } }\n"
                 "transition go { from q[n]; do { observe gone = 1 } }\n}\n");
    const char *command = "lanfold run line.lan --until 10 --replications 32 --preserve distribution --verbose";
    assert_contains(shell("%s --set n=3", command).err, "in vectors of");
    assert_contains(shell("%s --set n=50", command).err, "no vector lanes");
}

RUN_TESTS(T(a_net_that_draws_nothing_gives_what_the_ordinary_engine_does),
          T(a_net_that_draws_agrees_with_the_ordinary_engine_as_often_as_intervals_promise),
          T(a_long_run_meets_the_exact_figures), T(the_wait_of_a_race_is_exponential),
          T(a_replication_has_the_same_bits_at_every_width_and_in_any_company), T(ints_that_outgrow_32_bits_stay_exact),
          T(no_small_chance_is_drawn_in_single_precision), T(a_rare_racer_wins_as_often_as_it_should),
          T(the_figures_depend_on_the_seed_and_not_on_the_threads),
          T(a_precision_is_reached_by_longer_replications_or_by_more),
          T(runs_that_stop_make_way_for_others_and_may_take_very_long),
          T(what_does_not_suit_lanes_runs_as_before_and_says_why),
          T(a_short_first_delay_is_no_reason_to_leave_the_lanes), T(an_error_is_reported_as_ever),
          T(an_interruption_leaves_the_figures_so_far), T(the_command_says_what_ran),
          T(a_line_is_folded_only_where_that_gains_more_than_lanes))
