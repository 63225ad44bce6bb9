/* Each shape that work-ahead folds, and each condition that must stop it. fold_line_test.c has those that it shares. */
#include "tests/support/rules.h"
#include "transforms/rules/exact/lines/lines.h"

#define TOKEN "token { k: int, born: time }; register r = 0; queue side\n"
#define SOURCE \
    "activity src { to a; servers 1; delay uniform_int(1, 3); finish { born = now; k = uniform_int(0, 2) } }\n"
#define SEEN "finish { observe x = 10 * (now - born) + k }"
#define BREAKS \
    "register off = false\ntransition fail { when not off; after uniform_int(2, 6); do { off = true } }\n" \
    "transition mend { when off; after uniform_int(1, 2); do { off = false } }\n"
#define SHIFTS "register staff = schedule([0, 4, 7], [3, 0, 1], 9)\n"

/* A source and three stations, of which the middle one has these clauses. Enough is gained on the others that a fold of
 * the whole line always pays. */
static const char *line_with(const char *before, const char *middle, const char *after) {
    return text(
        TOKEN
        "%s\nqueue a; queue b; queue c; queue d; queue e\n" SOURCE
        "activity first { from a; to b; servers 1; delay 1 }\nactivity middle { from b; to c; %s }\n"
        "activity third { from c; to d; servers 1; delay 1 }; activity fourth { from d; to e; servers 1; delay 1 }\n"
        "activity last { from e; servers 1; delay uniform_int(1, 2); " SEEN " }\n%s",
        before, middle, after);
}

static const char *folded(const char *source) { return assert_fires("work-ahead", nullptr, parse(source)); }

static const char *assert_folds(const char *before, const char *middle, const char *after) {
    const char *result = folded(line_with(before, middle, after));
    assert_lacks(result, "activity src ");
    assert_lacks(result, "from b");
    return result;
}

/* The stations around it are folded, so the reason is that which the optimizer explains. */
static void assert_stays(const char *before, const char *middle, const char *after, const char *reason) {
    const Net *net = parse(line_with(before, middle, after));
    LanError *error = nullptr;
    LanOptimized *result = lan_optimize(net, &(LanOptimizeOptions){.goal = LAN_FOR_SPEED, .explain = true}, &error);
    assert_no_error(error);
    if (!result->obstacle) FAIL("all was folded of\n%s", written(net));
    assert_contains(result->obstacle, reason);
    assert_string_equal(reaction(parse(written(result->net)), LAN_ENGINE_SCAN, 200),
                        reaction(net, LAN_ENGINE_SCAN, 200));
    lan_optimized_free(result);
}

TEST(tokens_may_overtake) {
    assert_contains(assert_folds("", "servers 2; delay uniform_int(1, 5)", ""), "middle.inside.born");
    assert_contains(assert_folds("", "servers 7; delay uniform_int(0, 20)", ""), "for place in 0..5");
    assert_lacks(assert_folds("", "servers 3; delay 4", ""), "inside");
    assert_contains(assert_folds("", "delay uniform_int(0, 20)", ""), "hidden due_ahead");
    assert_contains(assert_folds("token { due_ahead: int }", "delay uniform_int(0, 20)", ""), "hidden due_ahead_");

    assert_stays("", "servers 49; delay exponential(100)", "", "too many tokens can overtake");
    assert_stays(BREAKS, "delay uniform_int(1, 9); pause when off", "", "too many tokens can overtake");
    assert_stays("", "delay exponential(1e6)", "", "too many tokens can be inside");
    assert_stays("", "delay pareto(0.5, 1)", "", "too many tokens can be inside");
    assert_stays("", "delay if k == 1 then never else time(uniform_int(1, 2))", "", "too many tokens can be inside");
    assert_stays("", "delay uniform_int(0, 20)", "watch w = count(a)", "behind something that is kept");
}

TEST(an_unbounded_stage_must_part_the_line) {
    const char *result = folded(
        TOKEN
        "queue a; queue b; queue c; queue d; queue e; queue f\n" SOURCE
        "activity fork { from a; to b, c; servers 1; delay 1 }; activity wide { from b; to d; delay uniform_int(1, 9) "
        "}\n"
        "activity join { from d, c; to e; servers 1; delay 1 }; activity on { from e; to f; servers 1; delay 1 }\n"
        "activity last { from f; servers 1; delay 1; " SEEN " }");
    assert_contains(result, "activity wide");
}

TEST(a_line_ends_before_watches_that_would_cost_its_gain) {
    const char *result = folded("queue q; queue p; queue r; watch v = count(p); watch w = count(r)\n"
                                "activity src { to q; servers 1; delay exponential(2) }\n"
                                "activity a { from q; to p; servers 1; delay exponential(1) }\n"
                                "activity b { from p; to r; servers 1; delay exponential(1) }\n"
                                "activity c { from r; servers 1; delay exponential(1) }");
    assert_contains(result, "count(p)");
    assert_null(strstr(result, "queue q"));
}

TEST(breakdowns_and_shifts_pause_the_work) {
    static const char *const calendars[] = {
        BREAKS,
        "register off = true; activity flip { servers 1; delay if off then 1 else uniform_int(1, 5); finish { off = "
        "not off } }",
        "register off = schedule([0, 3, 4], [false, true, false], 7)",
        "register off = schedule([0, 30], [true, false])",
        "register off = false; transition flip { rate if off then 1 else 0.2; do { off = not off } }",
        "place up; place down; gate off = count(fix) > 0\n"
        "activity wear { from up; to down; initial 1; delay uniform_int(1, 5) }; activity fix { from down; to up; "
        "delay 2 }"};
    for (size_t i = 0; i < G_N_ELEMENTS(calendars); i++) {
        for (int servers = 1; servers <= 3; servers += 2) {
            const char *middle = text("servers %d; delay uniform_int(1, %d); pause when off", servers, servers + 1);
            assert_folds(calendars[i], middle, "");
            assert_folds("", middle, calendars[i]);
        }
    }
    assert_folds(BREAKS SHIFTS, "servers 1; delay 1; pause when off or staff == 0", "");
    assert_folds(SHIFTS, "servers 1; delay 1; pause when off or staff == 0", BREAKS);
    assert_contains(assert_folds(BREAKS, "servers 1; delay 1; pause when off", "watch up = not off"),
                    "transition fail");
}

