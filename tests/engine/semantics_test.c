/* The firing rule, clause by clause, on nets small enough to work out by hand. */
#include "engine/simulator.h"
#include "tests/support/support.h"

#define TOKENS "token { k: int }; "

TEST(queues_have_their_disciplines) {
    const char *drain = "initial [{k = 2}, {k = 1}, {k = 4}, {k = 3}]; transition t { from q; do { observe x = k } }";
    assert_reaction(text(TOKENS "queue q %s", drain), 0, "x: 0=2 0=1 0=4 0=3");
    assert_reaction(text(TOKENS "queue q lifo %s", drain), 0, "x: 0=3 0=4 0=1 0=2");
    assert_reaction(text(TOKENS "queue q by k %% 2 %s", drain), 0, "x: 0=2 0=4 0=1 0=3");
    assert_reaction(text(TOKENS "queue q by -k / 2 %s", drain), 0, "x: 0=4 0=3 0=2 0=1");
}

TEST(statements_see_the_marking_before_the_event) {
    assert_reaction(TOKENS "queue q initial [{k = 7}]; queue r\n"
                           "transition t { from q; to r; do { k = 1; observe x = count(q) * 100 + count(r) * 10 + "
                           "head(q).k } }; watch w = head(r).k",
                    0, "w: 0=1; x: 0=107");
}

TEST(arcs_count_and_make_room) {
    assert_reaction(TOKENS "queue bin initial 3; queue one initial 1; output out; transition t { from (count(bin)) "
                           "bin, one; to (count(bin) - 1) out }",
                    0, "out: 0(0) 0(0)");
    assert_reaction(
        TOKENS "queue none; queue q initial [{k = 5}]; output out; transition t { from (count(none)) none, q; to out }",
        0, "out: 0(5)");
    assert_reaction("place p initial 1; transition t { from p; to p; after 1; do { observe x = 1 } }", 2, "x: 1=1 2=1");
    assert_reaction("queue q initial 3; queue c capacity 3; transition t { from q; to c, c }; watch w = count(c)", 0,
                    "w: 0=2");
}

TEST(a_blocked_token_keeps_its_server) {
    assert_reaction("queue q initial 2; place p initial 1; activity a { from q; to p; servers 1; delay 1; start { "
                    "observe began = 1 } }\n"
                    "transition t { from p; after 5 }",
                    9, "began: 0=1 5=1");
}

TEST(an_after_timer_is_dropped_at_any_break) {
    assert_reaction("place p initial 1; queue away; queue once initial 1; transition slow { from p; after 3; do { "
                    "observe x = 1 } }\n"
                    "transition borrow { from p, once; to away; after 2 }; transition back { from away; to p }",
                    9, "x: 5=1");
    assert_reaction("transition t { when now < 2 or now >= 4; after 3; do { observe x = 1 } }", 9, "x: 7=1");
}

TEST(conditions_on_the_clock_change_at_their_tick) {
    assert_reaction("watch a = now >= 2; watch b = now > 2; watch c = 3 - now <= 1; watch d = now == 2; watch e = -now "
                    "< -1 and now != 2",
                    5,
                    "a: 0=0 2=1; b: 0=0 2.000000001=1; c: 0=0 2=1; d: 0=0 2=1 2.000000001=0; e: 0=0 1.000000001=1 2=0 "
                    "2.000000001=1");
    /* The condition is seen before the item that is due at the same time. */
    assert_reaction("queue q initial 1; transition item { from q; after 2; priority 9; do { observe x = 1 } }\n"
                    "transition late { from q; when now >= 2; do { observe x = 2 } }",
                    5, "x: 2=2");
    assert_reaction("step 2; watch t = now * 1", 5, "t: 0=0 2=2 4=4");
}

TEST(a_stop_ends_the_run_at_rest) {
    assert_reaction(
        "register n = 0; activity a { servers 2; delay 1; finish { n += 1 } }; watch w = n; stop when n >= 3", 9,
        "w: 0=0 1=2 2=3");
}

TEST(weights_choose_among_the_enabled) {
    const LanResults *results = results_with(
        parse("queue q; activity a { to q; servers 1; delay 1 }\n"
              "transition x { from q; weight 1; do { observe v = 1 } }; transition between { from q; when false }\n"
              "transition y { from q; weight 3; do { observe v = 0 } }; transition off { from q; weight 0; do { "
              "observe v = 100 } }\n"
              "transition low { from q; weight 9; priority -1; do { observe v = 100 } }"),
        (LanRunOptions){.until = 1e5});
    assert_mean(results, "v", 0.25, 0.02);
    /* A lone member does not move the group's stream on. */
    const char *pair = "queue q initial 9; transition x { from q; weight 1 among g; do { observe v = 1 } }; transition "
                       "y { from q; weight 1 among g; do { observe v = 2 } }";
    assert_reaction(text("%s; queue r initial 3; transition lone { from r; weight 1 among g; priority 1 }", pair), 0,
                    reaction(parse(pair), LAN_ENGINE_SCAN, 0));
}

