/* The parts of the component library that the tests against theory do not cover, and the examples. */
#include "tests/support/support.h"

static const char *with_parts(const char *body) {
    return text("import \"components.lan\"\nnet test { queue a; queue b; queue c\n%s }", body);
}

static const LanResults *simulate(const char *body, double until) {
    return results_with(parse(with_parts(body)), (LanRunOptions){.until = until, .warmup = until / 100, .seed = 1});
}

#define POISSON "part source = Source { out = a }; part sink = Sink { in = b }; "
#define REGULAR "part source = Source(scv = 0) { out = a }; "

TEST(delays_meters_and_batchers_do_as_worked_out) {
    assert_reaction(with_parts(REGULAR "part d = Delay(mean = 2.5) { in = a, out = b }; part sink = Sink { in = b }"),
                    5, "sink.sojourn: 3.5=2.5 4.5=2.5");
    assert_reaction(with_parts(REGULAR "part m = Meter { in = a }"), 2, "m.leg: 1=1 2=2; m.total: 0=0 1=1 2=2");
    assert_reaction(with_parts(REGULAR "part j = Batcher(size = 3) { in = a, out = b }; part s = Splitter { in = b, "
                                       "out = c }; part sink = Sink { in = c }"),
                    5, "sink.sojourn: 3=2 3=2");
}

TEST(a_pool_makes_a_station) {
    const LanResults *results = simulate(
        POISSON "queue d; part p = Pool(units = 3, each = 2) { acquire = a, acquired = c, release = d, released = b }\n"
                "part work = Delay(mean = 0.5, scv = 1) { in = c, out = d }",
        2e5);
    assert_mean(results, "sink.sojourn", 1, 0.03);
    assert_mean(results, "p.busy", 1, 0.02);
}

TEST(routers_share_out_the_tokens) {
    const char *ends = "{ in = a, out[1] = b, out[2] = c }; watch first = count(b); watch second = count(c)";
    assert_reaction(with_parts(text(REGULAR "part r = RoundRobin %s", ends)), 3, "first: 0=0 1=1 3=2; second: 0=0 2=1");
    assert_reaction(
        with_parts(text(REGULAR "transition fill { to c; when count(c) < 2 }; part r = ShortestQueue %s", ends)), 4,
        "first: 0=0 1=1 2=2 3=3; second: 0=2 4=3");
    /* A random share of a Poisson stream is a Poisson stream. */
    assert_mean(
        simulate(
            POISSON
            "part r = RandomRouter(ways = 4) { in = a, out[3] = c }; part s = Station(mean = 2) { in = c, out = b }",
            5e5),
        "sink.sojourn", 4, 0.03);
}

/* Pollaczek and Khinchine, for arrivals at rate 1. */
static double sojourn_with(double mean, double variance) { return mean + (variance + mean * mean) / (2 * (1 - mean)); }

TEST(a_lossy_link_is_a_server_with_geometric_tries) {
    const LanResults *results =
        simulate(POISSON "part l = LossyLink(send = 0.3, loss = 0.2, timeout = 0.5) { in = a, out = b }", 2e5);
    assert_mean(results, "l.lost", 0.2, 0.02);
    assert_mean(results, "sink.sojourn", sojourn_with(0.3 + 0.8 * 0.25, 0.64 * 0.2 / 0.64), 0.03);
}

TEST(a_disk_is_a_server_with_uniform_parts) {
    assert_mean(simulate(POISSON "part d = Disk(seek = 0.3, rotation = 0.2, transfer = 0.1) { in = a, out = b }", 2e5),
                "sink.sojourn", sojourn_with(0.5, 0.4 / 12), 0.02);
}

TEST(short_slices_approach_processor_sharing) {
    assert_near(channel_result(
                    simulate(POISSON "part p = Processor(mean = 0.5, scv = 0, slice = 0.01) { in = a, out = b }", 3e4),
                    "sink.sojourn")
                    ->mean,
                1, 0.05);
    assert_reaction(with_parts("queue jobs initial 2; part p = Processor(mean = 3, scv = 0, slice = 2, switch = 0.5) { "
                               "in = jobs, out = b }; part sink = Sink { in = b }"),
                    20, "sink.sojourn: 6.5=6.5 8=8");
}

TEST(memory_admits_in_order_what_fits) {
    assert_reaction(with_parts("queue jobs initial 3; part m = Memory(pages = 10, least = 4, most = 4) { allocate = "
                               "jobs, allocated = a, free = b }\n"
                               "part d = Delay(mean = 5) { in = a, out = b }"),
                    20, "m.in_use: 0=8 5=4 10=0");
}

TEST(breakdowns_take_their_share) {
    const LanResults *results = simulate("transition fill { to a; when count(a) < 1 }; part m = Machine(up = 8, down = "
                                         "2) { in = a, out = b }; part sink = Sink { in = b }",
                                         3e5);
    assert_mean(results, "m.available", 0.8, 0.01);
    assert_near(channel_result(results, "sink.sojourn")->rate, 0.8, 0.01);
}

/* One token goes round, from `a` through the part to `b`. */
static void assert_stay_is_uniform_from_1_to_5(const char *part) {
    const LanResults *results = simulate(text("queue first initial 1; transition begin { from first; to a }\n"
                                              "part p = %s; part m = Meter { in = b, out = a }",
                                              part),
                                         1e4);
    const LanChannelResult *stay = channel_result(results, "m.leg");
    assert_mean(results, "m.leg", 3, 0.03);
    assert_near(stay->min, 1, 0.02);
    assert_near(stay->max, 5, 0.02);
}

