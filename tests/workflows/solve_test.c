/* `solve` against closed forms. */
#include "tests/support/solving.h"

#include <math.h>

static void assert_exact_mean(const LanSolution *solution, const char *name, double truth) {
    assert_figure(solved_channel(solution, name)->mean, truth);
}

static void assert_exact_rate(const LanSolution *solution, const char *name, double truth) {
    assert_figure(solved_channel(solution, name)->rate, truth);
}

static const char *station(double arrivals, int servers, const char *room) {
    return text(
        "token { born: time }; queue door; queue line; output done\n"
        "activity arrive { to door; servers 1; delay exponential(1 / %.17g); finish { born = now } }\n"
        "transition admit { from door; to line; when count(line) + count(serve) < %s; do { observe lost = false } }\n"
        "transition reject { from door; do { observe lost = true } }\n"
        "activity serve { from line; to done; servers %d; delay exponential(1)\n"
        "  start { observe wait = now - born }; finish { observe stay = now - born } }\n"
        "watch inside = count(line) + count(serve)",
        arrivals, room, servers);
}

static void assert_station(double arrivals, int servers, int room) {
    long double weight = 1, all = 1, inside = 0;
    for (int n = 1; n <= room; n++) {
        weight *= arrivals / (long double)MIN(n, servers);
        all += weight;
        inside += n * weight;
    }

    const LanSolution *solution = solved(station(arrivals, servers, text("%d", room)));
    long double served = arrivals * (1 - weight / all);
    assert_int_equal(solution->states, room + 1);
    assert_exact_mean(solution, "inside", (double)(inside / all));
    assert_exact_mean(solution, "lost", (double)(weight / all));
    assert_exact_mean(solution, "stay", (double)(inside / all / served));
    assert_exact_mean(solution, "wait", room > servers ? (double)(inside / all / served - 1) : 0);
    assert_exact_rate(solution, "done", (double)served);
    assert_exact_rate(solution, "inside", (double)(2 * served));

    const LanSolvedChannel *watch = solved_channel(solution, "inside");
    assert_true(watch->min == 0 && watch->max == room && watch->share_count == (size_t)room + 1);
    assert_near(watch->shares[room].share / (double)(weight / all), 1, 1e-6);
}

TEST(a_station_with_a_finite_room) {
    assert_station(9, 10, 30);
    assert_station(3.5, 2, 400);
    assert_station(0.999, 1, 1500);
}

TEST(erlangs_loss_system) { assert_station(1.5, 2, 2); }

TEST(a_loss_of_1e_minus_120_keeps_its_digits) { assert_station(0.5, 1, 400); }

TEST(the_repairman_model) {
    enum { MACHINES = 12 };
    double weight = 1, all = 1;
    for (int down = 1; down <= MACHINES; down++) all += weight *= (MACHINES - down + 1) * 0.1;

    const LanSolution *solution =
        solved("token { failed: time }; queue up initial 12; queue down\n"
               "activity work { from up; to down; delay exponential(20); finish { failed = now } }\n"
               "activity repair { from down; to up; servers 1; delay exponential(2); finish { observe outage = now - "
               "failed } }\n"
               "watch busy = count(repair)");
    assert_exact_mean(solution, "busy", 1 - 1 / all);
    assert_exact_mean(solution, "outage", MACHINES / ((1 - 1 / all) / 2) - 20);
}

/* By Pollaczek and Khinchine. */
static void assert_service(const char *delay, double mean, double second_moment) {
    const LanSolution *solution =
        solved(text("token { born: time }; queue line\n"
                    "transition arrive { to line; rate 0.4; do { born = now } }\n"
                    "activity serve { from line; servers 1; delay %s; start { observe wait = now - born } }",
                    delay));
    assert_exact_mean(solution, "wait", 0.4 * second_moment / (2 * (1 - 0.4 * mean)));
    assert_true(has_note(solution, "cut off where `line`"));
}