#define PAUSED "servers 1; delay 1; pause when off"
#define OWN_PACE "depends on more than shifts or breakdowns"

TEST(a_calendar_must_go_at_its_own_pace) {
    const char *mend = "register off = false; transition mend { when off; after 1; do { off = false } }\n";
    static const char *const failures[] = {
        "transition fail { when not off and count(middle) > 0; after 1; do { off = true } }",
        "transition fail { after 5; do { off = true } }",
        "transition fail { when not off; after 5; do { off = bernoulli(0.5) } }",
        "transition fail { when not off; after uniform_int(0, 5); do { off = true } }",
        "transition fail { when not off; after now + 1; do { off = true } }",
        "transition fail { when not off and now >= 5; after 3; do { off = true } }",
        "transition fail { when not off; rate 1 @ \"s\"; do { off = true } }; transition t { after 1; do { observe y = "
        "exponential(1) @ \"s\" } }",
        "transition fail { when not off; after exponential(1) @ \"s\"; do { off = true } }; transition t { rate 1 @ "
        "\"s\"; do { observe y = 1 } }",
        "transition fail { when not off; after 1 + r; do { off = true; r += 1 } }",
        "transition fail { when not off; after 3; do { for i in 0..0 { off = true } } }",
        "input alarm; transition fail { from alarm; do { off = true } }",
        "register z: int[2] = 1; transition fail { when not off; after z[0]; do { off = true; z[0] = 3 } }",
        "queue p initial [{k = 2}]; transition fail { from p; to p; when not off; after 1 + k; do { off = true } }",
        "place p initial 1; place u; activity wait { from p; to u; delay 3; until not off }; transition fail { from u; "
        "to p; do { off = true } }"};
    for (size_t i = 0; i < G_N_ELEMENTS(failures); i++)
        assert_stays(text("%s%s", mend, failures[i]), PAUSED, "", OWN_PACE);

    const char *two =
        "register s = schedule([0, 1], [true, false], 2); register t = schedule([0, 1], [false, true], 2)";
    assert_stays(two, "servers 1; delay 1; pause when s or t", "", OWN_PACE);
    assert_stays("", "servers 1; delay 1; pause when now >= 5 and now < 9", "", OWN_PACE);
    assert_stays("register due: time = 3; register off = false\ntransition t { when now >= due; do { off = not off; "
                 "due += min(due, 7) } }",
                 PAUSED, "", OWN_PACE);
}

TEST(a_pause_must_be_clear_at_ties_and_must_end) {
    assert_stays(BREAKS, "servers 1; delay uniform_int(0, 2); pause when off", "", "its delay can be zero");
    assert_stays("register off = schedule([0, 30], [false, true])", PAUSED, "", "paused for good");
    assert_stays("register off = schedule([0, 0.01], [false, true], 0.02)", "servers 1; delay 20; pause when off", "",
                 "far shorter than its delays");

    const char *turn = "transition turn[%d] { when r == %d; after 2; do { r = (r + 1) %% 4 } }";
    assert_stays(text("%s; %s", text(turn, 0, 0), text(turn, 1, 1)), "servers 1; delay 1; pause when r % 2 == 1",
                 text("%s; %s", text(turn, 2, 2), text(turn, 3, 3)), "both before and after");
}

TEST(a_schedule_may_open_a_stage_or_set_its_servers_or_a_rate) {
    assert_folds(SHIFTS, "servers staff; delay uniform_int(1, 3)", "");
    assert_folds(SHIFTS, "servers staff + 1; delay 2", "");
    assert_folds(SHIFTS, "servers 2; when staff > 0; delay uniform_int(0, 3)", "");
    assert_stays(BREAKS, "servers 1; when not off; delay 1", "", "other than a schedule");
    assert_stays(SHIFTS BREAKS, "servers staff; delay 1; pause when off", "", "other than a schedule");
    assert_stays(SHIFTS "place tight", "servers staff; delay 1; to tight", "transition t { from tight; after 1 }",
                 "other than a schedule");
    assert_stays("register staff = schedule([0, 30], [2, 0])", "servers staff; delay 1", "", "other than a schedule");
    assert_stays("register due: time = 2; register on = true", "servers 1; when on; delay 1",
                 "transition t { when now >= due; do { on = not on; due += 2 } }", "other than a schedule");

    const char *source = TOKEN "queue a; queue b; %s\ntransition src { to a; rate %s; do { born = now } }\n"
                               "activity s { from a; to b; servers 2; delay exponential(1) }; activity t { from b; "
                               "servers 2; delay exponential(1); " SEEN " }";
    assert_contains(folded(text(source, "", "0.7")), "wait_at");
    assert_contains(folded(text(source, "", "schedule([0, 5, 9, 12], [1.0, 0.0, 0.5, 0.5], 20)")), "src.rate");
    assert_declines("work-ahead", nullptr, text(source, "", "1e7"), "out of range");
    assert_declines("work-ahead", nullptr, text(source, "", "schedule([0, 5], [1.0, 1e7], 9)"),
                    "one schedule that goes on");
    assert_declines("work-ahead", nullptr, text(source, "", "schedule([0, 5], [1.0, 0.0])"),
                    "one schedule that goes on");
    assert_declines("work-ahead", nullptr, text(source, BREAKS, "if off then 1 else 2"), "one schedule that goes on");
    assert_declines("work-ahead", nullptr, text(source, "transition u { rate 1 @ \"src#1\" }", "1"),
                    "shares its stream");
    assert_declines("work-ahead", nullptr,
                    text(source, "transition u { from side }", "schedule([0, 5], [1.0, 2.0], 9); from side"),
                    "rate of `src` changes");
}

