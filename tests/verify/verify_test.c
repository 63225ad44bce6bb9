#include "tests/support/support.h"
#include "verify/exact/inputs.h"

static const LanVerdict *compare(const char *first, const char *second) {
    return verdict_with(parse(first), parse(second), (LanVerifyOptions){.seed = 1, .has_until = true, .until = 20000});
}

static void assert_witness(const char *first, const char *second, const char *expected) {
    const LanVerdict *verdict = compare(first, second);
    const LanWitness *witness = &verdict->witness;
    assert_int_equal(verdict->verdict, LAN_DIFFERENT);
    assert_string_equal(text("%s at %s: %s | %s", witness->channel ? witness->channel : "-",
                             witness->time ? witness->time : "-", witness->first, witness->second),
                        expected);
}

static const char *counter(const char *statements) {
    return text("register n = 0; transition t { after 1; do { n += 1; %s } }", statements);
}

TEST(the_first_entry_that_differs_is_named) {
    skip_if_brief();
    assert_witness(counter("observe x = n"), counter("observe x = min(n, 9999)"),
                   "x at 10000: 10000 at time 10000 | 9999 at time 10000");
    assert_witness(counter("observe x = n; observe y = n"), counter("observe x = n % 70; observe y = n % 50"),
                   "y at 50: 50 at time 50 | 0 at time 50");
    assert_witness(counter("observe x = 1"), counter("if n < 7 { observe x = 1 }"),
                   "x at 7: 1 at time 7 | no entry by then");
    assert_witness(counter("observe x = n * 0.1"), counter("observe x = n / 10"),
                   "x at 3: 0.30000000000000004 at time 3 | 0.3 at time 3");
    assert_witness("token { k: int }; output o; transition t { to o; after 1 }",
                   "token { k: int }; output o; transition t { to o; after 1; do { k = 2 } }",
                   "o at 1: {k = 0} at time 1 | {k = 2} at time 1");
}

TEST(what_is_not_part_of_the_reaction_does_not_count) {
    assert_int_equal(
        compare(counter("observe x = n; observe y = n"), counter("observe y = n * 1.0; observe x = time(n)"))->compared,
        40000);
    assert_int_equal(
        compare(counter("observe x = now"), text("resolution 0.5; %s", counter("observe x = now")))->verdict,
        LAN_EQUIVALENT);
}

TEST(the_nets_must_end_alike) {
    const char *plain = counter("if n < 3 { observe x = n }");
    assert_witness(text("%s; stop when n == 5", plain), text("%s; stop when n == 6", plain), "- at 5: stops | goes on");
    assert_witness(plain, counter("if n < 3 { observe x = n }; n += 0 % (5 - n)"),
                   "- at 5: goes on | fails on line 1 at time 5: division by zero");
    assert_true(compare(text("%s; stop when n == 5", plain), text("%s; stop when now >= 5 and n > 4", plain))->proved);
    LanError *error = nullptr;
    assert_null(lan_verify(parse(counter("observe x = 1 / (5 - n)")), parse(counter("observe x = 1 / (5 - n)")),
                           nullptr, &error));
    assert_true(error->in_run);
    lan_error_free(error);
}

TEST(a_channel_that_only_one_has_is_a_difference) {
    assert_witness("watch a = 1", "watch a = 1; watch b = 1", "b at -: has no such channel | has it as watch");
}

TEST(comparing_nothing_is_inconclusive) {
    assert_int_equal(compare("queue q", "queue q")->verdict, LAN_INCONCLUSIVE);
    assert_int_equal(compare(counter("if n < 0 { observe x = 1 }"), counter("if n < 0 { observe x = 2 }"))->verdict,
                     LAN_INCONCLUSIVE);
}

TEST(open_nets_get_arrivals) {
    const char *start = "token { k: int }; input in; output out; activity a { from in; to out; delay";
    const LanVerdict *verdict = compare(text("%s 1 }", start), text("%s if k == 731 then 2 else 1 }", start));
    assert_int_equal(verdict->verdict, LAN_DIFFERENT);
    assert_string_equal(verdict->witness.input, "time,input,\"k\"\n0,\"in\",731\n");
    assert_string_equal(verdict->witness.firings[0].items[1], "1 a finish");
}

