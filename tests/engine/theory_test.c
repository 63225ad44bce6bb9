/* Simulated means against closed forms, and the situations that users of other simulators have seen go wrong. */
#include "tests/support/support.h"

static const LanResults *simulate(const Net *net, double until) {
    return results_with(net, (LanRunOptions){.until = until, .warmup = until / 100, .seed = 1});
}

static const LanResults *simulate_parts(const char *body, double until) {
    return simulate(parse(text("import \"components.lan\"\nnet test { queue a; queue b; queue c\n%s }", body)), until);
}

static double erlang_b(int servers, double load) {
    return servers ? 1 / (1 + servers / (load * erlang_b(servers - 1, load))) : 1;
}

TEST(the_benchmark_models_give_their_means) {
    assert_mean(simulate(read_net("tests/bench/mm1.lan", ""), 4e6), "sojourn", 10, 0.04);
    assert_mean(simulate(read_net("tests/bench/tandem.lan", ""), 3e5), "sojourn", 50, 0.05);
    assert_mean(simulate(read_net("tests/bench/central.lan", ""), 6e4), "response", 5.738, 0.02);
    assert_mean(results_with(read_net("tests/bench/hold.lan", ""), (LanRunOptions){.until = 30, .warmup = 15}), "stay",
                1, 0.01);
}

TEST(single_stations_match_theory) {
    const char *ends = "part source = Source { out = a }; part sink = Sink { in = b }; part s =";
    double blocked = erlang_b(3, 2.4), waits = blocked / (1 - 0.8 * (1 - blocked));
    assert_mean(simulate_parts(text("%s Station(servers = 3, mean = 2.4) { in = a, out = b }", ends), 5e5),
                "sink.sojourn", 2.4 + waits * 2.4 / 0.6, 0.03);
    for (int scv = 0; scv <= 3; scv += 3) /* Pollaczek and Khinchine */
        assert_mean(simulate_parts(text("%s Station(mean = 0.6, scv = %d) { in = a, out = b }", ends, scv), 5e5),
                    "sink.sojourn", 0.6 + 0.36 * (1 + scv) / 0.8, 0.03);
    assert_mean(simulate_parts(text("%s LossStation(room = 4, mean = 0.9) { in = a, out = b }", ends), 3e5), "s.lost",
                0.1 * pow(0.9, 4) / (1 - pow(0.9, 5)), 0.03);
    assert_mean(simulate_parts(
                    text("%s LossStation(servers = 5, room = 5, mean = 4, scv = 0.3) { in = a, out = b }", ends), 3e5),
                "s.lost", erlang_b(5, 4), 0.03);
}

TEST(priorities_match_cobham) {
    const LanResults *results =
        simulate(parse("token { class: int, born: time }; queue q by class\n"
                       "for c in 1..2 { activity arrive[c] { to q; servers 1; delay exponential(1 / 0.35); finish { "
                       "class = c; born = now } } }\n"
                       "activity serve { from q; servers 1; delay exponential(1); start { if class == 1 { observe high "
                       "= now - born } else { observe low = now - born } } }"),
                 6e5);
    assert_mean(results, "high", 0.7 / 0.65, 0.03);
    assert_mean(results, "low", 0.7 / (0.65 * 0.3), 0.05);
}

TEST(abandonment_matches_erlang_a) {
    double weight = 1, total = 1, holding = 0;
    for (int callers = 1; callers < 200; callers++) {
        weight *= 3 / (MIN(callers, 10) / 3.0 + MAX(callers - 10, 0) / 2.0);
        total += weight;
        holding += MAX(callers - 10, 0) * weight;
    }
    const LanResults *results = simulate(read_net("examples/call_centre.lan", ""), 1e5);
    assert_mean(results, "on_hold", holding / total, 0.03);
    assert_mean(results, "abandoned", holding / total / 2 / 3, 0.03);
}

TEST(the_repairman_model_matches_theory) {
    double busy = 1 - erlang_b(6, 10);
    assert_mean(
        simulate_parts(
            "part t = Terminals(users = 6, think = 10) { in = b, out = a }; part s = Station { in = a, out = b }", 5e5),
        "t.response", 6 / busy - 10, 0.02);
}

TEST(an_open_network_matches_jackson) {
    /* Each station is visited twice on average. */
    assert_mean(
        simulate_parts("queue d; part source = Source { out = a }; part one = Station(mean = 0.3) { in = a, out = b }\n"
                       "part two = Station(mean = 0.2) { in = b, out = c }; part again = Branch { in = c, yes = a, no "
                       "= d }; part sink = Sink { in = d }",
                       3e5),
        "sink.sojourn", 0.6 / 0.4 + 0.4 / 0.6, 0.03);
}