static const char *loop_with(const char *pallets, const char *buffers, const char *work) {
    return text(TOKEN "queue b[0] %s; for i in 1..3 { queue b[i] %s }\n"
                      "for i in 0..2 { activity s[i] { from b[i]; to b[i + 1]; %s } }\n"
                      "transition back { from b[3]; to b[0]; do { observe x = 10 * (now - born) + k; born = now; k = "
                      "uniform_int(0, 5) } }",
                pallets, buffers, work);
}

TEST(loops_and_buffers_of_any_size_are_folded) {
    const char *single = "servers 1; delay uniform_int(1, 3)", *pair = "servers 2; delay uniform_int(1, 4)";
    assert_lacks(folded(loop_with("initial 4", "capacity 1", single)), "queue b");
    assert_lacks(folded(loop_with("capacity 5 initial [{k = i} for i in 1..5]", "capacity 2", single)), "queue b");
    assert_lacks(folded(loop_with("initial 9", "capacity 2", pair)), "queue b");
    assert_contains(folded(loop_with("initial 3000", "capacity 1000", single)), "time[1024]");

    assert_declines("work-ahead", nullptr, loop_with("initial 2", "", pair), "too few tokens");
    assert_declines("work-ahead", nullptr, loop_with("initial 2000000", "", pair), "over 1048576 places");
    assert_declines("work-ahead", nullptr, loop_with("capacity 1", "capacity 1", single), "for ever");
}

TEST(a_transition_takes_the_turn_of_the_stage_that_sets_it_off) {
    const char *loop =
        TOKEN SHIFTS "queue b[0] initial 4; for i in 1..2 { queue b[i] capacity 1 }; queue b[3] capacity 1 %s\n"
                     "activity early { servers 1; delay 1; finish { observe x = r } }\n"
                     "for i in 0..1 { activity s[i] { from b[i]; to b[i + 1]; servers 1; delay uniform_int(1, 3) } }\n"
                     "activity end { from b[2]; to b[3]; servers 1; %s }\n"
                     "activity late { servers 1; delay 1; finish { observe x = -r } }\n"
                     "transition back { from b[3]; to b[0]; %s; do { r += 1; observe x = 1000 } }; %s";
    const char *plain = "delay uniform_int(1, 3)";
    assert_lacks(folded(text(loop, "", plain, "", "stop when r == 30")), "queue b");

    const char *const obstacles[][4] = {
        {"initial 1", plain, "", ""},
        {"", "delay uniform_int(0, 2)", "", ""},
        {"", "delay 1; finish { observe y = 1 }", "", ""},
        {"", "delay 1; to side", "", "transition t { from side; do { observe x = 7 } }"},
        {"", plain, "when staff > 0", ""},
        {"", plain, "from side; to side", ""},
        {"", plain, "after uniform_int(0, 1)", ""},
        {"", plain, "", "watch w = count(b[3])"},
        {"", plain, "", "watch w = count(end)"}};
    for (size_t i = 0; i < G_N_ELEMENTS(obstacles); i++)
        assert_declines("work-ahead", nullptr,
                        text(loop, obstacles[i][0], obstacles[i][1], obstacles[i][2], obstacles[i][3]), "");
}

static const char *pool_with(const char *delay, const char *rest) {
    return text(TOKEN "queue a; queue b; queue c; place d\n"
                      "activity work { from b; to c; delay %s }; transition seize { from a, free; to b }\n" SOURCE
                      "transition release { from c; to d, free }; activity last { from d; servers 1; delay 2; " SEEN
                      " }\n"
                      "queue free initial 3; %s",
                delay, rest);
}

TEST(a_pool_bounds_the_tokens_inside_and_its_release_may_block) {
    assert_contains(folded(pool_with("uniform_int(1, 9)", "")), "work.inside: time[2]");
    assert_lacks(folded(pool_with("4", "")), "register work.");

    /* The state equation is not asked for a fold that must lower S, nor about a large net. */
    assert_declines("fold-line", nullptr, pool_with("uniform_int(1, 9)", ""), "`work` lets tokens overtake");
    assert_declines("work-ahead", nullptr, pool_with("uniform_int(1, 9)", "for i in 1..10000 { queue spare[i] }"),
                    "overtake without limit");
}

TEST(waits_and_lengths_in_the_middle_are_reported) {
    const char *wait =
        "servers 2; start { k = uniform_int(0, 9); observe wait = now - born + k }; delay uniform_int(1, 4)";
    assert_contains(assert_folds("", wait, ""), "middle.start");
    assert_folds("watch total = r", "servers 2; delay uniform_int(1, 4); finish { r += k }", "");
    assert_folds("", "servers 2; delay uniform_int(1, 4); to side", "transition t { from side; do { observe y = k } }");
    assert_contains(assert_folds("", "servers 2; delay uniform_int(1, 4)", "watch w = count(e)"), "watch w = e.count");

    assert_stays("", wait, "watch w = count(a) + count(b) + count(c) + count(d)", "is kept");
    assert_stays("", "servers 2; delay 1", "watch w = head(b).k", "watches `b`");
    assert_stays("", "servers 2; delay 1", "watch w = count(b); stop when now >= 150", "watches `b`");
    assert_stays("", "servers 2; delay 1", "transition t { after 1; do { observe y = count(b) } }", "reads `b`");
    assert_stays("", wait, "stop when now >= 150", "start of `middle`");
    assert_stays("", wait, "transition t { after 1; do { observe wait = 0 } }", "start of `middle`");
    assert_stays("", "servers 2; delay 1; start { r += 1; k = r; observe y = r }", "", "start of `middle`");
    assert_stays("", "servers 2; delay 1; finish { k = r; observe y = k }",
                 "transition t { after 1; do { r = 1 - r } }", "finish of `middle`");
}