TEST(without_a_horizon_the_check_still_ends) {
    static const char *const nets[] = {"transition t { rate 1; do { observe x = 1 } }",
                                       "transition t { after 1e8; do { observe x = 1 } }",
                                       "step 0.1; register x = 0.0 flow 0; watch w = x"};
    for (size_t i = 0; i < G_N_ELEMENTS(nets); i++)
        assert_int_equal(verdict_with(parse(nets[i]), parse(nets[i]), (LanVerifyOptions){})->verdict, LAN_EQUIVALENT);
}

static const LanVerdict *by_default(const char *first, const char *second) {
    return verdict_with(parse(first), parse(second), (LanVerifyOptions){.seed = 1, .effort = 0.05});
}

TEST(forced_ties_show_a_fault_of_order) {
    const char *race =
        "queue q initial 1; transition a { from q; to q; after exponential(1.1); do { observe x = 1 } }\n"
        "transition b { from q; to q; after exponential(0.7); do { observe x = 2 }; priority";
    const LanVerdict *verdict = by_default(text("%s 0 }", race), text("%s 1 }", race));
    assert_true(verdict->verdict == LAN_DIFFERENT && verdict->witness.ties);
    /* The same draws, spelt otherwise, are coarsened alike. */
    assert_int_equal(by_default("transition t { after exponential(2); do { observe x = uniform(0, 4) } }",
                                "transition t { after 2 * exponential(1); do { observe x = 4 * uniform(0, 1) } }")
                         ->verdict,
                     LAN_EQUIVALENT);
}

TEST(what_never_fired_is_named) {
    const char *net = "queue q; transition t { rate 1; do { if now > 0 { observe x = 1 } } }; activity idle { from q }";
    LanNames missed = by_default(net, net)->nets[1].uncovered;
    assert_string_equal(text("%s, %s, %s", missed.items[0], missed.items[1], missed.items[2]),
                        "idle.start, t: `if` false on line 1, idle.finish");
}

TEST(only_a_state_that_recurs_is_a_proof) {
    skip_if_brief();
    const char *line =
        "token { born: time }; queue q by born; activity a { to q; servers 1; delay 3; finish { born = now } }\n"
        "activity b { from q; delay 7; finish { observe x = now - born";
    assert_true(by_default(text("%s } }", line), text("%s + 0 } }", line))->proved);
    assert_string_equal(
        by_default(text("%s } }", line), text("%s + (if born - now < -7 then 1 else 0) } }", line))->proof,
        "recurrence");
    static const char *const late[] = {" + (if now > 1e9 then 1 else 0) } }", " + floor(now / 1e9) } }",
                                       " + div(n, 1000000000); n += 1 } }; register n = 0",
                                       (" + (if born - seen > 1e9 then 1 else 0) } }; token { seen: time }; transition "
                                        "never { when false; do { seen = now } }")};
    for (size_t i = 0; i < G_N_ELEMENTS(late); i++) {
        const LanVerdict *verdict = by_default(text("%s } }", line), text("%s%s", line, late[i]));
        assert_true(verdict->verdict == LAN_INCONCLUSIVE && !verdict->proved);
    }
}

TEST(renamed_streams_and_channels_are_recognised) {
    const char *first = "transition t { rate 1; do { observe x = 1 } }";
    assert_true(by_default(first, "transition u { rate 1; do { observe x = 1.0 } }")->proved);
    assert_contains(
        by_default(first, "activity u { servers 1; delay exponential(1); finish { observe x = 1 } }")->reason,
        "different streams");
    scratch_file("a.lan", "net a { watch old = 1; watch extra = 2 }"), scratch_file("b.lan", "net b { watch new = 1 }");
    assert_contains(shell("lanfold verify a.lan b.lan").out, "--keep");
    assert_int_equal(shell("lanfold verify a.lan b.lan --map old=new --keep old").code, 0);
}

TEST(the_witness_command_reproduces_the_difference) {
    const char *start = "net n { token { k: int }; input in; activity a { from in; servers 1; delay exponential(1); "
                        "finish { observe x = k";
    scratch_file("a.lan", text("%s } } }", start)), scratch_file("b.lan", text("%s + div(count(in), 3) } } }", start));
    json_t *found = shell_json("lanfold verify a.lan b.lan --json --junit report.xml; true");
    Execution again = shell("%s", json_string_value(json_at(found, "witness/command")));
    assert_contains(again.out, json_string_value(json_at(found, "witness/second")));
    assert_int_equal(again.code, 1);
    assert_string_equal(shell("printf %%s '%s' | wc -l", json_string_value(json_at(found, "witness/input"))).out,
                        "5\n");
    assert_contains(file_text(scratch_path("report.xml")), "<failure>different on channel `x`");
}