TEST(delays_may_be_made_of_phases) {
    assert_service("erlang(4, 2)", 2, 5);
    assert_service("gamma(2, 0.5) * 1.5", 1.5, 3.375);
    assert_service("exponential(1) + time(exponential(1) / 2)", 1.5, 3.5);
    assert_service("if bernoulli(0.1) then exponential(5) else exponential(0.5)", 0.95, 5.45);
    assert_service("if uniform(0, 4) > 1 then weibull(1, 2) else 0", 1.5, 6);
    assert_service("[exponential(1), erlang(2, 2)][uniform_int(0, 1)]", 1.5, 4);
}

TEST(queues_without_a_bound_are_cut_off_within_the_error) {
    const char *line =
        "queue a; queue b; transition come { to a; rate %g }; transition one { from a; to b; rate 1 }\n"
        "transition two { from b; to %s; rate 2 }; watch first = count(a); watch second = count(b); output out";
    const LanSolution *solution = solved(text(line, 0.8, "out"));
    assert_exact_mean(solution, "first", 4);
    assert_exact_mean(solution, "second", 0.4 / 0.6);
    assert_true(isnan(solved_channel(solution, "first")->max));

    const char *one =
        "queue a; transition come { to a; rate %g }; transition go { from a; rate 1 }; watch long = count(a) >= 40";
    assert_exact_mean(solved(text(one, 0.5)), "long", pow(0.5, 40));
    assert_exact_mean(solved("register n = 0; transition up { rate 1; do { n += 1 } }; transition down { when n > 0; "
                             "rate 4; do { n -= 1 } }\n"
                             "watch w = n"),
                      "w", 1.0 / 3);

    const char *const growing[] = {text(one, 1.0), text(one, 1.2),
                                   "register n = 0; transition t { rate 1; do { n += 1 } }; watch w = n"};
    for (size_t i = 0; i < G_N_ELEMENTS(growing); i++) {
        solution = solution_with(parse(growing[i]), (LanSolveOptions){});
        assert_true(solution->status == LAN_OVER_BUDGET && !solution->channel_count &&
                    has_note(solution, "no steady state"));
    }
}

/* The mean is that of Avi-Itzhak and Naor, for breakdowns that come at any time. */
TEST(a_rare_long_outage_is_not_cut_off) {
    static const double failure_rates[] = {1e-7, 1e-12};
    for (size_t i = 0; i < G_N_ELEMENTS(failure_rates); i++) {
        const LanSolution *solution = solved(text("queue q; register up = true; transition come { to q; rate 0.5 }\n"
                                                  "transition go { from q; when up; rate 1 }; transition flip { rate "
                                                  "if up then %g else 1e-3; do { up = not up } }\n"
                                                  "watch w = count(q)",
                                                  failure_rates[i]));
        double down = failure_rates[i] / (failure_rates[i] + 1e-3);
        assert_exact_mean(solution, "w", 0.5 * (1 + down * (1 - down) / 1e-3) / (1 - down - 0.5));
    }
}

/* At the cut-off the first step cannot be taken, as it doubles a token. */
TEST(the_cut_off_makes_no_deadlock) {
    const LanSolution *solution = solved("queue a; queue b; queue c; transition come { to a; rate 0.2 }\n"
                                         "transition one { from a; to 2 b; rate 1 }; transition two { from 2 b; to c; "
                                         "rate 1 }; transition three { from c; rate 1 }\n"
                                         "watch w = count(a) + count(c)");
    assert_false(solution->can_end);
    assert_exact_mean(solution, "w", 0.5);
}

TEST(classes_with_priorities_have_the_waits_of_cobham) {
    const LanSolution *solution = solved(
        "token { born: time, kind: int }; queue new; queue line by kind; for k in 1..2 { channel wait[k]: time }\n"
        "transition arrive { to new; rate 0.5; do { born = now } }\n"
        "transition sort { from new; to line; do { kind = 1 + discrete(0.4, 0.6) } }\n"
        "activity serve { from line; servers 1; delay exponential(1); start { observe wait[kind] = now - born } }");
    assert_exact_mean(solution, "wait[1]", 0.5 / 0.8);
    assert_exact_mean(solution, "wait[2]", 0.5 / 0.8 / 0.5);
}

