/* Computed arcs, keys, schedules, borrowing, groups, interruption and `never`, each against times worked out by hand.
 */
#include "tests/support/support.h"

#define THREE "token { k: int }; queue q initial [{k = 1}, {k = 2}, {k = 3}]\n"

TEST(the_arcs_of_to_are_read_after_the_statements) {
    assert_reaction(THREE "for i in 2..4 { output o[i] }\ntransition t { from q; to o[k]; after 1; do { k += 1 } }", 9,
                    "o[2]: 1(2); o[3]: 2(3); o[4]: 3(4)");
    assert_reaction(THREE "output odd; output even\ntransition t { from q; to odd if rest == 1, 2 even if rest == 0; "
                          "do { let rest = k % 2 } }",
                    0, "even: 0(2) 0(2); odd: 0(1) 0(3)");
    assert_reaction(THREE "output o; transition t { from q; to (k) o if k == 0; do { if k == 2 { k = 0 } } }", 0,
                    "o: 0(0) 0(0)");
    assert_reaction(THREE "for i in 1..2 { output o[i] }\ntransition t { from q; to o[k] if k < 3 }", 0,
                    "o[1]: 0(1); o[2]: 0(2)");
    assert_run_fails(THREE "for i in 1..2 { output o[i] }\ntransition t { from q; to o[k] }", 3, "index out of range");
}

TEST(a_drawn_route_draws_once) {
    const Net *net = parse("for i in 0..2 { output o[i] }; transition t { after 1; to o[discrete(1, 2, 1)] }");
    const LanResults *results = results_with(net, (LanRunOptions){.until = 4000});
    int64_t counts[3];
    for (int i = 0; i < 3; i++) counts[i] = (int64_t)channel_result(results, text("o[%d]", i))->count;
    assert_int_equal(counts[0] + counts[1] + counts[2], 4000);
    assert_in_range(counts[1], 1850, 2150);
}

TEST(only_the_chosen_position_blocks) {
    const char *lines =
        "for i in 0..1 { queue l[i] capacity 1; transition out[i] { from l[i]; after 10; do { observe left = k } } }\n";
    assert_reaction(text(THREE "%sactivity a { from q; to l[k %% 2]; servers 1; delay 1; finish { if k > 0 { k += 1 }; "
                               "observe done = k } }",
                         lines),
                    15, "done: 1=2 2=3 11=4; left: 11=2 12=3");
    assert_reaction(
        text(THREE
             "%sregister c: int[2] = 0\ntransition t { from q; to l[c[1]]; do { c[k %% 2] = 1; observe done = k } }",
             lines),
        5, "done: 0=1");
    assert_refused(text(THREE "%stransition t { after 1; to l[uniform_int(0, 1)] }", lines), 3, "decide it earlier");
    assert_refused(
        text(THREE "%sregister r = 0; transition t { after 1; to l[r]; do { for i in 0..2 { r = i } } }", lines), 3,
        "a draw or a loop");
}

TEST(an_arc_of_from_may_be_computed_or_conditional) {
    assert_reaction(THREE "for i in 1..3 { queue tool[i] initial if i == 3 then 0 else 1 }; output o\ntransition t { "
                          "from q, tool[k]; to o }",
                    0, "o: 0(1) 0(2)");
    assert_reaction(THREE "place key; output o; transition t { from q, key if k == 3; to o }", 0, "o: 0(1) 0(2)");
    assert_refused(THREE "transition t { from q where k > 1 if k < 3 }", 2, "take no `if`");
}

TEST(a_key_on_an_arc_is_worked_out_at_each_taking) {
    assert_reaction(
        THREE "register aim = 3; output o\ntransition t { from q by abs(k - aim); to o; after 1; do { aim = 0 } }", 9,
        "o: 1(3) 2(1) 3(2)");
    assert_reaction(THREE "output o; transition t { from q where k < 3 by -k; to o }", 0, "o: 0(2) 0(1)");
    assert_reaction(THREE "output o; transition t { from q by if k == 1 then sqrt(-1) else 0.0; to o }", 0,
                    "o: 0(2) 0(3) 0(1)");
    assert_refused(THREE "transition t { from q by k * now; when k > 1 }", 2, "move that test into `where`");
}