TEST(a_stage_may_keep_state_of_its_own) {
    assert_folds("", "servers 2; start { r += 1; k = r % 3 }; delay 1 + r % 4", "");
    assert_stays("", "servers 2; start { r += 1 }; delay 1; finish { k = r }", "", "of `middle` cannot run ahead");
    assert_stays("watch w = r", "servers 2; start { r = (r + 1) % 3 }; delay 1 + abs(r % 3)", "",
                 "cannot be worked out ahead");
    assert_stays("", "servers 2; start { r = 2 * r + 1; k = r % 2 }; delay 1", "", "cannot run ahead");
}

TEST(a_line_behind_a_queue_is_folded_as_far_as_no_token_overtakes) {
    const char *source = TOKEN BREAKS
        "queue a; queue b; queue c; queue cards initial 2; queue d\n"
        "transition one { to a; after 3; do { born = now; k = 1 } }; transition two { to a; after 7; do { born = now } "
        "}\n"
        "activity s { from a; to b; servers 1; delay 1; pause when off }; activity t { from %s; to c; servers %d; "
        "delay uniform_int(1, 2) }\n"
        "activity u { from c; to d; servers 1; delay 1 }; activity last { from d; to cards; servers 1; delay 1; " SEEN
        " }";
    assert_lacks(folded(text(source, "b, cards", 1)), "activity s ");
    assert_contains(folded(text(source, "b, cards", 2)), "activity t ");
    assert_contains(folded(text(source, "cards, b", 1)), "activity t ");
}

TEST(the_commands_go_by_size_or_by_speed) {
    const char *model = "$ROOT/examples/studies/two_servers.lan";
    Execution small = shell("lanfold optimize %s --no-verify -o small.lan", model);
    assert_contains(small.err, "--for speed would");
    assert_lacks(file_text(scratch_path("small.lan")), "inside");

    Execution fast = shell("lanfold optimize %s --for speed --until 1000 -o fast.lan --script steps && lanfold apply "
                           "%s steps -o again.lan && cmp fast.lan again.lan",
                           model, model);
    assert_int_equal(fast.code, 0);
    assert_lacks(fast.err, "--for speed would");
    assert_contains(shell("lanfold optimize %s --for fun", model).err, "the goals are size and speed");

    const char *walk =
        scratch_file("walk.lan", text("net walk {\n%s\n}", line_with("output out", "delay uniform_int(0, 20)", "")));
    assert_int_equal(shell("for o in '' --optimize; do lanfold run %s --until 3000 $o --events e$o.csv; done; cmp "
                           "e.csv e--optimize.csv",
                           walk)
                         .code,
                     0);
}

TEST(a_run_works_ahead_what_might_fail_and_falls_back_if_it_does) {
    const char *both = "for o in '' --optimize; do lanfold run %s --until %d $o --verbose --events e$o.csv || exit; "
                       "done; cmp e.csv e--optimize.csv";
    const char *safe = line_with(BREAKS, "servers 2; delay normal(2, 0.1); pause when off", "");
    assert_stays(BREAKS, "servers 2; delay normal(2, 0.1); pause when off", "", "cannot be worked out ahead");
    Execution done = shell(both, scratch_file("safe.lan", text("net n {\n%s\n}", safe)), 3000);
    assert_int_equal(done.code, 0);
    assert_lacks(done.err, "in its place");

    LanError *error = nullptr;
    g_autoptr(LanOptimized) result =
        lan_optimize(parse(safe), &(LanOptimizeOptions){.goal = LAN_FOR_SPEED, .may_add_errors = true}, &error);
    assert_lacks(written(result->net), "activity middle");

    /* The fold meets the bad delay of the token that comes at 30 well before that. */
    const char *late = "net n { token { born: time }; queue a; queue b; activity src { to a; servers 1; delay 10; "
                       "finish { born = now } }\n"
                       "activity s { from a; to b; servers 3; delay 25 - born }; activity t { from b; servers 1; delay "
                       "1; finish { observe x = 1 } } }";
    done = shell(both, scratch_file("late.lan", late), 29);
    assert_int_equal(done.code, 0);
    assert_contains(done.err, "in its place");
    assert_lacks(done.err, "fault in Lanfold");
    assert_contains(shell("lanfold run late.lan --until 31 --optimize").err, "late.lan:2");
}

TEST(verify_excuses_a_loop_that_only_coarse_draws_keep_from_ending) {
    const Net *net = parse(
        TOKEN "queue a; queue b; transition src { to a; rate schedule([0, 1], [0.1, 0.2], 2); do { born = now } }\n"
              "activity s { from a; to b; servers 2; delay exponential(1) }; activity t { from b; servers 2; delay "
              "exponential(1); " SEEN " }");
    const Net *result = parse(assert_fires("work-ahead", nullptr, net));
    assert_int_equal(verdict_with(net, result, (LanVerifyOptions){.effort = 0.05})->verdict, LAN_EQUIVALENT);
}

/* ---- One condition at a time ---- */

static bool try_stage(Rewrite *rewrite, Element *event) {
    Survey survey = survey_net(rewrite, true);
    if (stage_of(&survey, event)) FAIL("`%s` can be a stage of\n%s", event->name, written(rewrite->net));
    return false;
}

/* No other rule has changed the net first, and no other reason can stand in for this one. */
static void assert_no_stage(const char *source, const char *event, const char *reason) {
    Rewrite *rewrite = rewrite_begin(parse(source));
    rewrite->explains = true;
    rewrite_apply(rewrite, try_stage, net_find_element(rewrite->net, event));
    assert_contains(rewrite->reason, reason);
    lan_net_free(rewrite_end(rewrite));
}

static void assert_no_middle(const char *before, const char *middle, const char *reason) {
    assert_no_stage(line_with(before, middle, ""), "middle", reason);
}

/* `format` has a %d for each number below `count`. */
static const char *repeated(const char *format, int count, const char *separator) {
    const char *all = text(format, 0);
    for (int i = 1; i < count; i++) all = text("%s%s%s", all, separator, text(format, i));
    return all;
}

#define SINGLE "servers 1; delay 1; "