static const char *ring(const char *queue, const char *work, const char *rest) {
    return text("token { born: time, k: int }; queue a %s; queue b\n"
                "activity first { from a; to b; servers 1; delay exponential(1); %s }\n"
                "transition last { from b; to a; rate 1; do { observe lap = now - born; born = now } }; %s",
                queue, work, rest);
}

static void assert_no_mean(const char *source, const char *channel) {
    const LanSolution *solution = solved(source);
    assert_true(isnan(solved_channel(solution, channel)->mean.value) &&
                solved_channel(solution, channel)->rate.value > 0);
    assert_true(has_note(solution, text("no mean for `%s`", channel)));
}

TEST(littles_law_is_used_only_where_it_is_exact) {
    assert_exact_mean(solved(ring("initial 3", "", "")), "lap", 4);
    assert_no_mean(ring("lifo initial 3", "", ""), "lap");
    assert_no_mean(ring("initial [{born = 1}]", "", ""), "lap");
    assert_no_mean(ring("initial 3", "start { born -= 1 }", ""), "lap");
    assert_no_mean(ring("initial 3", "start { if bernoulli(0.5) { born = now } }", ""), "lap");
    assert_no_mean(ring("initial 3", "finish { observe lap = now - born }", ""), "lap");
    assert_no_mean(ring("initial 3", "finish { observe lap = now }", ""), "lap");
    assert_no_mean(ring("initial 3", "",
                        "queue stuck initial 1; transition never_ { from stuck; to b; when count(a) > 9; rate 1 }"),
                   "lap");

    const char *waiting =
        "token { born: time }; queue line capacity 3; transition come { to line; rate 1; do { born = now } }\n"
        "transition serve { from %s; rate 1; do { %s } }; %s";
    const char *seen = "observe wait = now - born";
    assert_exact_mean(solved(text(waiting, "line", seen, "")), "wait", 2);
    assert_no_mean(text(waiting, "line", seen, "transition renege { from line; rate 1 }"), "wait");
    assert_no_mean(text(waiting, "2 line", seen, ""), "wait");
    assert_no_mean(text(waiting, "line", "if count(line) > 1 { observe wait = now - born }", ""), "wait");
    assert_no_mean(text(waiting, "line", "born = now; observe wait = now - born", ""), "wait");
    assert_no_mean(text(waiting, "line", seen, "transition old { to line; rate 1 }"), "wait");
    assert_no_mean(text(waiting, "line", "observe wait = normal(0, 1)", ""), "wait");

    const LanSolution *solution =
        solved(text(waiting, "line", "if now - born > 1 { observe late = 1 }", "watch w = count(line)"));
    assert_exact_mean(solution, "w", 1.5);
    assert_true(isnan(solved_channel(solution, "late")->rate.value) && has_note(solution, "no figures for `late`"));
}

TEST(a_loop_of_vanishing_states_is_solved_however_seldom_it_is_left) {
    const LanSolution *solution = solved(
        "place idle initial 1; place a; place b; place x; place y\n"
        "transition go { from idle; to a; rate 1 }; transition ab { from a; to b; weight 1; do { observe turn = 1 } }\n"
        "transition ba { from b; to a; weight 1 }; transition ax { from a; to x; weight 1e-15 }; transition by { from "
        "b; to y; weight 3e-15 }\n"
        "transition xi { from x; to idle; rate 1 }; transition yi { from y; to idle; rate 1 }; watch in_x = count(x)");
    assert_int_equal(solution->states, 3);
    assert_exact_mean(solution, "in_x", 0.125);
    assert_exact_rate(solution, "turn", 0.5 / 4e-15);
}

