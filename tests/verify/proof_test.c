/* What `verify` proves, what it doubts, and what it says of both. */
#include "tests/support/support.h"

static const char ORDERS[] =
    "net orders(load = 0.7, workers = 4, room = 200) {\n"
    "  token { born: time, id: int, size: real, tries: int }\n"
    "  register next_id = 0\n"
    "  queue incoming; queue buffer capacity room; queue worked; queue backoff; queue checked; queue packed\n"
    "  activity arrive { to incoming; servers 1; delay exponential(1 / (load * workers))\n"
    "    finish { born = now; id = next_id; next_id += 1; size = lognormal(0, 1) } }\n"
    "  transition admit { from incoming; to buffer; priority 1 }\n"
    "  transition reject { from incoming; do { observe rejected = id } }\n"
    "  activity work { from buffer; to worked; servers workers; delay exponential(1) }\n"
    "  transition ok { from worked; to checked; weight 0.98 }\n"
    "  transition fail { from worked; to backoff; weight 0.02; do { tries += 1 } }\n"
    "  activity wait { from backoff; to incoming; delay min(0.5 * 2 ^ real(tries), 8) }\n"
    "  activity pack { from checked; to packed; delay 0.25 }\n"
    "  activity ship { from packed; delay 0.35\n"
    "    finish { observe latency = now - born; observe fee = if size > 50 then 10 else 1 } }\n"
    "  watch backlog = count(buffer)\n"
    "}\n";

static const char *edited(const char *source, const char *old, const char *new) {
    g_autoptr(GString) changed = g_string_new(source);
    assert_true(g_string_replace(changed, old, new, 0));
    return text("%s", changed->str);
}

static const LanVerdict *judged(const char *first, const char *second) {
    return verdict_with(parse(first), parse(second),
                        (LanVerifyOptions){{LAN_ENGINE_INTERPRET}, .seed = 1, .effort = 0.02});
}

static const char *words_of(const LanVerdict *verdict) {
    return arena_own(test_arena(), lan_verdict_text(verdict, "a", "b"), g_free);
}

static void assert_proved(const char *first, const char *second) {
    const LanVerdict *verdict = judged(first, second);
    if (!verdict->proved || g_str_equal(verdict->proof, "recurrence"))
        FAIL("%s\n%s\n%s", words_of(verdict), first, second);
}

static void assert_says(const char *first, const char *second, LanVerdictKind kind, const char *fragment) {
    const LanVerdict *verdict = judged(first, second);
    if (verdict->verdict != kind) FAIL("%s\n%s\n%s", words_of(verdict), first, second);
    assert_contains(words_of(verdict), fragment);
}

static const char *with_neighbours_swapped(const char *first, const char *second) {
    const char *from = strstr(ORDERS, first), *middle = strstr(ORDERS, second);
    const char *one = text("%.*s", (int)strcspn(from, "\n"), from),
               *other = text("%.*s", (int)strcspn(middle, "\n"), middle);
    return edited(edited(edited(ORDERS, one, "HERE"), other, one), "HERE", other);
}

/* ---- Pairing ---- */

TEST(what_is_renamed_is_paired_by_structure) {
    const char *renamed = edited(ORDERS, "activity work ", "activity process ");
    assert_says(ORDERS, renamed, LAN_EQUIVALENT, "Paired: activity work = process, stream work#1 = process#1");
    assert_string_equal(judged(ORDERS, renamed)->proof, "text");
    assert_says(ORDERS, edited(ORDERS, "worked", "finished"), LAN_EQUIVALENT, "stream worked = finished");
    assert_says(ORDERS, edited(ORDERS, "tries", "attempts"), LAN_EQUIVALENT, "attribute tries = attempts");

    LanVerifyOptions by_name = {.effort = 0.01, .by_name_only = true};
    assert_int_equal(verdict_with(parse(ORDERS), parse(renamed), by_name)->verdict, LAN_DIFFERENT);
}

TEST(a_fault_beside_a_new_name_is_shown) {
    const char *faulty =
        edited(edited(ORDERS, "activity work ", "activity process "), "capacity room", "capacity room - 1");
    const LanVerdict *verdict =
        verdict_with(parse_with(ORDERS, "room=5"), parse_with(faulty, "room=5"), (LanVerifyOptions){.effort = 0.02});
    assert_int_equal(verdict->verdict, LAN_DIFFERENT);
    assert_contains(words_of(verdict), "count(buffer) = 4");
    assert_contains(words_of(verdict), "queue buffer capacity 4");
}

