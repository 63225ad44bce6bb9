/* Optimizing adds no failure, and scales. */
#include "tests/support/rules.h"

static void assert_runs_alike(const char *source, const char *options) {
    scratch_file("model.lan", text("net model { %s }", source));
    Execution plain = shell("lanfold run model.lan --events plain.csv %s", options);
    Execution fast = shell("lanfold run model.lan --events fast.csv %s --optimize", options);
    assert_int_equal(plain.code, 0);
    assert_int_equal(fast.code, 0);
    assert_string_equal(file_text(scratch_path("fast.csv")), file_text(scratch_path("plain.csv")));
}

TEST(a_delay_that_is_too_fine_is_not_refused_sooner) {
    assert_runs_alike("register mean = 1e-8; queue a initial 5; output done\n"
                      "activity w { from a; to done; servers 1; delay exponential(mean) }",
                      "--until 1");
    assert_declines("fold-constants", "w", "register mean = 1e-8; transition w { after uniform(0, mean) }", "");
    assert_declines("decide-by-ranges", nullptr, "register n = 1; transition w { after exponential(n * 1e-8) }", "");
    assert_fires("fold-constants", "w",
                 parse("register gap = 1e-8; queue q initial 2; output o; transition w { from q; to o; after gap }"));
}

TEST(whole_numbers_can_be_too_fine_as_well) {
    assert_declines("join-delays", "a",
                    "resolution 10; queue p initial 1; queue q; output o\n"
                    "activity a { from p; to q; delay 3 }; activity b { from q; to o; delay 4 }",
                    "worked out ahead");
}

TEST(a_time_that_may_be_too_fine_is_not_made_ahead) {
    assert_declines("fold-chain", nullptr,
                    "token { span: time }; queue p initial 40; queue q; output o\n"
                    "activity a { from p; to q; servers 1; delay 1; start { span = exponential(1e-8) } }\n"
                    "activity b { from q; to o; servers 1; delay 1 }",
                    "");
}

TEST(a_fold_may_work_out_times_past_the_end_of_the_clock) {
    assert_runs_alike("queue a initial 4; queue b; output done; watch w = 1\n"
                      "activity one { from a; to b; servers 1; delay 3e9 }\n"
                      "activity two { from b; to done; servers 1; delay 1 }",
                      "--until 4e9");
}

TEST(run_checks_what_it_has_optimized) {
    Execution done = shell("lanfold run $ROOT/examples/line.lan --keep lead_time --until 100 --optimize --verbose");
    assert_contains(done.err, "optimized and checked");
}

TEST(a_wide_fork_and_join_is_folded) {
    GString *forks = g_string_new("a[0]"), *joins = g_string_new("b[0]");
    for (int i = 1; i < 2600; i++) {
        g_string_append_printf(forks, ", a[%d]", i);
        g_string_append_printf(joins, ", b[%d]", i);
    }
    const Net *net = parse(text("output done; activity fork { to %s; servers 1; delay 2 }\n"
                                "for i in 0..2599 { queue a[i]; queue b[i]\n"
                                "activity w[i] { from a[i]; to b[i]; servers 1; delay exponential(1) } }\n"
                                "transition join { from %s; to done }",
                                forks->str, joins->str));
    g_string_free(forks, true);
    g_string_free(joins, true);

    const char *result = written(optimized(net)->net);
    assert_lacks(result, "activity fork");
    assert_string_equal(reaction(parse(result), LAN_ENGINE_INTERPRET, 20), reaction(net, LAN_ENGINE_INTERPRET, 20));
}

TEST(delays_are_joined_only_as_deep_as_can_be_read_back) {
    const Net *net =
        parse("queue q[0] initial 2; output done; activity a[0] { from q[0]; to q[1]; delay exponential(1) }\n"
              "for i in 1..2600 { queue q[i]; activity a[i] { from q[i]; to q[i + 1]; delay 1 } }\n"
              "queue q[2601]; transition end { from q[2601]; to done }");
    assert_string_equal(reaction(parse(written(optimized(net)->net)), LAN_ENGINE_INTERPRET, 3000),
                        reaction(net, LAN_ENGINE_INTERPRET, 3000));
}

/* A step for the whole net takes a pass over it. */
static void assert_few_passes(const char *source) {
    const LanOptimized *result = optimized(parse(source));
    unsigned passes = 0;
    for (size_t i = 0; i < result->step_count; i++) passes += !result->steps[i].subject;
    assert_in_range(passes, 1, 5);
    assert_lacks(written(result->net), "transition");
}