TEST(several_closed_classes_count_by_the_chance_to_come_into_them) {
    const LanSolution *solution = solved(
        "place start initial 1; place a; place b; place c; place dead\n"
        "transition left { from start; to a; rate 1 }; transition right { from start; to c; rate 2 }\n"
        "place dying; transition fall { from start; to dying; rate 1; do { observe fell = 7 } }; transition die { from "
        "dying; to dead; rate 0.5 }\n"
        "transition ab { from a; to b; rate 1; do { observe swing = 1 } }; transition ba { from b; to a; rate 3 }\n"
        "transition cc { from c; to c; rate 5; do { observe swing = 2 } }; watch in_a = count(a); watch is_dead = "
        "count(dead)");
    assert_exact_mean(solution, "in_a", 0.25 * 0.75);
    assert_exact_mean(solution, "is_dead", 0.25);
    assert_exact_rate(solution, "swing", 0.1875 + 2.5);
    assert_exact_mean(solution, "swing", (0.1875 + 5) / (0.1875 + 2.5));
    assert_exact_rate(solution, "fell", 0);
    assert_exact_mean(solution, "fell", 7);
    assert_figure(solution->end_probability, 0.25);
    assert_figure(solution->end_time, 2.25);
}

TEST(a_stop_is_reached_after_a_mean_time_of_any_length) {
    static const int heights[] = {3, 60, 300};
    for (size_t i = 0; i < G_N_ELEMENTS(heights); i++) {
        const LanSolution *solution = solved(text("queue q; transition come { to q; rate 1; do { observe came = 1 } }\n"
                                                  "transition go { from q; rate 2 }; stop when count(q) >= %d",
                                                  heights[i]));
        assert_figure(solution->end_probability, 1);
        assert_figure(solution->end_time, pow(2, heights[i] + 1) - 2 - heights[i]);
        assert_exact_rate(solution, "came", 1);
    }

    const LanSolution *counted =
        solved("queue q; register served = 0; transition come { to q; rate 1 }\n"
               "transition go { from q; rate 1e9; do { served += 1 } }; stop when served >= 5000");
    assert_near(counted->end_time.value, 5000, 1e-3);

    const LanSolution *batch =
        solved("token { born: time }; queue jobs initial 4\n"
               "activity work { from jobs; servers 1; delay exponential(2); finish { observe done = now - born } }");
    assert_figure(batch->end_time, 8);
    assert_exact_mean(batch, "done", 5);
}

TEST(a_deadlock_is_one_of_the_whole_net) {
    const char *net = "place a initial 1; place b initial 1; transition x { from a; rate 1 }; watch w = count(a); "
                      "transition y { from b; %s }";
    assert_figure(solved(text(net, "rate 1"))->end_time, 1.5);
    assert_false(solved(text(net, "to b; rate 1"))->can_end);

    const LanSolution *unknown = solved(text(net, "after 1"));
    assert_true(!unknown->can_end && has_note(unknown, "standstill"));
}

/* Abate and Whitt's integral, for a queue that starts empty and has a service rate of 1. */
static double mean_queue_at(double load, double time) {
    enum { POINTS = 20000 };
    double sum = 0;
    for (int i = 0; i < POINTS; i++) {
        double angle = (i + 0.5) * M_PI / POINTS, decay = 1 + load - 2 * sqrt(load) * cos(angle);
        sum += exp(-decay * time) * sin(angle) * sin(angle) / (decay * decay);
    }
    return load / (1 - load) - 2 * load * sum / POINTS;
}

static void assert_near_figure(LanFigure figure, double truth) {
    assert_true(fabs(figure.value - truth) <= figure.error + 1e-11 && figure.error <= 1e-6 * truth);
}

TEST(a_queue_at_a_given_time) {
    const Net *net = parse(
        "queue q; transition come { to q; rate 0.9 }; activity serve { from q; servers 1; delay exponential(1) }\n"
        "watch inside = count(q) + count(serve)");
    static const double times[] = {0.5, 20, 700};
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        const LanSolution *solution = solution_with(net, (LanSolveOptions){.has_time = true, .at = times[i]});
        assert_near_figure(solved_channel(solution, "inside")->mean, mean_queue_at(0.9, times[i]));
    }
    assert_exact_mean(solution_with(net, (LanSolveOptions){.has_time = true}), "inside", 0);

    const Net *growing = parse("queue q; transition come { to q; rate 3 }; watch w = count(q)");
    assert_exact_mean(solution_with(growing, (LanSolveOptions){.has_time = true, .at = 100}), "w", 300);
}