TEST(a_rate_timer_is_redrawn_only_when_its_rate_changes) {
    const char *plain = reaction(parse("transition t { rate 2; do { observe x = 1 } }"), LAN_ENGINE_SCAN, 9);
    const char *ticking = "register n = 0; activity a { servers 1; delay 0.1; finish { n += 1 } }; transition t { do { "
                          "observe x = 1 }; rate";
    assert_reaction(text("%s 2 + 0 * n }", ticking), 9, plain);
    assert_string_not_equal(reaction(parse(text("%s 2 + 1e-9 * n }", ticking)), LAN_ENGINE_SCAN, 9), plain);
    assert_reaction("transition t { rate 1e-30; do { observe x = 1 } }; watch w = 1", 9, "w: 0=1");
}

TEST(where_takes_from_anywhere) {
    const char *queue = TOKENS "register r = 3; queue q initial [{k = 5}, {k = 2}, {k = 3}, {k = 4}, {k = 3}]; "
                               "transition t { do { observe x = k }; from q where";
    assert_reaction(text("%s k %% 2 == 0 }", queue), 9, "x: 0=2 0=4");
    assert_reaction(text("%s k == r }", queue), 9, "x: 0=3 0=3");
    assert_reaction(text("%s k / 2 > r / 2 }", queue), 9, "x: 0=5 0=4");
    assert_reaction(text("%s (k + r) %% 2 == 0 }", queue), 9, "x: 0=5 0=3 0=3");
    assert_reaction(text("%s now >= k and k != 4 }", queue), 9, "x: 2=2 3=3 3=3 5=5");
    assert_reaction(text("%s now - 1 == k }", queue), 9, "x: 3=2 4=3 4=3 5=4 6=5");
    assert_reaction(text("%s k < 5; when k > 2 }", queue), 9, "");
}

TEST(match_takes_the_first_token_with_partners) {
    assert_reaction(
        "token { k: int, n: int }; queue a initial [{k = 1}, {k = 2, n = 1}, {k = 3}, {k = 2, n = 2}]; queue b initial "
        "[{k = 3}, {k = 2}, {k = 1}]\n"
        "queue c initial [{k = 3}, {k = 2}, {k = 2}]; output out; transition t { from a, b, c; to out; match k }\n"
        "activity late { to b; servers 1; delay 5; finish { k = 2 } }",
        5, "out: 0(2,1) 0(3,0) 5(2,2)");
}

TEST(long_queues_are_not_searched_token_by_token) {
    static const char *const takers[] = {"from q where now >= due", "from q where id == 200000 - n; do { n += 1 }",
                                         "from q, r; match id",
                                         "from q where (id + n) % 200001 == 0 and id == 200000 - n; do { n += 1 }"};
    for (size_t i = 0; i < G_N_ELEMENTS(takers); i++) {
        const Net *net =
            parse(text("token { id: int, due: time }; queue q; queue r; register made = 0; register n = 0; output out\n"
                       "transition make { to q; when made < 50000; priority 1; do { made += 1; id = 150000 + made; due "
                       "= 50001 - made } }\n"
                       "activity feed { to r; servers 1; delay 1; finish { id = 200001 - round(now) } }\n"
                       "transition t { %s; to out }",
                       takers[i]));
        Simulator *simulator = simulator_new(net, &(LanEngineOptions){.engine = LAN_ENGINE_INTERPRET},
                                             (LoweringOptions){}, &(LanError *){nullptr});
        Machine *machine = run_start(simulator, (RunSetup){});
        while (run_advance(simulator, machine, 50000 * 1000000000L) == RUN_PAUSED) continue;
        assert_int_equal(machine->words[simulator_program(simulator)->tallies[0]].integer, i == 3 ? 0 : 50000);
        assert_true(machine->searched < 5 * machine_firings(machine));
        machine_free(machine);
        simulator_free(simulator);
    }
}

TEST(a_pause_holds_the_delays) {
    assert_reaction(
        TOKENS
        "queue q; activity feed { to q; initial 1; servers 1; when false; delay 4; finish { k = 2 } }\n"
        "activity a { from q; initial [{k = 5}]; delay k; pause when now >= 2 and now < 6; finish { observe x = k } }",
        20, "x: 8=2 9=5");
}