TEST(a_chain_of_dead_events_goes_in_one_round) {
    assert_few_passes("register r[0] = 0; watch w = r[200]; for i in 1..200 { register r[i] = 0\n"
                      "transition t[i] { when r[i - 1] > 0; after 1; do { r[i] = 1 } } }");
    assert_few_passes("register r[0] = 0; watch w = r[200]; for i in 1..200 { register r[i] = 0; queue q[i]\n"
                      "transition t[i] { when r[i - 1] > 0; after 1; to q[i] }\n"
                      "transition u[i] { from q[i]; after 1; do { r[i] = 1 } } }");
}

TEST(an_event_is_plainly_dead_only_if_nothing_can_feed_it) {
    const char *rule = "drop-dead-events";
    assert_fires(rule, "t", parse("queue q initial 1; transition t { from 2 q }; watch w = count(q)"));
    assert_declines(rule, "t", "queue q initial 2; transition t { from 2 q }", "may fire");
    assert_declines(rule, "t", "input q; transition t { from q }", "may fire");
    assert_declines(rule, "t", "queue q; transition t { from q }; transition s { to q; after 1 }", "may fire");
    assert_declines(rule, "t", "queue q; register n = 0; transition t { from (n) q; after 1 }", "may fire");
    assert_declines(rule, "t", "queue q; activity t { from q; initial 1 }", "starts with tokens");
    assert_keeps_out(rule, "t", "queue q; transition t { from q }", "q");
}

TEST(a_few_bytes_are_no_improvement) {
    scratch_file("more.lan", "net n { register spare = 0; output done; activity a { to done; servers 1; delay 1 } }");
    scratch_file("less.lan", "net n { output done; activity a { to done; servers 1; delay 1 } }");
    assert_contains(shell("lanfold verify more.lan less.lan --until 100").out, "no improvement");
}

static const char *two_stages(const char *first, const char *second) {
    return text("token { k: int, t: time, u: time }; queue p initial 4; queue q; output o; watch w = 1\n"
                "activity a { from p; to q; %s }; activity b { from q; to o; %s }",
                first, second);
}

TEST(delays_that_never_end_are_joined_and_folded) {
    static const char *const delays[][2] = {
        {"never", "1"}, {"1", "inf"}, {"never", "never"}, {"5e9", "5e9"}, {"exponential(1)", "never"}, {"2e9", "1"}};
    for (size_t i = 0; i < G_N_ELEMENTS(delays); i++) {
        for (int is_line = 0; is_line < 2; is_line++) {
            const char *servers = is_line ? "servers 1; " : "";
            const Net *net = parse(two_stages(text("%sdelay %s; finish { t = now + 1 }", servers, delays[i][0]),
                                              text("%sdelay %s", servers, delays[i][1])));
            const Net *result =
                parse(assert_fires(is_line ? "fold-chain" : "join-delays", is_line ? nullptr : "a", net));
            assert_string_equal(reaction(result, LAN_ENGINE_INTERPRET, 4.5e9),
                                reaction(net, LAN_ENGINE_INTERPRET, 4.5e9));
        }
    }
}

TEST(a_time_that_may_fall_below_the_clock_is_not_made_ahead) {
    assert_declines("join-delays", "a", two_stages("delay 1; finish { t = k }", "delay exponential(1)"), "cannot move");
    assert_declines("join-delays", "a", two_stages("delay 1; finish { t += u }", "delay exponential(1)"),
                    "cannot move");
    assert_fires("join-delays", "a", parse(two_stages("delay 1; finish { t = now + u }", "delay exponential(1)")));
}

RUN_TESTS(T(a_delay_that_is_too_fine_is_not_refused_sooner), T(whole_numbers_can_be_too_fine_as_well),
          T(a_time_that_may_be_too_fine_is_not_made_ahead), T(a_fold_may_work_out_times_past_the_end_of_the_clock),
          T(run_checks_what_it_has_optimized), T(a_wide_fork_and_join_is_folded),
          T(delays_are_joined_only_as_deep_as_can_be_read_back), T(a_chain_of_dead_events_goes_in_one_round),
          T(an_event_is_plainly_dead_only_if_nothing_can_feed_it), T(a_few_bytes_are_no_improvement),
          T(delays_that_never_end_are_joined_and_folded), T(a_time_that_may_fall_below_the_clock_is_not_made_ahead))
