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
          T(breakdowns_take_their_share), T(the_five_styles_are_one_model), T(the_examples_give_what_they_promise))