TEST(a_taken_token_is_read_as_it_was) {
    const char *stock = THREE "queue stock initial [{k = 3}, {k = 1}]\n";
    assert_reaction(text("%stransition t { from q where k != 2, stock where k == q.k; do { k = 9; observe x = 10 * q.k "
                         "+ stock.k } }",
                         stock),
                    0, "x: 0=11 0=33");
    assert_refused(text("%stransition t { from q where k == stock.k, stock }", stock), 3, "earlier in `from`");
    assert_refused(text("%stransition t { from q; do { k = stock.k } }", stock), 3, "takes no token from `stock`");
    assert_refused(text("%stransition t { from q, stock if k > 1; do { k = stock.k } }", stock), 3, "may take nothing");
    assert_refused(text("%sactivity a { from q, stock; finish { k = stock.k } }", stock), 3, "`borrow` it");
    assert_refused(text("%swatch w = stock.k", stock), 3, "`head(stock).k`");
    assert_refused(text("%stransition t { from (stock.k) q, stock }", stock), 3, "earlier in `from`");
}

TEST(a_schedule_changes_at_its_very_times) {
    assert_reaction("register s = schedule([0, 2, 2.5], [1, 5, 3], 4); watch w = s", 8,
                    "w: 0=1 2=5 2.5=3 4=1 6=5 6.5=3 8=1");
    assert_reaction("watch w = schedule([0, 2], [true, false])", 1e9, "w: 0=1 2=0");
    assert_reaction("register s: real = schedule([0, 1], [1, 3], 2)\ntransition t { after 1; priority 9; do { observe "
                    "x = s / 2 } }",
                    2, "x: 1=1.5 2=0.5");
    assert_reaction("net A(n = 0) { watch w = n; watch v = n + 1 }\nnet b { part a = A(n = schedule([0, 1], [4, 6])) }",
                    5, "a.v: 0=5 1=7; a.w: 0=4 1=6");
    assert_int_equal(parse_with("net n(s = schedule([0, 1], [4, 6])) { watch w = s }", "s=3")->elements.count, 0);

    assert_refused("\nregister s = schedule([1, 2], [1, 2])", 2, "starts at time 0");
    assert_refused("\nregister s = schedule([0, 2, 2], [1, 2, 3])", 2, "must rise");
    assert_refused("\nregister s = schedule([0, 2], [1, 2], 2)", 2, "period");
    assert_refused("\nregister s = schedule([0, 2], [1])", 2, "2 times, but 1 values");
    assert_refused("\nregister s = schedule(0, 1)", 2, "one row");
    assert_refused("register s = schedule([0, 2], [1, 2])\ntransition t { after 1; do { s = 3 } }", 2,
                   "cannot be assigned");
    assert_refused("register s = schedule([0, 2], [1, 2])\ntransition t { after 1; priority 2000000000 }", 2,
                   "must be under");
    assert_refused("net P { register n = schedule([0, 5], [0, 1]) }\nnet t { register m = 0; part p = P { n = m } }", 2,
                   "read `p.n`");
    assert_refused("import \"components.lan\"\nnet t {\npart p = Station(servers = 0.5) }", 3, "with these arguments");
}

TEST(those_in_service_finish_when_the_servers_fall) {
    const char *desk = "queue q initial 5\nactivity a { from q; servers schedule([0, 1, 5], [2, 0, 1]); delay 3; "
                       "finish { observe x = 1 } }";
    assert_reaction(desk, 20, "x: 3=1 3=1 8=1 11=1 14=1");
    assert_reaction("queue q initial 3; register n = 1\nactivity a { from q; servers n; delay 1; finish { n += 1; "
                    "observe x = n } }",
                    9, "x: 1=2 2=3 2=4");

    Net *net = parse(desk);
    lan_net_watch_all(net);
    assert_string_equal(reaction(keeping(net, "a.utilisation,a.servers"), LAN_ENGINE_INTERPRET, 20),
                        "a.servers: 0=2 1=0 5=1; a.utilisation: 0=1 3=0 5=1 14=0");
    assert_refused("queue q\nactivity a { from q; servers schedule([0, 1], [-2, -1]) }", 2, "negative");
}

TEST(a_limit_of_inf_is_none) {
    const char *source = "net n(room = inf) { queue q capacity room; transition t { to q; after 1 }\nactivity a { from "
                         "q; servers room; delay 9 }; watch w = count(q) + count(a) }";
    assert_string_equal(reaction(parse(source), LAN_ENGINE_INTERPRET, 3), "w: 0=0 1=1 2=2 3=3");
    assert_string_equal(reaction(parse_with(source, "room=1"), LAN_ENGINE_INTERPRET, 3), "w: 0=0 1=1 2=2");
    assert_refused("\nqueue q capacity 1.5", 2, "expected an int");
}

#define AGENTS \
    "token { k: int, skill: int }; queue q initial [{k = 2}, {k = 1}, {k = 1}]\nqueue agent initial [{skill = 3}, " \
    "{skill = 1}]\n"