TEST(a_stream_runs_ahead_only_with_all_its_draws) {
    assert_folds("", "servers 2; start { k = uniform_int(0, 2) @ \"s\" }; delay uniform_int(1, 3) @ \"s\"", "");
    assert_stays("", SINGLE "start { k = uniform_int(0, 9) @ \"s\"; observe y = uniform_int(0, 9) @ \"s\" }", "",
                 "start of `middle`");
    assert_no_middle("", "servers 1; start { observe y = uniform(0, 1) @ \"s\" }; delay uniform_int(1, 3) @ \"s\"",
                     "cannot be worked out ahead");
    assert_no_stage(TOKEN "transition t { to side; after uniform_int(1, 3) @ \"s\"; do { k = poisson(1) @ \"s\" } }",
                    "t", "cannot be worked out ahead");
}

TEST(a_register_that_flows_is_not_fixed) {
    assert_no_middle("step 1; register level: real = 0 flow 1", "servers 1; delay if level > 9 then 1 else 2",
                     "cannot be worked out ahead");
}

TEST(what_reported_code_does_to_the_token_runs_ahead_too) {
    static const char *const starts[] = {"if k > 0 { k = 5 }; observe y = k",
                                         "if k > 0 { observe y = k } else { k = 7 }",
                                         "for i in 1..2 { k = i }; observe y = k",
                                         "let wait = now - born; observe y = wait",
                                         "observe y = r",
                                         "observe y = is_idle"};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
        assert_folds("gate is_idle = r == 0", text(SINGLE "start { %s }", starts[i]),
                     "transition t { after 1; do { observe z = r } }");
}

/* As `run --optimize` does it. */
static const char *optimized_to_run(const char *source) {
    const Net *net = parse(source);
    LanError *error = nullptr;
    g_autoptr(LanOptimized) result =
        lan_optimize(net, &(LanOptimizeOptions){.goal = LAN_FOR_SPEED, .may_add_errors = true}, &error);
    assert_no_error(error);

    const char *expected = reaction(net, LAN_ENGINE_SCAN, 200);
    assert_lacks(expected, "error");
    assert_string_equal(reaction(result->net, LAN_ENGINE_SCAN, 200), expected);
    return written(result->net);
}

static bool is_folded_to_run(const char *before, const char *middle) {
    return !strstr(optimized_to_run(line_with(before, middle, "")), "from b");
}

#define OFTEN_ZERO "servers 2; delay max(0.0, normal(1, 1))"

TEST(a_run_tests_only_what_a_delay_needs) {
    assert_true(is_folded_to_run("", "servers 2; start { r = r + k; k = r % 3 }; delay 1"));
    assert_true(is_folded_to_run("", SINGLE "start { while k < 2 { k = 5 }; observe y = k }"));
    assert_true(is_folded_to_run(BREAKS, PAUSED));
    assert_true(is_folded_to_run("stop when now >= 150", OFTEN_ZERO));
    assert_true(is_folded_to_run("", OFTEN_ZERO "; finish { observe y = k }"));
    assert_true(is_folded_to_run("", "servers 2; delay normal(2, 0.1); finish { observe x = k }"));

    assert_contains(optimized_to_run(line_with("", "servers 2; delay normal(2, 0.1)", "")),
                    "+ duration(time(normal(2, 0.1) @ \"middle#1\"))\n");

    assert_false(is_folded_to_run(BREAKS, "servers 1; delay uniform_int(0, 2); pause when off"));

    LanError *error = nullptr;
    g_autoptr(LanOptimized) result =
        lan_optimize(parse(line_with(BREAKS, "servers 1; delay 0.0; pause when off", "")),
                     &(LanOptimizeOptions){.goal = LAN_FOR_SPEED, .may_add_errors = true, .explain = true}, &error);
    assert_no_error(error);
    assert_contains(result->obstacle, "its delay can be zero");
}

TEST(a_delay_of_unknown_mean_is_folded_for_speed) {
    assert_folds("", "servers 2; delay exponential(if k == 1 then 1 else 2)", "");
    assert_folds("", "delay exponential(if k == 1 then 2000 else 2)", "");
}

TEST(a_rate_must_follow_one_schedule) {
    static const char *const rates[][2] = {{"0", "out of range"},
                                           {"1 + count(calls)", OWN_PACE},
                                           {"if staff > 0 and not off then 1 else 2", "one schedule"}};
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++)
        assert_no_stage(text(TOKEN SHIFTS BREAKS "input calls; transition src { to side; rate %s }", rates[i][0]),
                        "src", rates[i][1]);

    assert_declines("fold-line", nullptr,
                    TOKEN "transition src { to side; rate schedule([0, 5], [1.0, 2.0], 9) }\n"
                          "activity last { from side; " SINGLE SEEN " }",
                    "has a rate that changes");
}

TEST(nothing_but_one_schedule_may_open_a_stage) {
    static const char *const middles[] = {"servers staff; when count(calls) < 1; delay 1",
                                          "servers staff; when count(calls) < staff; delay 1",
                                          "when let n = staff in count(middle) < n and count(calls) < n; delay 1",
                                          (SINGLE "when staff > 0 and not off"), "servers staff - 1; delay 1"};
    for (size_t i = 0; i < G_N_ELEMENTS(middles); i++)
        assert_no_middle(SHIFTS BREAKS "input calls", middles[i], "other than a schedule");
    assert_no_stage(TOKEN SHIFTS "transition t { to side; when staff > 0; after 2 }", "t", "other than a schedule");
    assert_no_stage(TOKEN SHIFTS "transition t { to side; when staff > 0 }", "t", "takes nothing and has no limit");
    assert_no_middle(SHIFTS, "when staff > 0; delay uniform_int(1, 9)", "too many tokens can overtake");

    assert_folds(SHIFTS BREAKS, PAUSED "; when staff > 0", "");
    assert_folds(SHIFTS, "servers staff; delay 1", "stop when now >= 150");
}

#define OFF "register off = false; "
#define FLIP "{ off = not off }"