static LanVerdictKind in_law(const char *first, const char *second, uint64_t seed, double effort) {
    const Net *a = parse(text("transition t { after exponential(1); do { observe x = %s } }", first));
    const Net *b = parse(text("transition u { after gamma(1, 1); do { observe x = %s } }", second));
    return verdict_with(a, b,
                        (LanVerifyOptions){.preserve = LAN_DISTRIBUTION,
                                           .seed = seed,
                                           .has_until = true,
                                           .until = 300,
                                           .effort = effort,
                                           .hasty = true})
        ->verdict;
}

TEST(laws_are_judged_within_their_error_rates) {
    skip_if_brief();
    unsigned equal[3] = {}, apart[3] = {};
    for (uint64_t seed = 0; seed < 30; seed++) {
        equal[in_law("exponential(2)", "weibull(1, 2)", seed, 1)]++;
        apart[in_law("exponential(2)", "exponential(2.2)", seed, 1)]++;
    }
    print_message("equal laws: %u equivalent, %u different; 10%% apart: %u equivalent, %u different\n", equal[0],
                  equal[1], apart[0], apart[1]);
    assert_true(!equal[LAN_DIFFERENT] && equal[LAN_EQUIVALENT] >= 29 && !apart[LAN_EQUIVALENT] &&
                apart[LAN_DIFFERENT] >= 29);
    assert_int_equal(in_law("exponential(2)", "uniform(0, 4)", 1, 1), LAN_DIFFERENT);
    assert_int_equal(in_law("normal(0, 1)", "-normal(0, 1)", 1, 1), LAN_EQUIVALENT);
    assert_int_equal(in_law("pareto(1.1, 1)", "pareto(1.1, 1)", 1, 1e-4), LAN_INCONCLUSIVE);
}

static const char *by_traces(const char *first, const char *second) {
    const LanVerdict *verdict =
        verdict_with(parse(first), parse(second), (LanVerifyOptions){.preserve = LAN_TRACES, .max_states = 1000});
    return verdict->proved                     ? "proved"
           : verdict->verdict == LAN_DIFFERENT ? text("%s | %s", verdict->witness.first, verdict->witness.second)
                                               : verdict->reason;
}

TEST(traces_are_compared_exhaustively) {
    const char *ring = "queue p initial 1; queue q; transition a { from p; to q; do { observe a = 1 } }; transition b "
                       "{ from q; to p; do { observe b = 1 } }";
    assert_string_equal(
        by_traces(ring,
                  "queue p initial 1; queue m; queue q; transition a { from p; to m; do { observe a = 1 } }\n"
                  "transition hidden { from m; to q; after 5 }; transition b { from q; to p; do { observe b = 1 } }"),
        "proved");
    assert_string_equal(by_traces(ring, text("%s; transition c { from q; to q; do { observe a = 1 } }", ring)),
                        "cannot show the last of these | can show: a=1; a=1");
    assert_string_equal(by_traces(ring, text("%s; transition quit { from q }", ring)),
                        "cannot deadlock | can deadlock, after a quit");
    assert_string_equal(by_traces("queue p initial 2; transition t { from p }; watch w = count(p)",
                                  "queue p initial 2; transition t { from 2 p }; watch w = count(p)"),
                        "cannot show the last of these | can show: w=0");
    assert_contains(by_traces("queue p; transition t { to p }", "queue p; transition t { to p }"), "budget");
}

TEST(never_is_one_time_on_every_clock) {
    const char *endless = counter("observe x = now + never");
    assert_int_equal(compare(endless, text("resolution 0.5; %s", endless))->verdict, LAN_EQUIVALENT);
    assert_int_equal(compare(endless, counter("observe x = inf"))->verdict, LAN_EQUIVALENT);
    assert_int_equal(compare(endless, counter("observe x = never - 1"))->verdict, LAN_DIFFERENT);
}

TEST(a_time_that_fails_in_the_second_net_is_a_difference) {
    const LanVerdict *verdict = by_default(counter("observe x = now"), counter("observe x = now + 0 * sqrt(5 - n)"));
    assert_int_equal(verdict->verdict, LAN_DIFFERENT);
    assert_contains(verdict->witness.second, "fails on line 1 at time 6");
}