TEST(a_borrowed_token_comes_back_unchanged) {
    assert_reaction(AGENTS "activity a { from q; borrow agent where agent.skill >= k by agent.skill; delay "
                           "agent.skill\nfinish { skill = 7; observe by = agent.skill } }\n"
                           "watch first = 10 * head(agent).skill + head(agent).k",
                    9, "by: 1=1 2=1 3=3; first: 0=0 2=10");
    assert_reaction(AGENTS "transition hire { to agent; after 1; when count(q) > 0; do { k = 5; skill = 2 } }\n"
                           "activity a { from q; borrow agent where agent.k == 5; delay 0.25; finish { observe by = "
                           "agent.k + agent.skill } }",
                    9, "by: 1.25=7 1.5=7 1.75=7");
    assert_reaction(AGENTS "queue room initial [{k = 8}]\nactivity a { from q; borrow agent, room; delay 1; finish { "
                           "observe x = 10 * room.k + agent.skill } }",
                    9, "x: 1=83 2=81 3=83");

    assert_refused(AGENTS "activity a { borrow agent; servers 1 }", 3, "no token of its own");
    assert_refused(AGENTS "activity a { from q; borrow 2 agent }", 3, "one token");
    assert_refused(AGENTS "activity a { from q, agent; borrow agent }", 3, "already");
    assert_refused(AGENTS "activity a { from q; borrow agent; initial 1 }", 3, "borrowed nothing");
    assert_refused(AGENTS "queue p; activity a { from q, p; match k; borrow agent }", 3, "`match`");
}

TEST(members_of_a_group_keep_their_attributes) {
    const char *riders = "token { k: int }; queue q initial [{k = i} for i in 1..5]; queue hold; queue off\ntransition "
                         "note { from off; do { observe x = k } }\n";
    assert_reaction(text("%sactivity a { load 2 q into hold; delay 6 - head(q).k; unload hold to off }", riders), 9,
                    "x: 3=3 3=4 5=1 5=2");
    assert_reaction(text("%stransition pack { from q; load 2 q into hold; to off }", riders), 9, "x: 0=1");
    assert_reaction(
        text("%splace bus initial 1\nactivity ride { from bus; to bus; load (min(count(q), 3)) q into hold; delay 1\n"
             "finish { k += 1; let stop_ = k }; unload hold where k %% 3 == stop_ %% 3 to off }",
             riders),
        4, "x: 1=1 2=2 2=5 3=3 4=4");
    assert_reaction(text("%squeue boxes; queue truck; queue dock\ntransition pack { load 2 q into hold; to boxes }\n"
                         "activity drive { load 2 boxes into truck; delay 1; unload truck to dock }\ntransition open { "
                         "from dock; after 1; unload hold to off }",
                         riders),
                    9, "x: 2=1 2=2 3=3 3=4");

    assert_refused(text("%squeue small capacity 1; transition t { load 2 q into small }", riders), 3, "can be full");
    assert_refused(text("%splace one; transition t { from q; unload hold to one }", riders), 3, "can be full");
    assert_refused(text("%stransition t { load 2 q into q }", riders), 3, "of its own");
    assert_refused(text("%stransition t { from q; unload 2 hold to off }", riders), 3, "no count");
}

#define SERVE "activity a { from q; servers 2; delay 4 * k; finish { observe done = k }; "

TEST(a_token_can_be_taken_out_with_its_remaining_time) {
    const char *cancel = "place once initial 1\ntransition cancel { from a %s, once; when now >= 3; do { observe left "
                         "= remaining(a) } }";
    assert_reaction(text(THREE SERVE "}\n%s", text(cancel, "")), 30, "done: 8=2 15=3; left: 3=1");
    assert_reaction(text(THREE SERVE "}\n%s", text(cancel, "by -remaining(a)")), 30, "done: 4=1 15=3; left: 3=5");
    assert_reaction(text(THREE SERVE "pause when now >= 1 and now < 5 }\n%s", text(cancel, "where k == 2")), 30,
                    "done: 8=1 17=3; left: 3=7");
    assert_reaction(text(THREE SERVE "until k != 1 or now >= 9; initial [{k = 0}] }\n%s", text(cancel, "where k == 2")),
                    30, "done: 0=0 9=1 15=3; left: 3=5");
    assert_reaction(THREE SERVE
                    "}\ntransition early { from a where remaining(a) <= 1 and k == 2; do { observe cut = k } }",
                    30, "cut: 7=2; done: 4=1 16=3");
    assert_reaction(AGENTS "activity a { from q; borrow agent by -agent.skill; servers 1; delay 5 }\ntransition cut { "
                           "from a; after 1; do { observe cut = k } }\nwatch free = count(agent)",
                    9, "cut: 1=2 2=1 3=1; free: 0=1 3=2");

    assert_reaction(THREE SERVE "pause when now >= 1 and now < 5 }; for i in 0..1 { channel c[i]: int }\n"
                                "transition early { from a where remaining(a) <= 1 and k == 2; do { observe c[if "
                                "remaining(a) == 1 then 1 else 0] = k } }",
                    30, "c[1]: 11=2; done: 8=1 20=3");

    assert_reaction("activity a { servers 1; delay never }; transition t { from a; after 1; do { observe x = "
                    "remaining(a) == never } }",
                    1, "x: 1=1");

    assert_run_fails(THREE "activity a { from q; delay k - 2 }; transition t { from a; after 9 }", 2, "negative");
    assert_refused(THREE SERVE "}\nactivity b { from a }", 3, "not a position");
    assert_refused(THREE SERVE "}\ntransition t { from q; do { observe x = remaining(a) } }", 3,
                   "takes no token from `a`");
    assert_refused(THREE SERVE "}; transition t { from a; after 1 }\nwatch w = blocked(a)", 3, "`blocked` cannot");
}