TEST(draws_that_change_places_keep_their_parts) {
    const char *net =
        "token { x: real, y: real }; activity a { servers 1; delay 1; finish { %s; %s; observe z = x - y } }";
    assert_proved(text(net, "x = uniform(0, 1)", "y = uniform(0, 1)"),
                  text(net, "y = uniform(0, 1)", "x = uniform(0, 1)"));
}

TEST(the_map_settles_what_is_ambiguous) {
    const char *net =
        "register n = 0; activity %s { servers 1; delay exponential(1) @ \"%s\"; finish { observe x = 1 } }\n"
        "activity %s { servers 1; delay exponential(1) @ \"%s\"; finish { observe y = 1 } }";
    const Net *first = parse(text(net, "a", "s", "b", "t")), *second = parse(text(net, "c", "u", "d", "v"));
    assert_true(verdict_with(first, second, (LanVerifyOptions){.effort = 0.01})->proved);

    const LanSetting crossed[] = {{"s", "v"}, {"t", "u"}};
    assert_int_equal(
        verdict_with(first, second, (LanVerifyOptions){.effort = 0.01, .map = crossed, .map_count = 2})->verdict,
        LAN_DIFFERENT);
}

/* ---- Proofs ---- */

TEST(code_that_does_the_same_is_proved) {
    static const char *const edits[][2] = {
        {"born = now; id = next_id; next_id += 1", "id = next_id; next_id = 1 + id; born = now"},
        {"if size > 50 then 10 else 1", "if size <= 50 then 1 else 10"},
        {"observe latency = now - born", "let age = now - born; observe latency = max(age, 0)"},
        {"tries += 1", "if tries + 1 > 0 { tries += 1 }"},
        {"0.5 * 2 ^ real(tries)", "2 ^ real(tries) / 2"},
        {"watch backlog = count(buffer)", "watch backlog = min(count(buffer), room)"},
        {"to buffer; priority 1", "to buffer; priority 7; when count(buffer) < room"},
        {"observe rejected = id", "observe rejected = abs(id)"},
        {"do { tries += 1 }", "do { for i in 1..3 { tries += 1 }; tries -= 2 }"},
        {"register next_id = 0", "register next_id = 0; register unused = 3"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) assert_proved(ORDERS, edited(ORDERS, edits[i][0], edits[i][1]));
    assert_proved(ORDERS, ORDERS);
}

TEST(sums_of_tokens_that_never_change_are_used) {
    const char *net = "queue idle initial 3; queue busy\n"
                      "transition take { from idle; to busy; rate 1; do { observe last = %s } }\n"
                      "transition give { from busy; to idle; rate 1 }";
    assert_proved(text(net, "count(idle) == 1"), text(net, "count(busy) == 2"));
    assert_says(text(net, "count(idle) == 1"), text(net, "count(busy) == 1"), LAN_DIFFERENT, "`take` may differ");
}

TEST(reals_are_not_taken_for_numbers) {
    const char *net = "token { x: real }; activity a { servers 1; delay 1; finish { x = %s; observe y = %s } }";
    assert_proved(text(net, "uniform(1, 2)", "x + x"), text(net, "uniform(1, 2)", "2 * x"));
    assert_proved(text(net, "uniform(1, 2)", "x - x"), text(net, "uniform(1, 2)", "0 * x"));
    assert_says(text(net, "uniform(1, 2)", "x + 0.1 + 0.2"), text(net, "uniform(1, 2)", "x + (0.1 + 0.2)"),
                LAN_DIFFERENT, "`y`");

    const char *seldom_nan = "sqrt(uniform(-1e-12, 1))";
    assert_false(judged(text(net, seldom_nan, "x < 1"), text(net, seldom_nan, "not (x >= 1)"))->proved);
}

TEST(an_error_of_the_second_net_alone_is_no_equivalence) {
    const char *net = "token { n: int }; input in; transition t { from in; do { observe big = %s } }";
    assert_says(text(net, "n > 2"), text(net, "n + 1 > 3"), LAN_DIFFERENT, "overflow");
    assert_proved(text(net, "n + 1 > 3"), text(net, "n > 2"));
}

TEST(what_arrivals_satisfy_can_be_said) {
    const char *net = "token { n: int }; input in; queue q; %s\n"
                      "activity pass { from in; to q; delay 1 }; transition t { from q; do { observe pages = %s } }";
    const char *plain = "div(n + 9, 10)", *guarded = "max(1, div(n + 9, 10))";
    assert_says(text(net, "", plain), text(net, "", guarded), LAN_DIFFERENT, "n = 0");
    assert_proved(text(net, "assume n >= 1", plain), text(net, "", guarded));
    assert_proved(text(net, "", plain), text(net, "assume n >= 700 and n < 703", guarded));
    assert_contains(written(optimized(parse(text(net, "assume n >= 1", plain)))->net), "assume n >= 1");

    assert_refused("register r = 0; assume r > 0", 1, "reads only parameters");
    g_autoptr(LanError) error = nullptr;
    const Net *unmet = parse("net a(p = 2) { assume p < 1; transition t { after 1; do { observe x = p } } }");
    assert_null(lan_verify(unmet, unmet, nullptr, &error));
    assert_contains(error->message, "do not satisfy");
}

TEST(a_queue_that_tokens_pass_at_once_may_be_left_out) {
    const char *apart =
        "token { k: int }; register r = 0; queue link; queue side\n"
        "activity a { to link, side; servers 1; delay exponential(1); finish { k = uniform_int(0, 9) } }\n"
        "%s\ntransition t { from link; when %s; do { observe x = k + r } }\n%s";
    const char *fused = "token { k: int }; register r = 0; queue side\n"
                        "activity a { to side; servers 1; delay exponential(1); finish { k = uniform_int(0, 9); "
                        "observe x = k + r } }\n%s";
    const char *counter = "transition u { from side; do { r = 1 - r } }";
    assert_proved(text(apart, "", "k < 10", counter), text(fused, counter));
    assert_proved(text(fused, counter), text(apart, "", "k < 10", counter));
    assert_says(text(apart, counter, "k < 10", ""), text(fused, counter), LAN_DIFFERENT, "`x`");
    assert_says(text(apart, "", "k < 9", counter), text(fused, counter), LAN_DIFFERENT, "`x`");
}

/* ---- Order ---- */

TEST(events_that_cannot_tell_their_order_may_change_it) {
    assert_proved(ORDERS, with_neighbours_swapped("transition admit", "transition reject"));

    const char *net = "token { k: int }; queue a; queue b\n%s\n%s\n"
                      "activity source { to a; servers 1; delay 1; finish { k = uniform_int(0, 3) } }";
    const char *first = "activity first { from a; to b; servers 1; delay uniform_int(0, 1) }",
               *second = "activity second { from b; servers 1; delay uniform_int(1, 2); finish { observe x = k } }";
    assert_proved(text(net, first, second), text(net, second, first));

    const char *low = "transition low { from a; when k < 2; do { observe x = 1 } }",
               *high = "transition high { from a; when k >= 2; do { observe x = 2 } }";
    assert_proved(text(net, low, high), text(net, high, low));
}

TEST(a_difference_that_only_the_order_causes_says_so) {
    assert_says(ORDERS, with_neighbours_swapped("transition ok", "transition fail"), LAN_DIFFERENT,
                "the order within the choice `worked`");

    const char *net = "queue q; %s\n%s\n%s";
    const char *a = "activity a { servers 1; delay exponential(1); finish { r = 1 } }",
               *b = "activity b { servers 1; delay exponential(1); finish { r = 2 } }";
    static const char *const onlookers[] = {"watch w = r", "transition t { after 1; do { observe x = r } }"};
    for (size_t i = 0; i < G_N_ELEMENTS(onlookers); i++) {
        const char *rest = text("register r = 0; %s", onlookers[i]);
        assert_says(text(net, a, b, rest), text(net, b, a, rest), LAN_DIFFERENT, "a tie between `b` and `a`");
    }
}

TEST(timers_and_stops_can_tell_the_order) {
    const char *net = "register u = 0; register v = 0\n%s\n%s\n%s";
    const char *a = "activity a { servers 1; delay exponential(1); finish { u = 1 - u; observe x = 1 } }",
               *b = "activity b { servers 1; delay exponential(1); finish { v = 1 - v; observe y = 1 } }";
    assert_proved(text(net, a, b, ""), text(net, b, a, ""));

    static const char *const onlookers[] = {
        "transition t { when u > v; rate 1; do { observe z = 1 } }", "stop when u > 1",
        "activity c { servers 1; delay 1; pause when u > v; finish { observe z = 1 } }"};
    for (size_t i = 0; i < G_N_ELEMENTS(onlookers); i++)
        assert_false(judged(text(net, a, b, onlookers[i]), text(net, b, a, onlookers[i]))->proved);
}

/* ---- Doubts ---- */

TEST(what_no_run_reaches_is_inconclusive_with_its_condition) {
    static const char *const edits[][3] = {
        {"latency = now - born", "latency = if id % 1000000 == 999999 then 0 else now - born", "id = 999999"},
        {"latency = now - born", "latency = if uniform_int(1, 1000000000) @ \"x\" == 424242 then 0 else now - born",
         "= 424242"},
        {"next_id += 1", "next_id = (next_id + 1) % 16777216", "next_id = 16777215"},
        {"delay 0.25", "delay if now > 2592000 then 0.3 else 0.25", "now = 2592000.000000001"},
        {"  watch", "  stop when next_id > 100000000\n  watch", "next_id = 100000001"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++)
        assert_says(ORDERS, edited(ORDERS, edits[i][0], edits[i][1]), LAN_INCONCLUSIVE, edits[i][2]);

    const Net *late = parse(edited(ORDERS, edits[3][0], edits[3][1]));
    const LanVerdict *sampled = verdict_with(parse(ORDERS), late, (LanVerifyOptions){.effort = 0.01, .sampled = true});
    assert_true(sampled->verdict == LAN_EQUIVALENT && !sampled->proved);
}

TEST(parts_that_pair_are_checked_where_the_skeletons_differ) {
    const char *joined = edited(edited(ORDERS, "  activity pack { from checked; to packed; delay 0.25 }\n", ""),
                                "from packed; delay 0.35", "from checked; delay 0.6");
    assert_says(ORDERS, joined, LAN_EQUIVALENT, "on what was compared");
    assert_says(ORDERS, joined, LAN_EQUIVALENT, "the next-event clock");
    assert_says(ORDERS, edited(joined, "next_id += 1", "next_id = (next_id + 1) % 16777216"), LAN_INCONCLUSIVE,
                "next_id = 16777215");
}

TEST(delays_that_always_differ_are_judged_by_runs) {
    const char *net =
        "queue a; queue b; activity source { to a; servers 1; delay exponential(1) }\n"
        "activity first { from a; to b; delay %d }; activity second { from b; delay %d; finish { observe x = 1 } }\n%s";
    assert_says(text(net, 1, 2, ""), text(net, 2, 1, ""), LAN_EQUIVALENT, "on what was compared");

    const char *timeout = "transition late { when count(a) > 9; after %d; do { observe y = 1 } }";
    assert_says(text(net, 1, 2, text(timeout, 100000000)), text(net, 1, 2, text(timeout, 100000001)), LAN_INCONCLUSIVE,
                "`late` may differ in its delay");
}

TEST(one_stream_under_two_laws_is_judged_by_runs) {
    const char *net = "activity a { servers 1; delay 1; finish { observe x = %s } }";
    assert_says(text(net, "bernoulli(0.3)"), text(net, "uniform(0, 1) < 0.3"), LAN_EQUIVALENT, "on what was compared");
    assert_says(text(net, "bernoulli(0.3)"), text(net, "uniform(0, 1) > 0.7"), LAN_DIFFERENT, "`x`");
}

TEST(names_go_before_a_guess_that_makes_a_difference) {
    const char *net = "token { x: real, y: real }; activity a { servers 1; delay 1; finish { %s; observe z = x - y } }";
    assert_proved(text(net, "x = uniform(0, 1); y = uniform(0, 1)"),
                  text(net, "y = uniform(0, 1); x = uniform(0, 1); let t = x; x = y; y = t"));
}

TEST(arrivals_aim_at_the_condition) {
    const char *net = "token { n: int, m: int }; input in; transition t { from in; do { observe x = %s } }";
    assert_says(text(net, "n"), text(net, "if n - m == 123456789 and m == 3 * div(n, 1000) then 0 else n"),
                LAN_DIFFERENT, "`x`");
    assert_says(text(net, "n"), text(net, "if now > 5000000 then n + 0 * m - 1 else n"), LAN_DIFFERENT, "`x`");
}

/* ---- Runs that fail ---- */

TEST(arrivals_steer_away_from_errors) {
    const char *net =
        "token { bytes: int, speed: real }; input in; register sent = 0\n"
        "activity send { from in; servers 1; delay bytes / speed; finish { sent = %s; observe seq = sent } }";
    const LanVerdict *verdict = verdict_with(parse(text(net, "sent + 1")), parse(text(net, "(sent + 1) % 64")),
                                             (LanVerifyOptions){.effort = 0.2, .sampled = true});
    assert_int_equal(verdict->verdict, LAN_DIFFERENT);
    assert_true(verdict->scope.failed_runs > 0 && 2 * verdict->scope.failed_runs < verdict->runs);
    assert_contains(words_of(verdict), "runs ended in an error");
}

TEST(runs_that_mostly_fail_decide_nothing) {
    const char *net = "token { k: int }; input in; register n = 0\n"
                      "transition t { from in; do { n += 1; observe x = div(k, 5 - n) } }";
    const LanVerdict *verdict =
        verdict_with(parse(net), parse(net), (LanVerifyOptions){.effort = 0.02, .sampled = true});
    assert_int_equal(verdict->verdict, LAN_INCONCLUSIVE);
    assert_contains(verdict->reason, "most runs ended in an error");
}

/* ---- The command ---- */

TEST(a_verdict_names_other_values_at_which_the_nets_differ) {
    const char *net =
        "net a(d = 1, e = 2.0) { assume e < 2.2; activity t { servers 1; delay %s; finish { observe x = e } } }";
    scratch_file("a.lan", text(net, "d"));
    scratch_file("b.lan", text(net, "d * d"));
    json_t *verdict = shell_json("lanfold verify a.lan b.lan --effort 0.1 --json");
    assert_true(json_is_true(json_at(verdict, "proved")));
    assert_int_equal(json_integer_value(json_at(verdict, "scope/parameters/d")), 1);
    assert_string_equal(json_string_value(json_at(verdict, "scope/clock")), "next-event");
    assert_string_equal(json_string_value(json_array_get(json_at(verdict, "scope/differing"), 0)), "d=2");

    Execution any = shell("lanfold verify a.lan b.lan --effort 0.01 --any-parameters");
    assert_int_equal(any.code, 1);
    assert_int_equal(shell("%s", strstr(any.out, "lanfold verify")).code, 1);
    assert_int_equal(shell("lanfold verify a.lan b.lan --effort 0.01 --sweep d=1,3").code, 1);
    assert_contains(shell("lanfold verify a.lan b.lan --effort 0.01 --sweep e=1,2").out, "with e=1; e=2.");
    assert_contains(shell("lanfold verify a.lan a.lan --effort 0.01 --any-parameters").out, "with d=2; d=4; e=1.");
}

TEST(an_optimization_is_proved_step_by_step) {
    scratch_file("orders.lan", ORDERS);
    assert_contains(shell("lanfold optimize orders.lan --keep backlog --until 100 --effort 5 -o small.lan").out,
                    "proved step by step");
    assert_contains(shell("lanfold optimize orders.lan --keep latency --until 100 -o small.lan").out,
                    "steps are proved");
}

TEST(only_a_proof_that_needs_the_solver_loads_it) {
    scratch_file("orders.lan", ORDERS);
    scratch_file("other.lan", edited(ORDERS, "next_id += 1", "next_id = 1 + next_id"));
    const char *loads = "LD_DEBUG=files lanfold %s 2>&1 | grep -q libz3";
    assert_int_equal(shell(loads, "verify orders.lan other.lan --effort 0.001").code, 0);
    assert_int_equal(shell(loads, "verify orders.lan orders.lan --effort 0.001").code, 1);
    assert_int_equal(shell(loads, "run orders.lan --until 10 --optimize").code, 1);
}

RUN_TESTS(T(what_is_renamed_is_paired_by_structure), T(a_fault_beside_a_new_name_is_shown),
          T(draws_that_change_places_keep_their_parts), T(the_map_settles_what_is_ambiguous),
          T(code_that_does_the_same_is_proved), T(sums_of_tokens_that_never_change_are_used),
          T(reals_are_not_taken_for_numbers), T(an_error_of_the_second_net_alone_is_no_equivalence),
          T(what_arrivals_satisfy_can_be_said), T(a_queue_that_tokens_pass_at_once_may_be_left_out),
          T(events_that_cannot_tell_their_order_may_change_it), T(a_difference_that_only_the_order_causes_says_so),
          T(timers_and_stops_can_tell_the_order), T(what_no_run_reaches_is_inconclusive_with_its_condition),
          T(parts_that_pair_are_checked_where_the_skeletons_differ), T(delays_that_always_differ_are_judged_by_runs),
          T(one_stream_under_two_laws_is_judged_by_runs), T(names_go_before_a_guess_that_makes_a_difference),
          T(arrivals_aim_at_the_condition), T(arrivals_steer_away_from_errors), T(runs_that_mostly_fail_decide_nothing),
          T(a_verdict_names_other_values_at_which_the_nets_differ), T(an_optimization_is_proved_step_by_step),
          T(only_a_proof_that_needs_the_solver_loads_it))