TEST(schedules_and_keys_recur_but_the_end_of_the_clock_does_not) {
    const char *shifts = "token { born: time }; queue q; transition a { to q; after 2; do { born = now } }\n"
                         "activity b { from q by -born; servers schedule([0, 4], [3, 0], 8); delay 1\n"
                         "finish { observe x = now - [born, now][argmin(born, now)] } }";
    assert_true(by_default(shifts, shifts)->proved);

    const char *ticking = "transition t { after 1; do { observe x = %s } }";
    assert_false(by_default(text(ticking, "true"), text(ticking, "now + never - now > 1e9"))->proved);
}

TEST(arrivals_aim_at_the_cells_of_tables) {
    const char *source = "token { k: int }; const special = [5, 731, 9]; register i = 1; input in\n"
                         "transition t { from in; do { observe x = %s } }";
    assert_int_equal(by_default(text(source, "false"), text(source, "k == special[i]"))->verdict, LAN_DIFFERENT);
}

TEST(forced_ties_meet_the_delays_in_tables) {
    const char *race = "const stay = [0.37, 0.37]; queue q initial 1; register i = 0\n"
                       "transition a { from q; to q; after exponential(0.4); do { observe x = 1 } }\n"
                       "transition b { from q; to q; after stay[i]; do { observe x = 2 }; priority %d }";
    assert_int_equal(by_default(text(race, 0), text(race, 1))->verdict, LAN_DIFFERENT);
}

TEST(the_attributes_that_the_reader_adds_do_not_count) {
    const char *ports = "token { k: int }; input in; output out; queue agent initial [{k = 7}]";
    assert_int_equal(by_default(text("%s; activity a { from in; borrow agent; to out; delay agent.k }", ports),
                                text("%s; activity a { from in; to out; servers 1; delay 7 }", ports))
                         ->verdict,
                     LAN_EQUIVALENT);

    const char *carrier = "transition t { from in; unload hold to out; load (min(count(agent), 1)) agent into hold }";
    const char *plain = "transition t { from in; do { observe x = 1 } }";
    g_autoptr(GString) arrivals = generate_inputs(
        (const Net *[]){parse(text("%s; queue hold; %s", ports, carrier)), parse(text("%s; %s", ports, plain))},
        &(InputPlan){1, .count = 1});
    assert_true(g_str_has_prefix(arrivals->str, "time,input,\"k\"\n"));
}

TEST(an_arc_that_puts_nothing_shows_nothing) {
    const char *source = "queue p initial 2; output o; transition t { from p; %s }";
    assert_string_equal(by_traces(text(source, "to o if count(p) > 2"), text(source, "")), "proved");
    assert_contains(by_traces(text(source, "to o if count(p) > 1"), text(source, "")), "can show: o=1");
}

TEST(a_copy_of_a_stream_is_distorted_and_renamed_as_its_original) {
    const char *source = "transition t { after exponential(1) @ \"s\"%s; do { observe x = uniform(0, 1) @ %s } }";
    LanVerifyOptions options = {.effort = 0.05, .sampled = true};
    assert_int_equal(
        verdict_with(parse(text(source, "", "\"u\"")), parse(text(source, "[1]", "\"v\"[2]")), options)->verdict,
        LAN_EQUIVALENT);
}

RUN_TESTS(T(forced_ties_show_a_fault_of_order), T(what_never_fired_is_named), T(only_a_state_that_recurs_is_a_proof),
          T(renamed_streams_and_channels_are_recognised), T(the_witness_command_reproduces_the_difference),
          T(laws_are_judged_within_their_error_rates), T(traces_are_compared_exhaustively),
          T(the_first_entry_that_differs_is_named), T(what_is_not_part_of_the_reaction_does_not_count),
          T(the_nets_must_end_alike), T(a_channel_that_only_one_has_is_a_difference),
          T(comparing_nothing_is_inconclusive), T(open_nets_get_arrivals), T(without_a_horizon_the_check_still_ends),
          T(never_is_one_time_on_every_clock), T(a_time_that_fails_in_the_second_net_is_a_difference),
          T(schedules_and_keys_recur_but_the_end_of_the_clock_does_not), T(arrivals_aim_at_the_cells_of_tables),
          T(forced_ties_meet_the_delays_in_tables), T(the_attributes_that_the_reader_adds_do_not_count),
          T(an_arc_that_puts_nothing_shows_nothing), T(a_copy_of_a_stream_is_distorted_and_renamed_as_its_original))