TEST(preempted_jobs_resume_where_they_were) {
    assert_reaction(
        "activity large { servers 1; when now == 1; delay 10; finish { observe large_ends = 1 } }\n"
        "register running = 5\n"
        "for j in 1..5 { activity small[j] { servers 1; initial 1; when false; delay 10\n"
        "  pause when j > 3 and running + 7 * count(large) > 10; finish { running -= 1; observe small_ends = j } } }",
        30, "large_ends: 11=1; small_ends: 10=1 10=2 10=3 19=4 19=5");
}

TEST(an_expired_wait_loses_no_packet) {
    assert_reaction(
        "queue packets; place waiting initial 1; queue tired; activity send { to packets; servers 1; initial 1; when "
        "false; delay 500 }\n"
        "transition receive { from packets, waiting; to tired; do { observe received = 1 } }\n"
        "transition expire { from waiting; to tired; after 10 }; activity sleep { from tired; to waiting; delay 20 }",
        600, "received: 510=1");
}

TEST(a_signal_at_the_instant_of_a_pause_changes_nothing) {
    assert_reaction("register held = false; register signals = 0; queue orders\n"
                    "activity job { servers 1; initial 1; when false; delay 10; pause when held and signals >= 0; "
                    "finish { observe ends = signals } }\n"
                    "activity order { to orders; servers 1; initial 1; when false; delay 2 }\n"
                    "activity signal { servers 1; initial 1; when false; delay 2; finish { signals += 1 } }\n"
                    "activity hold { from orders; delay 20; start { held = true }; finish { held = false } }",
                    60, "ends: 30=1");
}

TEST(utilisation_follows_the_servers_on_duty) {
    const Net *net =
        parse("token { work: int }; queue jobs initial [{work = 3}, {work = 1}]; queue late initial [{work = 4}]\n"
              "transition shift { from late; to jobs; when now >= 10 }\n"
              "activity serve { from jobs; servers 2; when count(serve) < (if now < 10 then 2 else 1); delay work }\n"
              "watch busy = count(serve); watch on_duty = if now < 10 then 2 else 1");
    const LanResults *results = results_with(net, (LanRunOptions){.until = 15});
    assert_near(channel_result(results, "busy")->mean / channel_result(results, "on_duty")->mean, 8.0 / 25, 1e-12);
}

TEST(a_warm_up_forgets_a_long_first_queue) {
    Net *net =
        parse("token { born: time }; queue q initial 1000; activity arrive { to q; servers 1; delay exponential(1 / "
              "0.9); finish { born = now } }\n"
              "activity serve { from q; servers 1; delay exponential(1); finish { observe sojourn = now - born } }");
    lan_net_watch_all(net);
    for (int automatic = 0; automatic < 2; automatic++) {
        const LanResults *results =
            results_with(net, (LanRunOptions){.until = 1e6, .warmup = automatic ? LAN_WARMUP_AUTO : 3e4, .seed = 1});
        assert_mean(results, "sojourn", 10, 0.08);
        assert_mean(results, "serve.utilisation", 0.9, 0.01);
        assert_near(channel_result(results, "serve.throughput")->rate, 0.9, 0.01);
        assert_true(channel_result(results, "q.length")->max < 200 && results->warmup < 1e5);
    }
}

TEST(tokens_that_are_stuck_are_named) {
    const LanResults *results = results_with(parse("queue jobs initial 1; queue units initial 1; queue done initial 4\n"
                                                   "activity work { from jobs, 2 units; to 2 units, done; delay 1 }"),
                                             (LanRunOptions){.until = 10});
    assert_int_equal(results->stuck_count, 1);
    assert_string_equal(results->stuck[0].name, "jobs");
    assert_near(results->dead_since, 0, 0);
}

RUN_TESTS(T(the_benchmark_models_give_their_means), T(single_stations_match_theory), T(priorities_match_cobham),
          T(abandonment_matches_erlang_a), T(the_repairman_model_matches_theory), T(an_open_network_matches_jackson),
          T(preempted_jobs_resume_where_they_were), T(an_expired_wait_loses_no_packet),
          T(a_signal_at_the_instant_of_a_pause_changes_nothing), T(utilisation_follows_the_servers_on_duty),
          T(a_warm_up_forgets_a_long_first_queue), T(tokens_that_are_stuck_are_named))