TEST(a_calendar_may_have_all_that_is_certain) {
    static const char *const calendars[] = {
        "register z: int[2] = [2, 3]; transition t { after if off then 2 else 3; do { off = z[1] == 3 and not off } }",
        "transition t { after 2 + r; do { off = r == 0 and not off } }",
        "gate is_down = off; transition t { after if is_down then 1 else 3; do " FLIP " }",
        "register sign = -1; transition t { after 2; do { sign = -sign; off = sign > 0 } }",
        "transition t { to (r + 1) side; after 2; do " FLIP " }",
        "place p; transition t { from p; to p; after 1; do " FLIP " }; transition u { after 3; do " FLIP " }",
        "place p; transition t { to p; after 3 + count(p); do " FLIP
        " }; transition u { from p; after count(p); do " FLIP " }",
        "transition t { rate if off then 0 else 0.3; do " FLIP " }; transition u { when off; after 1; do " FLIP " }",
        "register due: time = 3; register t0: time = 0; transition t { when t0 >= due; do { off = true; due += 3 } }",
        "register due: time = 3; transition t { when now >= due; do { off = not off; due += 3 } }"};
    for (size_t i = 0; i < G_N_ELEMENTS(calendars); i++) assert_folds(text(OFF "%s", calendars[i]), PAUSED, "");

    for (int priority = -1; priority <= 1; priority += 2)
        assert_folds(text(OFF "place p initial 1; place u; activity wait { from u; to p; delay 2 }\n"
                              "transition one { from p; to u; priority %d; do " FLIP " }\n"
                              "transition two { from p; to u; do { off = false } }",
                          priority),
                     PAUSED, "");

    assert_folds(BREAKS, PAUSED " and r == 0", "");
    assert_folds(SHIFTS, SINGLE "pause when staff == 0 or staff == 1", "");
    assert_folds(OFF "transition fail { when not off; after uniform_int(2, 6); do " FLIP " }", PAUSED,
                 "transition mend { when off; after 1; do " FLIP " }");
}

static void assert_no_calendar(const char *elements) { assert_no_middle(text(OFF "%s", elements), PAUSED, OWN_PACE); }

TEST(a_calendar_has_only_plain_events_and_state) {
    static const char *const others[] = {
        "place p initial 1; place u; for i in 0..1 { transition t[i] { from p; to u; weight 1; do { off = i == 0 } } "
        "}\n"
        "activity wait { from u; to p; delay 2 }",
        "queue p initial [{k = 1}]; queue q initial [{k = 2}]\n"
        "activity t { from p, q; match k; to p, q; delay 2; finish " FLIP " }",
        "queue p initial 1; activity t { from p where k == 1; to p; delay 2; finish " FLIP " }",
        "activity t { " SINGLE "until r == 1; finish " FLIP " }",
        "activity t { " SINGLE "pause when r == 0; finish " FLIP " }",
        "place p; activity t { " SINGLE "to p; finish " FLIP " }",
        "queue p initial 1; transition t { from (r + 1) p; to (r + 1) p; after 2; do " FLIP " }",
        "queue p initial 20000; transition t { from 20000 p; to 20000 p; after 2; do " FLIP " }",
        "register z: int[2] = 1; transition t { after 2; do { z[1] = 1 - z[1]; off = z[0] == 0 } }",
        "step 1; register level: real = 0 flow 1; transition t { after 2; do { off = level > 3; level = 0 } }",
        "transition t { after 2; do { off = div(1, r) == 1 } }",
        "transition t { rate 1e7; do " FLIP " }",
        "transition t { when r == 0; do " FLIP " }",
        "transition t { after div(1, r); do " FLIP " }",
        "transition t { after exponential(r - 1); do " FLIP " }",
        "transition t { after if off then 1.5e-9 else 1; do " FLIP " }",
        "place p; for i in 0..1 { activity t[i] { from p; initial 1; delay 1 + i; finish " FLIP " } }",
        "activity t { servers 2; initial 2; when count(t) < 1; delay 2; finish " FLIP " }",
        "place p; activity t { from p; initial 1; finish " FLIP " }",
        "place p; activity t { from p; initial 1; delay 1 + count(t); finish " FLIP " }"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) assert_no_calendar(others[i]);

    assert_no_middle("", SINGLE "pause when count(side) > 0", OWN_PACE);
    assert_no_middle("", SINGLE "pause when r == 1", OWN_PACE);
}