TEST(a_stiff_chain_at_a_late_time) {
    const Net *net =
        parse("register up = true; register gone = false; transition flip { rate 1000; do { up = not up } }\n"
              "transition wear { when up; rate 2e-21; do { gone = true } }; stop when gone; watch w = up");
    const LanSolution *solution = solution_with(net, (LanSolveOptions){.has_time = true, .at = 1e9});
    assert_figure(solution->end_probability, -expm1(-1e-12));
    assert_true(isnan(solution->end_time.value));
}

/* A walk in a box, in one of two modes between which it seldom changes. Neither has a bearing on the other. */
static const char *box(int side, const char *switching) {
    return text("queue x capacity %d; queue y capacity %d; queue z capacity %d; register mode = false\n"
                "transition a { to x; rate 1 }; transition b { from x; rate 2 }; transition c { to y; rate 3 }; "
                "transition d { from y; rate 3.3 }\n"
                "transition e { to z; rate 1.1 }; transition f { from z; rate 1 }\n"
                "transition change { rate (if mode then 3 else 1) * %s; do { mode = not mode } }\n"
                "watch corner = mode and count(x) == %d; watch sum = count(x) + 100 * count(y) + 1e4 * count(z) + (if "
                "mode then 0.5 else 0)",
                side, side, side, switching, side);
}