TEST(flows_follow_their_solutions) {
    const Net *net =
        parse("step 0.01; register x = 1.0 flow v; register v = 0.0 flow -x; register s = 0.0 flow cos(now)\n"
              "transition t { after 3; do { observe x_at = x; observe s_at = s } }");
    const LanResults *results = results_with(net, (LanRunOptions){.until = 4});
    assert_near(channel_result(results, "x_at")->mean, cos(3), 1e-9);
    assert_near(channel_result(results, "s_at")->mean, sin(3), 1e-9);
    /* An event between grid times first brings the flow up to its own time. */
    assert_reaction("step 1; register speed = 1; register x = 0.0 flow speed; transition t { when speed == 1; after "
                    "0.25; do { speed = 5 } }; watch w = x",
                    1, "w: 0=0 0.25=0.25 1=4");
}

TEST(the_fixed_step_clock_rounds_up) {
    const Net *net = parse("queue q; activity a { to q; servers 1; delay 1.2 }; activity b { from q; delay 0.1; finish "
                           "{ observe x = 2 } }\n"
                           "activity c { servers 1; initial 1; when false; delay 2.05; finish { observe x = 1 } }");
    for (LanEngine engine = LAN_ENGINE_NATIVE; engine < LAN_ENGINES; engine++)
        assert_string_equal(reaction_with(net, (LanRunOptions){.engine = {.engine = engine, .step = 1}, .until = 5}),
                            "x: 3=1 3=2 5=2");
    for (unsigned i = 1; i < 5; i++) {
        const Net *whole = read_net(text("tests/cases/%02u.lan", i), "");
        assert_string_equal(reaction_with(whole, (LanRunOptions){.engine.step = 0.5, .until = 60}),
                            reaction(whole, LAN_ENGINE_SCAN, 60));
    }
}

TEST(externs_come_only_from_plugins) {
    const Net *net = parse("extern distance(real, real): real; extern mixed(int, real, bool, time): int; extern "
                           "is_odd(int): bool; extern half_of(time): time\n"
                           "transition t { after 4; do { observe a = distance(3, now); observe b = mixed(1, 0.5, "
                           "is_odd(7), now); observe c = half_of(now) + 0.1 } }");
    LanRunOptions options = {.engine = {.plugins = (const char *[]){TEST_PLUGIN}, .plugin_count = 1}, .until = 4};
    for (options.engine.engine = LAN_ENGINE_NATIVE; options.engine.engine < LAN_ENGINES; options.engine.engine++)
        assert_string_equal(reaction_with(net, options), "a: 4=5; b: 4=-3; c: 4=2.1");
    assert_run_fails("\nextern distance(real, real): real", 2, "`plugins`");
    options.engine.engine = LAN_ENGINE_SCAN;
    assert_contains(reaction_with(parse("extern getpid(): int; watch w = getpid()"), options),
                    "no plugin defines `getpid`");
}