TEST(a_schedule_does_nothing_with_its_time_but_put_it_off) {
    static const char *const others[] = {
        "activity t { servers 1; when now >= due; delay 1; finish { off = not off; due += 3 } }",
        "activity t { servers 1; initial 1; when now >= due; delay 1; finish { off = not off; due += never } }",
        "transition t { when now >= due; after 1; do { off = not off; due += 3 } }",
        "queue p initial 2; transition t { from p; to p; when now >= due; do { off = not off; due += 3 } }",
        "place p initial 1; transition t { to p; when now >= due; do { off = not off; due += 3 } }",
        "transition t { when now > due; do { off = not off; due += 3 } }",
        "transition t { when now >= due + 1; do { off = not off; due += 3 } }",
        "transition t { when now >= due; do { off = not off; other = due + 3; due = 50 } }",
        "transition t { when now >= due; do { off = not off; due = max(due, time(9)) } }",
        "transition t { when now >= due; do { off = not off; due = min(due, time(9)) + 3 } }",
        "transition t { when now >= due; do { off = due > 9; due += 3 } }",
        "transition t { when now >= due; do { off = not off; due += 3 } }; transition u { when due > 9; after 1 }",
        "transition t { when now >= due; do { off = not off; due += 3 } }; watch w = due"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        assert_no_calendar(text("register due: time = 3; register other: time = 0; %s", others[i]));
}

TEST(calendars_are_few_and_small) {
    assert_no_calendar(
        "for i in 0..16 { transition t[i] { when r == i; after 1; do { r = (r + 1) % 17; off = r == 3 } } }");
    const char *places = repeated("p[%d]", 32, ", ");
    assert_no_calendar(text("for i in 0..31 { place p[i] initial 1 }; transition t { from %s; to %s; after 2; do " FLIP
                            " }",
                            places, places));

    const char *wheels = "for i in 0..2 { register turn[i] = 0\n"
                         "transition t[i] { after uniform_int(1, 2); do { turn[i] = (turn[i] + 1) %% %d } } }";
    assert_no_middle(text(wheels, 3), SINGLE "pause when turn[0] + turn[1] + turn[2] == 0", OWN_PACE);
    assert_no_middle(text(wheels, 256), SINGLE "pause when turn[0] + turn[1] == 0", OWN_PACE);
}

#define LAST_FROM(queue) "activity last { from " queue "; " SINGLE SEEN " }\n"
#define PAIR TOKEN "queue a\n" SOURCE LAST_FROM("a")

TEST(a_line_stays_within_the_subnet) {
    assert_keeps_out("work-ahead", nullptr, PAIR, "src");
    assert_keeps_out("work-ahead", nullptr, PAIR, "a");
}

TEST(a_finish_that_others_can_tell_must_keep_its_turn) {
    assert_stays("", "servers 1; delay uniform_int(0, 2); finish { observe x = k }", "", "finish of `middle`");
    assert_contains(folded(TOKEN "queue a; queue b; place c; queue d; queue e; queue f\n" SOURCE
                                 "activity first { from a; to b; " SINGLE "}\n"
                                 "activity middle { from b; to c; " SINGLE "finish { observe x = -1 } }\n"
                                 "activity third { from c; to d; servers 1; delay 2 }\n"
                                 "activity fourth { from d; to e; " SINGLE "}; activity fifth { from e; to f; " SINGLE
                                 "}\n" LAST_FROM("f")),
                    "from b");
}

/* A long line, and a transition at its end. */
static const char *folded_with_end(const char *clauses, const char *rest) {
    return folded(text(TOKEN "queue a; for i in 0..7 { queue q[i] }; queue key initial 1\n" SOURCE
                             "transition enter { from a; to q[0] }\n"
                             "for i in 0..6 { activity s[i] { from q[i]; to q[i + 1]; " SINGLE "} }\n"
                             "transition end { %s; do { observe x = now - born } }; %s",
                       clauses, rest));
}

#define RIVAL "transition rival { after 1; do { observe x = -1 } }"

TEST(a_transition_takes_no_turn_that_it_cannot_have_or_does_not_need) {
    assert_lacks(folded_with_end("from q[7]", RIVAL), " end {");
    assert_contains(folded_with_end("from q[7]", ""), "activity end {");
    assert_contains(folded_with_end("from q[7], key; to key", RIVAL), "transition end {");
    assert_contains(folded_with_end("from q[7]", RIVAL "; watch w = count(s[6])"), "transition end {");
}

TEST(a_count_is_reported_or_else_ends_the_line) {
    assert_contains(assert_folds("", SINGLE, "watch w = count(last)"), "last.count");
    assert_contains(assert_folds("", SINGLE, "watch w = count(d) + count(e)"), "d.count");
    assert_contains(assert_folds("", SINGLE, "watch w = count(d) + count(fourth) + count(e) + count(last)"),
                    "count(d)");
    assert_stays("gate is_busy = count(b) > 0; watch w = is_busy", SINGLE, "", "`b`");
}

TEST(reports_that_need_no_timer_are_cheap) {
    const char *net = "for i in 0..4 { queue q[i] }; activity source { to q[0]; servers 1; delay uniform_int(2, 5) }\n"
                      "for i in 0..3 { activity work[i] { from q[i]; to q[i + 1]; servers 1; delay uniform_int(1, 3); "
                      "finish { observe %s = i } } }\n"
                      "transition leave { from q[4] }";
    assert_contains(folded(text(net, "own[i]")), ".ahead");
    assert_lacks(folded(text(net, "shared")), ".ahead");
}

TEST(a_transition_makes_room_for_what_it_puts_back) {
    assert_lacks(folded(TOKEN "queue a; queue b; queue key capacity 2 initial 2\n" SOURCE
                              "transition pass { from a, key; to b, key }\n" LAST_FROM("b")),
                 "key");
}

#define JOINED "activity join { from c, d; to e; " SINGLE "}; activity on { from e; to f; " SINGLE "}\n" LAST_FROM("f")
#define QUEUES TOKEN "queue a; queue b; queue d; queue e; queue f\n"

TEST(tokens_enter_a_piece_in_one_place_and_at_once) {
    const char *two = QUEUES "queue c %s\n" SOURCE "activity other { to b; servers 1; delay 2 }\n"
                             "activity left { from a; to c; delay uniform_int(1, 9) }\n"
                             "activity right { from b; to d; %s; delay uniform_int(1, 9) }\n" JOINED;
    assert_contains(folded(text(two, "", "servers inf")), "from a");
    assert_contains(folded(text(two, "capacity 1", "servers 5")), "from a");

    const char *fed =
        QUEUES "queue c; for i in 1..2 { transition feed[i] { to a, side; after 3 * i; do { born = now } } }\n"
               "activity left { from a; to c; " SINGLE "}; activity right { %s; to d; servers 1; delay 3 }\n" JOINED;
    assert_contains(folded(text(fed, "from side")), "activity join");
    assert_contains(folded(text(fed, "priority 0")), "activity join");

    assert_declines("fold-chain", nullptr,
                    TOKEN "input a; input b; queue c; queue d\n"
                          "activity left { from a; to c; " SINGLE "}; activity right { from b; to d; " SINGLE
                          "}\n" LAST_FROM("c, d"),
                    "does not lead from one event to one other");
}

TEST(variables_move_out_of_a_report_only_for_an_arc_that_reads_them) {
    assert_contains(
        folded(TOKEN "queue a; queue b\n" SOURCE "activity pair { from a; to b; servers 2; delay uniform_int(1, 5) }\n"
                     "activity last { from b; " SINGLE "finish { let age = now - born; observe x = age } }"),
        "let age = now - born");
}

/* The fork has two ends, which only a fold for speed can report. */
static const char *fork_with(const char *rest) {
    return text(TOKEN "queue a; queue b; queue c; queue d; queue e\n" SOURCE "activity first { from a; to b; " SINGLE
                      "}; activity second { from b; to c; " SINGLE "}\n"
                      "activity fork { from c; to d, e; " SINGLE "}\n"
                      "activity other { from d; " SINGLE "finish { observe y = k } }\n" LAST_FROM("e") "%s",
                rest);
}

TEST(a_line_with_too_many_ends_is_folded_up_to_its_fork) {
    assert_lacks(folded(fork_with("")), "queue e\n");

    const char *results[] = {assert_fires("fold-line", nullptr, parse(fork_with(""))),
                             folded(fork_with("transition t { priority 9223372036854775807; after 1 }"))};
    for (size_t i = 0; i < G_N_ELEMENTS(results); i++) {
        assert_lacks(results[i], "queue c\n");
        assert_contains(results[i], "queue e\n");
    }
}

TEST(a_fold_must_pay_by_its_own_measure) {
    const char *chain = TOKEN "queue a initial 9; queue b; transition pass { from a; to b }\n" LAST_FROM("b");
    assert_declines("work-ahead", nullptr, chain, "would not be faster");
    assert_lacks(assert_fires("fold-chain", nullptr, parse(chain)), "queue b");

    assert_lacks(
        folded(TOKEN "transition src { to side; rate 1 }; transition t { from side; after 1; do { observe x = 1 } }"),
        "side");

    const char *reads = text(TOKEN "queue a\n" SOURCE "activity last { from a; " SINGLE "start { k = %s }; " SEEN " }",
                             repeated("min(r, %d) %% 2", 30, " + "));
    assert_lacks(assert_fires("fold-line", nullptr, parse(reads)), "queue a");
}

TEST(only_the_first_piece_sets_the_pace_of_an_unbounded_stage) {
    assert_contains(folded(TOKEN "queue a; queue b; transition src { to a; rate 1; do { born = now } }\n"
                                 "activity wide { from a; to b; delay exponential(5) }\n" LAST_FROM("b")),
                    "due_ahead");
    assert_declines("work-ahead", nullptr,
                    TOKEN "queue a; queue b\n" SOURCE "activity wide { from a; to b; delay exponential(1e5) }\n"
                          "activity slow { from b; servers 1; delay 1000; " SEEN " }",
                    "too many tokens can be inside");
}

TEST(a_fold_keeps_within_the_limits_of_a_net) {
    assert_folds(text("token { %s }", repeated("spare%d: int", MOST_ATTRIBUTES - 2, ", ")), SINGLE, "");

    const char *result = folded(TOKEN "for l in 0..1 { queue a[l]; queue b[l]; activity src[l] { to a[l]; " SINGLE "}\n"
                                      "activity wide[l] { from a[l]; to b[l]; delay uniform_int(1, 9) }\n"
                                      "activity last[l] { from b[l]; " SINGLE "finish { observe x[l] = 1 } } }");
    assert_contains(result, "wide[1].inside");
    assert_lacks(result, "due_ahead_");

    const char *deep = text("servers 1; delay 1 + %s", repeated("min(abs(k %% 2), %d)", 500, " + "));
    assert_stays("", deep, "", "levels deep");
}

RUN_TESTS(T(tokens_may_overtake), T(an_unbounded_stage_must_part_the_line),
          T(a_line_ends_before_watches_that_would_cost_its_gain), T(breakdowns_and_shifts_pause_the_work),
          T(a_calendar_must_go_at_its_own_pace), T(a_pause_must_be_clear_at_ties_and_must_end),
          T(a_schedule_may_open_a_stage_or_set_its_servers_or_a_rate), T(loops_and_buffers_of_any_size_are_folded),
          T(a_transition_takes_the_turn_of_the_stage_that_sets_it_off),
          T(a_pool_bounds_the_tokens_inside_and_its_release_may_block), T(waits_and_lengths_in_the_middle_are_reported),
          T(a_stage_may_keep_state_of_its_own), T(a_line_behind_a_queue_is_folded_as_far_as_no_token_overtakes),
          T(the_commands_go_by_size_or_by_speed), T(a_run_works_ahead_what_might_fail_and_falls_back_if_it_does),
          T(verify_excuses_a_loop_that_only_coarse_draws_keep_from_ending),
          T(a_stream_runs_ahead_only_with_all_its_draws), T(a_register_that_flows_is_not_fixed),
          T(what_reported_code_does_to_the_token_runs_ahead_too), T(a_run_tests_only_what_a_delay_needs),
          T(a_delay_of_unknown_mean_is_folded_for_speed), T(a_rate_must_follow_one_schedule),
          T(nothing_but_one_schedule_may_open_a_stage), T(a_calendar_may_have_all_that_is_certain),
          T(a_calendar_has_only_plain_events_and_state), T(a_schedule_does_nothing_with_its_time_but_put_it_off),
          T(calendars_are_few_and_small), T(a_line_stays_within_the_subnet),
          T(a_finish_that_others_can_tell_must_keep_its_turn),
          T(a_transition_takes_no_turn_that_it_cannot_have_or_does_not_need),
          T(a_count_is_reported_or_else_ends_the_line), T(reports_that_need_no_timer_are_cheap),
          T(a_transition_makes_room_for_what_it_puts_back), T(tokens_enter_a_piece_in_one_place_and_at_once),
          T(variables_move_out_of_a_report_only_for_an_arc_that_reads_them),
          T(a_line_with_too_many_ends_is_folded_up_to_its_fork), T(a_fold_must_pay_by_its_own_measure),
          T(only_the_first_piece_sets_the_pace_of_an_unbounded_stage), T(a_fold_keeps_within_the_limits_of_a_net))