TEST(every_time_may_have_any_distribution) {
    static const char *const parts[] = {
        "Delay(stay = uniform(1, 5))",
        "Station(service = uniform(1, 5))",
        "LossStation(service = uniform(1, 5))",
        "Machine(service = uniform(1, 5), uptime = never)",
        "Processor(service = uniform(1, 5), slice = 1)",
        "SharedProcessor(service = uniform(1, 5))",
        "PreemptiveStation(service = uniform(1, 5))",
        "SkillPool(service = uniform(1, 5))",
        "Disk(seeking = uniform(0, 4), latency = 1, transfer = 0)",
        "Disk(seek = 0, latency = uniform(0, 4), transfer = 1)",
        "LossyLink(send = uniform(1, 5), loss = 0)",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        assert_stay_is_uniform_from_1_to_5(text("%s { in = a, out = b }", parts[i]));
    assert_stay_is_uniform_from_1_to_5("Terminals(users = 0, thinking = uniform(1, 5)) { in = a, out = b }");

    const LanResults *results = simulate("part s = Source(gap = uniform(1, 5)) { out = a }; register last: time = 0\n"
                                         "transition t { from a; do { observe gap = now - last; last = now } }",
                                         1e4);
    assert_mean(results, "gap", 3, 0.03);
    assert_near(channel_result(results, "gap")->max, 5, 0.02);
}

TEST(failures_and_demands_may_be_any_formula) {
    assert_reaction(with_parts("part m = Machine(uptime = 4, downtime = 1)"), 9, "m.available: 0=1 4=0 5=1 9=0");
    assert_mean(simulate("part m = Breakdowns(uptime = uniform(0, 6), down = 1)", 1e5), "m.available", 0.75, 0.01);
    assert_reaction(with_parts("token { size: int }; queue jobs initial [{size = 3}, {size = 4}]\n"
                               "part m = Memory(demand = 2 * size) { allocate = jobs }"),
                    1, "m.in_use: 0=14");
    assert_refused(with_parts("part p = Processor(slice = exponential(1))"), 3, "must be a constant");
}

/* Users' results must not move. The sums are those of the library before its parts took distributions. */
TEST(mean_and_scv_keep_their_streams) {
    static const struct {
        const char *scv, *sum;
    } cases[] = {{"0", "1102707508 1680253"}, {"1", "1240974304 1521560"}, {"0.3", "526787410 1666305"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(
            shell("lanfold run $ROOT/tests/examples/models/by_mean.lan --set scv=%s --until 5000 --events - "
                  "| LC_ALL=C sort -s -t, -k2,2 | cksum",
                  cases[i].scv)
                .out,
            cases[i].sum);

    /* `after exponential(up)` would round otherwise, but too seldom for a sum to show it. */
    assert_lacks(written(parse(with_parts("part m = Machine; part n = Breakdowns"))), "after");
}

TEST(the_optimizer_sees_through_the_parts) {
    static const struct {
        const char *model, *kept;
        double complexity;
    } cases[] = {{"examples/line.lan", "lead_time", 37},
                 {"examples/centre.lan", "response", 504},
                 {"examples/studies/kanban.lan", "lead_time", 208}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const Net *net = keeping(read_net(cases[i].model, ""), cases[i].kept);
        assert_true(complexity_of(optimized(net)->net) <= cases[i].complexity);
    }
}

TEST(nothing_is_found_in_any_part) {
    Execution done =
        shell("for file in $ROOT/examples/library/*.lan; do for net in $(grep -oP '^net \\K\\w+' $file); do "
              "lanfold check $file --net $net 2>&1; done; done | sort -u");
    assert_string_equal(done.out, "nothing found\n");
}

TEST(the_five_styles_are_one_model) {
    static const char *const styles[] = {"scanning", "processes", "transactions", "aggregates"};
    for (size_t i = 0; i < G_N_ELEMENTS(styles); i++) {
        const LanVerdict *verdict = verdict_with(read_net("examples/styles/events.lan", ""),
                                                 read_net(text("examples/styles/%s.lan", styles[i]), ""),
                                                 (LanVerifyOptions){.has_until = true, .until = 1e4});
        assert_true(verdict->verdict == LAN_EQUIVALENT && verdict->compared > 50000);
    }
}

TEST(the_examples_give_what_they_promise) {
    skip_if_brief();
    LanRunOptions options = {.until = 2e4, .seed = 1};
    assert_mean(results_with(read_net("examples/subnet.lan", ""), options), "coprime", 6 / (G_PI * G_PI), 0.02);
    assert_mean(results_with(read_net("examples/line.lan", "load=0.5"), options), "lead_time", 6 * (2 + 2), 0.04);
    /* Little's law for the users, who either think or wait. */
    const LanChannelResult *response =
        channel_result(results_with(read_net("examples/centre.lan", ""), options), "response");
    assert_near(response->rate * (30 + response->mean), 48, 1);
    /* The pump stops within one step of the high mark. */
    options.until = 500;
    const LanChannelResult *level = channel_result(results_with(read_net("examples/tank.lan", ""), options), "level");
    assert_true(level->max >= 8 && level->max < 8.01 && level->min > 1);
}

RUN_TESTS(T(delays_meters_and_batchers_do_as_worked_out), T(a_pool_makes_a_station), T(routers_share_out_the_tokens),
          T(a_lossy_link_is_a_server_with_geometric_tries), T(a_disk_is_a_server_with_uniform_parts),
          T(short_slices_approach_processor_sharing), T(memory_admits_in_order_what_fits),
          T(breakdowns_take_their_share), T(every_time_may_have_any_distribution),
          T(failures_and_demands_may_be_any_formula), T(mean_and_scv_keep_their_streams),
          T(the_optimizer_sees_through_the_parts), T(nothing_is_found_in_any_part), T(the_five_styles_are_one_model),
          T(the_examples_give_what_they_promise))