TEST(errors_name_the_line_and_the_time) {
    static const char *const cases[][2] = {
        {"register z = 0; transition t { after 2\ndo { z = 1 % z } }", "at time 2: division by zero"},
        {"register n = 2; transition t { after 1\ndo { n = n * n } }", "at time 6: overflow"},
        {"register a: int[2] = 0; transition t { after 1\ndo { a[round(now)] = 1 } }", "at time 2: index out of range"},
        {"activity a { servers 1\ndelay normal(0, 1) }", "negative"},
        {"transition t { after 1; do {\nobserve x = time(-1e10 * now) } }", "coarser `resolution`"},
        {"activity a { servers 1\ndelay 1.5e-9 }", "finer `resolution`"},
        {"resolution 1; activity a { servers 1\ndelay exponential(1) }", "finer `resolution`"},
        {"token { w: real }; activity a { servers 1; start { w = exponential(1e-8) }\ndelay w }", "finer `resolution`"},
        {"transition t {\nrate 1e8 }", "finer `resolution`"},
        {"transition t {\nrate -1 }", "rate is negative"},
        {"transition t {\nweight -1 }", "weight is negative"},
        {"queue q; transition t {\nto (count(q) - 1) q }", "arc is negative"},
        {"transition t { after 1; do {\nobserve x = uniform(2, 1) } }", "out of range"},
        {"\nactivity a { servers 1 }", "endless firing"},
        {"transition t { after 1; do {\nfor i in 0..1000000000000 {} } }", "loop runs too long"},
        {"token { k: int }\nqueue q; watch w = head(q).k; activity a { to q; servers 1; delay 1 }", "memory limit"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) assert_run_fails(cases[i][0], 2, cases[i][1]);
    /* A rare short draw is no error, and neither is a short delay of whole ticks. */
    results_with(parse("token { w: real }; activity a { servers 1; start { w = exponential(1e-4) }; delay w }"),
                 (LanRunOptions){.until = 10});
    assert_reaction("resolution 0.1; transition t { after 0.3; do { observe x = 1 } }", 0.6, "x: 0.3=1 0.6=1");
}

TEST(a_loss_in_one_position_of_a_match_brings_another_partner) {
    assert_reaction("token { k: int, ok: bool }; queue a initial [{k = 1}, {k = 2}]\n"
                    "queue b initial [{k = 1}, {k = 2, ok = true}]; transition drop { from a where k == 1; after 1 }\n"
                    "transition pair { from a, b; match k; when b.ok; do { observe x = k } }",
                    5, "x: 1=2");
}

TEST(a_count_reads_its_own_first_token_until_one_is_chosen) {
    static const char net[] = "token { k: int }; register n = %d; queue a initial [{k = 1}]; place once initial 1\n"
                              "queue b initial [{k = 2}, {k = 5}, {k = 5}]; watch left = count(b)\n"
                              "transition t { from (n) a, (k) b, once; do { observe x = k } }";
    assert_reaction(text(net, 0), 1, "left: 0=1; x: 0=2");
    assert_reaction(text(net, 1), 1, "left: 0=2; x: 0=1");
}

TEST(a_finish_has_one_mean_of_its_times_whether_it_waits_or_not) {
    assert_run_fails("register mark: time = 0; place narrow; transition drain { from narrow; after 1 }\n"
                     "activity a { to narrow; servers 1; delay if now % 4 < 2 then 0.5 else 2; finish { mark = (1 + "
                     "now) * 1.01e-10 } }",
                     2, "at time 41.5: the times made here");
}

TEST(a_search_meets_the_fault_behind_a_token_that_has_gone) {
    assert_run_fails("token { k: int }; register open = false; queue q initial [{k = 1}, {k = 0}]\n"
                     "transition t { from q where 1 / k > 0; when open }; transition drop { from q; after 1 }",
                     2, "at time 1: division by zero");
}

static const char *with_input(const char *csv) {
    const Net *net =
        parse("token { k: int, w: real }; input in; input other; output out; transition t { from in; to out }");
    return reaction_with(net, (LanRunOptions){.engine.input = scratch_file("input.csv", csv), .until = 9});
}

TEST(arrivals_are_read_as_people_save_them) {
    static const char *const files[] = {
        "time,input,k,w\n1,in,5,0.5\n1,in,0,0\n2.5,in,7,0\n",
        "\xEF\xBB\xBFTime;Input;K;W;\r\n\r\n2,5;IN;7;;\r\n;;;;\r\n1;in;5;0,5;\r\n1;\"in\";;;",
        "w\tinput\ttime\tk\r0.5\t in \t1\t5.0\r\tin\t1\r0\tin\t25e-1\t7\r"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        assert_string_equal(with_input(files[i]), "out: 1(5,0.5) 1(0,0) 2.5(7,0)");
    assert_contains(with_input("time,input,kk\n"), "unknown column `kk`");
    assert_contains(with_input("time,input\n1,inn\n"), "unknown input `inn`");
    assert_contains(with_input("time,input,k\n1,in,0.5\n"), "`0.5` in column `k` is not an int");
    assert_contains(with_input("time,input,w\n1,in,0,5\n"), "column that has no name");
    assert_contains(with_input("time,input\n-1,in\n"), "before time 0");
}

RUN_TESTS(T(queues_have_their_disciplines), T(statements_see_the_marking_before_the_event), T(arcs_count_and_make_room),
          T(a_blocked_token_keeps_its_server), T(an_after_timer_is_dropped_at_any_break),
          T(conditions_on_the_clock_change_at_their_tick), T(a_stop_ends_the_run_at_rest),
          T(weights_choose_among_the_enabled), T(a_rate_timer_is_redrawn_only_when_its_rate_changes),
          T(where_takes_from_anywhere), T(match_takes_the_first_token_with_partners),
          T(long_queues_are_not_searched_token_by_token), T(a_pause_holds_the_delays), T(flows_follow_their_solutions),
          T(the_fixed_step_clock_rounds_up), T(externs_come_only_from_plugins), T(errors_name_the_line_and_the_time),
          T(a_loss_in_one_position_of_a_match_brings_another_partner),
          T(a_search_meets_the_fault_behind_a_token_that_has_gone),
          T(a_count_reads_its_own_first_token_until_one_is_chosen),
          T(a_finish_has_one_mean_of_its_times_whether_it_waits_or_not), T(arrivals_are_read_as_people_save_them))