TEST(an_activity_that_can_be_interrupted_has_a_utilisation_and_a_load) {
    const char *source = "queue q; transition come { to q; rate 1 }\nactivity a { from q; servers 2; delay 1.5 "
                         "}\ntransition t { from a; when now < 0 }";
    Net *net = parse(source);
    lan_net_watch_all(net);
    assert_mean(results_with(net, (LanRunOptions){.until = 1e5}), "a.utilisation", 0.75, 0.03);

    const char *shifts = "net n { queue q; transition come { to q; rate 1 }\nactivity a { from q; servers schedule([0, "
                         "10], [3, 0], 20); delay 3 } }";
    assert_contains(shell("lanfold check %s", scratch_file("shifts.lan", shifts)).out, "`a` is offered a load of");
    const char *slow = "net n { queue q; transition come { to q; rate 1 }\nactivity a { from q; servers 1; delay 2 }; "
                       "transition t { from a; when now < 0 } }";
    assert_contains(shell("lanfold check %s", scratch_file("slow.lan", slow)).out, "`a` is offered a load of");
}

TEST(a_delay_past_the_end_of_the_clock_never_ends) {
    const char *lift =
        "net lift(patience = 5.0) { queue riders; output gone; transition come { to riders; after 1; when now < 2.5 }\n"
        "transition full { from 2 riders; to 2 gone }; transition tired { from riders; to gone; after patience } }";
    const char *endless[] = {"patience=1e30", "patience=never", "patience=inf"};
    for (size_t i = 0; i < G_N_ELEMENTS(endless); i++)
        assert_string_equal(reaction(parse_with(lift, endless[i]), LAN_ENGINE_INTERPRET, 100), "gone: 2() 2()");

    assert_reaction(THREE "activity a { from q; delay if k == 2 then never else time(k); finish { observe x = k } }",
                    1e9, "x: 1=1 3=3");
    assert_reaction("register due: time = 0\ntransition t { after 1; when due == 0; do { due = now + inf } }; watch w "
                    "= due > 0 and now >= due",
                    1e9, "w: 0=0");
}

TEST(times_near_the_end_of_the_clock_are_written_exactly) {
    assert_reaction("resolution 0.001; watch w = never - (never - 1); register r = never - 1; watch v = never - r", 0,
                    "v: 0=1; w: 0=1");
}

TEST(a_run_that_uses_up_the_clock_says_so) {
    const Net *net = parse(
        "register n = 0; activity a { servers 1; delay 1e8; finish { n += 1 } }; stop when n > 1000; watch w = n");
    assert_contains(reaction_with(net, (LanRunOptions){.until = LAN_UNTIL_STOP}), "the clock ran out");
}

RUN_TESTS(T(the_arcs_of_to_are_read_after_the_statements), T(a_drawn_route_draws_once),
          T(only_the_chosen_position_blocks), T(an_arc_of_from_may_be_computed_or_conditional),
          T(a_key_on_an_arc_is_worked_out_at_each_taking), T(a_taken_token_is_read_as_it_was),
          T(a_schedule_changes_at_its_very_times), T(those_in_service_finish_when_the_servers_fall),
          T(a_limit_of_inf_is_none), T(a_limit_of_inf_is_none), T(a_borrowed_token_comes_back_unchanged),
          T(members_of_a_group_keep_their_attributes), T(a_token_can_be_taken_out_with_its_remaining_time),
          T(an_activity_that_can_be_interrupted_has_a_utilisation_and_a_load),
          T(a_delay_past_the_end_of_the_clock_never_ends), T(times_near_the_end_of_the_clock_are_written_exactly),
          T(a_run_that_uses_up_the_clock_says_so))