TEST(stiff_chains_of_each_size_get_errors_that_hold) {
    static const struct {
        int side;
        const char *switching;
    } cases[] = {{1, "1e-30"}, {5, "1e-9"}, {5, "1e-20"}, {13, "1e-8"}, {22, "0.01"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        double corner = pow(0.5, cases[i].side + 1) / (1 - pow(0.5, cases[i].side + 1));
        assert_exact_mean(solved(box(cases[i].side, cases[i].switching)), "corner", corner / 4);
    }
}

TEST(the_figures_do_not_depend_on_the_number_of_threads) {
    const Net *net = parse("for i in 0..16 { place p[i]; transition on[i] { to p[i]; rate 1 + i / 16 }; transition "
                           "off[i] { from p[i]; rate 2 + i / 8 } }\n"
                           "watch w = sum(count(p[i]) * 2 ^ (i % 3) for i in 0..16)");
    const LanSolution *alone = solution_with(net, (LanSolveOptions){.jobs = 1}),
                      *shared = solution_with(net, (LanSolveOptions){.jobs = 3});
    assert_int_equal(alone->lumped_states, 1 << 17);
    assert_exact_mean(alone, "w", 38.0 / 3);
    assert_memory_equal(&alone->channels->mean, &shared->channels->mean, sizeof(LanFigure));
}

TEST(like_machines_are_lumped_and_independent_ones_solved_apart) {
    const char *machines = "for i in 1..%d { place up[i] initial 1; transition fail[i] { from up[i]; rate 0.1 }; "
                           "transition fix[i] { to up[i]; rate 0.3 }; %s }\n%s";
    const LanSolution *together = solved(text(machines, 10, "", "watch working = sum(count(up[i]) for i in 1..10)"));
    assert_true(together->states == 1024 && together->lumped_states == 11);
    assert_exact_mean(together, "working", 7.5);

    const LanSolution *apart = solved(text(machines, 40, "watch works[i] = count(up[i])", ""));
    assert_int_equal(apart->states, 80);
    assert_exact_mean(apart, "works[40]", 0.75);
}

TEST(what_the_kept_channels_do_not_depend_on_may_be_anything) {
    Net *net =
        parse("queue a capacity 1; queue b; transition come { to a; rate 1 }; transition go { from a; to b; rate 3 }\n"
              "activity later { from b; delay lognormal(0, 1); finish { observe x = 1 } }; watch w = count(a)");
    assert_exact_mean(solution_with(keeping(net, "w"), (LanSolveOptions){}), "w", 0.25);
}

static void assert_unsolvable(const char *source, const char *reason) {
    LanError *error = nullptr;
    assert_null(lan_solve(parse(text("queue q capacity 2; register r = 0; watch w = count(q) + r\n%s", source)),
                          nullptr, &error));
    assert_contains(error->message, reason);
    assert_int_equal(error->line, 2);
    lan_error_free(error);
}

TEST(a_net_without_a_chain_is_refused_with_the_element_at_fault) {
    assert_unsolvable("activity a { to q; servers 1; delay uniform(1, 2) }", "activity `a` draws from `uniform`");
    assert_unsolvable("activity a { to q; servers 1; delay max(exponential(1), exponential(2)) }",
                      "activity `a` draws from `exponential`");
    assert_unsolvable("activity a { to q; servers 1; delay 2 + exponential(1) }",
                      "activity `a` has a delay with a fixed part of 2");
    assert_unsolvable("transition t { to q; after gamma(1.5, 1) }", "transition `t` has a delay of 1.5 phases");
    assert_unsolvable("transition t { to q; rate 1; when now > 3 }", "transition `t` reads the clock");
    assert_unsolvable("transition t { to q; rate 1; do { r = uniform_int(0, 1000000) } }",
                      "transition `t` draws from over 100000");
    assert_unsolvable("transition t { to q; rate 1; do { r = discrete(1, 1) @ \"s\"[1] } }", "`t` draws from a copy");
    assert_unsolvable("transition t { rate 1; do { while bernoulli(0.5) { r = 1 } } }", "too many ways");
    assert_unsolvable("input in; transition t { from in; to q }", "input `in`");
    assert_unsolvable("transition t { do { r = 1 - r } }", "transition `t` can fire without end");
    assert_unsolvable("transition t { to q; rate 1 - 2 * count(q) }", "rate is negative");
    assert_unsolvable("transition t { to q; rate 1; do { r = div(1, 1 - count(q)) } }", "division by zero");
}

static bool stop_at_once(void *context, [[maybe_unused]] double share) { return ++*(unsigned *)context < 3; }

TEST(budgets_and_interruptions_end_it_without_figures) {
    const Net *net = parse(box(30, "1"));
    unsigned calls = 0;
    assert_int_equal(solution_with(net, (LanSolveOptions){.max_states = 1000})->status, LAN_OVER_BUDGET);
    assert_int_equal(solution_with(net, (LanSolveOptions){.max_memory = 1 << 20})->status, LAN_OVER_BUDGET);

    const LanSolution *solution = solution_with(net, (LanSolveOptions){.progress = stop_at_once, .context = &calls});
    assert_true(solution->status == LAN_INTERRUPTED && !solution->channel_count && calls == 3);
}

RUN_TESTS(T(a_station_with_a_finite_room), T(erlangs_loss_system), T(a_loss_of_1e_minus_120_keeps_its_digits),
          T(the_repairman_model), T(delays_may_be_made_of_phases),
          T(queues_without_a_bound_are_cut_off_within_the_error), T(a_rare_long_outage_is_not_cut_off),
          T(the_cut_off_makes_no_deadlock), T(classes_with_priorities_have_the_waits_of_cobham),
          T(littles_law_is_used_only_where_it_is_exact),
          T(a_loop_of_vanishing_states_is_solved_however_seldom_it_is_left),
          T(several_closed_classes_count_by_the_chance_to_come_into_them),
          T(a_stop_is_reached_after_a_mean_time_of_any_length), T(a_deadlock_is_one_of_the_whole_net),
          T(a_queue_at_a_given_time), T(a_stiff_chain_at_a_late_time),
          T(stiff_chains_of_each_size_get_errors_that_hold), T(the_figures_do_not_depend_on_the_number_of_threads),
          T(like_machines_are_lumped_and_independent_ones_solved_apart),
          T(what_the_kept_channels_do_not_depend_on_may_be_anything),
          T(a_net_without_a_chain_is_refused_with_the_element_at_fault),
          T(budgets_and_interruptions_end_it_without_figures))
