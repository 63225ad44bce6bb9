/* What `run` says in place of a figure that it cannot stand behind. */
#include "tests/support/support.h"

#include <math.h>

#define MM1 "lanfold run $ROOT/examples/mm1.lan --engine interpret"

static double number_at(json_t *results, const char *path) {
    assert_true(json_is_number(json_at(results, path)));
    return json_number_value(json_at(results, path));
}

static void assert_doubt(json_t *results, const char *channel, const char *doubt, const char *note) {
    assert_true(json_is_null(json_at(results, text("channels/%s/half_width", channel))));
    assert_string_equal(json_string_value(json_at(results, text("channels/%s/doubt", channel))), doubt);
    char *notes = json_dumps(json_at(results, "notes"), 0);
    assert_contains(notes, note);
    free(notes);
}

TEST(a_short_run_names_a_length_that_does) {
    json_t *results = shell_json(MM1 " --until 1e4 --keep sojourn --set load=0.92 --json");
    assert_doubt(results, "sojourn", "short", "try --until");
    double needed = number_at(results, "channels/sojourn/needed_until");
    results = shell_json(MM1 " --until %g --keep sojourn --set load=0.92 --json", needed);
    assert_near(number_at(results, "channels/sojourn/mean"), 12.5, number_at(results, "channels/sojourn/half_width"));
    assert_int_equal(json_array_size(json_at(results, "notes")), 0);
}

TEST(a_heavy_tail_needs_a_longer_run) {
    scratch_file("tail.lan", "net a(shape = 2.5) { transition t { rate 1; do { observe x = pareto(shape, 1) } } }");
    assert_doubt(shell_json("lanfold run tail.lan --until 1e4 --json"), "x", "short", "try --until");
    assert_true(
        number_at(shell_json("lanfold run tail.lan --until 1e4 --set shape=5 --json"), "channels/x/half_width") > 0);
    assert_true(number_at(shell_json("lanfold run tail.lan --until 1e5 --json"), "channels/x/half_width") > 0);
}

TEST(a_cycle_is_not_taken_for_a_long_memory) {
    scratch_file("cycle.lan",
                 "net a { transition t { rate 5; do { observe x = floor(now / 50) % 2 + uniform(0, 1) } } }");
    assert_near(number_at(shell_json("lanfold run cycle.lan --until 1200 --json"), "channels/x/half_width"), 0, 0.25);
}

TEST(replications_that_have_not_settled_say_so) {
    const char *command = MM1 " --set load=0.95 --until 1000 --replications 100 --json";
    assert_doubt(shell_json("%s --warmup auto", command), "sojourn", "unsettled", "has not settled");

    json_t *first_thousand = shell_json("%s", command);
    assert_true(json_is_true(json_at(first_thousand, "channels/sojourn/unsettled")));
    assert_true(number_at(first_thousand, "channels/sojourn/half_width") > 0);
}

TEST(a_run_that_ends_by_itself_is_not_cut) {
    static const char *const endings[] = {"stop when count(up) == 0", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        scratch_file("life.lan", text("net a { queue up initial 3; watch alive = count(up)\n"
                                      "transition fail { from up; rate count(up) * 0.01\n"
                                      "do { if count(up) == 1 { observe life = now } } }\n%s }",
                                      endings[i]));
        Execution cut = shell("lanfold run life.lan --replications 1000 --until 1000 --warmup auto");
        assert_string_equal(cut.out, shell("lanfold run life.lan --replications 1000 --until 1000").out);
        assert_contains(cut.err, "left nothing out");
    }
}

TEST(precision_waits_for_a_rare_event) {
    scratch_file("loss.lan", "net a { queue line capacity 25; queue door\n"
                             "activity arrive { to door; servers 1; delay exponential(1.25) }\n"
                             "transition enter { from door; to line; do { observe lost = 0 } }\n"
                             "transition lose { from door; do { observe lost = 1 } }\n"
                             "activity serve { from line; servers 1; delay exponential(1) } }");
    json_t *results = shell_json("lanfold run loss.lan --until 500 --json");
    assert_doubt(results, "lost", "unseen", "at most 0.006");
    assert_near(number_at(results, "channels/lost/unseen_rate_bound"), 3.0 / 500, 1e-4);

    results = shell_json("lanfold run loss.lan --precision 50%% --json");
    assert_near(number_at(results, "channels/lost/mean"), 6.06e-4, number_at(results, "channels/lost/half_width"));
}

TEST(a_precision_that_is_not_reached_is_inconclusive) {
    scratch_file("never.lan", "net a { output often; output seldom; transition t { to often; rate 1 }\n"
                              "transition u { to seldom; rate 1e-9; do { observe one = 1 } } }");
    Execution never = shell("lanfold run never.lan --until 0.01 --precision 20%% --json");
    assert_int_equal(never.code, 3);
    assert_contains(never.out, "\"imprecise\": true");
    assert_contains(never.out, "\"rate_doubt\": \"unseen\"");
    assert_int_equal(shell("lanfold run never.lan --keep often --precision 20%%").code, 0);
}

TEST(precision_does_not_give_up_on_a_stable_queue) {
    assert_int_equal(shell(MM1 " --set load=0.95 --precision 30%% --seed 55").code, 0);
}

TEST(instability_is_seen_whatever_is_kept) {
    json_t *results = shell_json(MM1 " --set load=1.1 --keep sojourn --until 2e4 --json");
    assert_doubt(results, "sojourn", "unstable", "in `waiting`");
    assert_true(number_at(results, "growing/waiting") > 1000);

    /* The figure that is kept does not show the backlog, and a store of finished work is no backlog. */
    scratch_file("hidden.lan", "net a(speed = 1.0) { queue line; queue store; transition come { to line; rate 2 }\n"
                               "transition go { from line; to store; rate speed; do { observe x = uniform(0, 1) } } }");
    assert_doubt(shell_json("lanfold run hidden.lan --until 1e3 --replications 3 --json"), "x", "unstable", "`line`");
    assert_string_equal(shell("lanfold run hidden.lan --until 1e3 --set speed=4").err, "");
}

TEST(a_watch_has_quantiles_and_shares_of_time) {
    scratch_file("shares.lan", "net a { queue present; transition come { to present; rate 0.5 }\n"
                               "transition go { from present; rate 1 }; watch number = count(present) }");
    json_t *results = shell_json("lanfold run shares.lan --until 1e5 --quantiles 0.9 --json");
    assert_near(json_number_value(json_object_get(json_at(results, "channels/number/quantiles"), "0.9")), 3, 0);
    for (size_t n = 0; n < 3; n++)
        assert_near(number_at(json_array_get(json_at(results, "channels/number/histogram"), n), "share"),
                    pow(0.5, (double)n + 1), 0.01);

    /* From 3 to 8 it is 0 for one unit of time, and 1 for four. */
    scratch_file("steps.lan", "net a { register n = 0; transition t { after 4; do { n += 1 } }; watch w = n }");
    const char *table = shell("lanfold run steps.lan --until 8 --warmup 3 --replications 2 --histogram | xargs").out;
    assert_contains(table, "share of time 0 1 0.2 ########## 1 2 0.8 #");
}

TEST(values_that_are_not_finite_leave_the_others_in_order) {
    scratch_file("odd.lan", "net a { register i = 0; activity s { servers 1; delay 1; finish { i += 1\n"
                            "observe x = if i == 98 then sqrt(-1.0) else real(i)\n"
                            "observe y = if i > 80 then exp(1000) else real(i)\n"
                            "observe z = if i <= 60 then -exp(1000) else real(i) } } }");
    Execution run = shell("lanfold run odd.lan --until 100 --quantiles 0.5,0.95 --csv - | cut -d, -f1,8-");
    assert_contains(run.out, "x,1,100,50,95\ny,1,inf,50,inf\nz,-1e999,100,-1e999,95\n");
    assert_contains(run.err, "infinite or NaN");
    assert_int_equal(shell("lanfold run odd.lan --until 100 --histogram").code, 0);
}

TEST(a_sweep_keeps_its_good_points) {
    scratch_file("spread.lan",
                 "net a(sd = 0.1) { activity w { servers 1; delay normal(5, sd); finish { observe x = 1 } } }");
    Execution run = shell("lanfold run spread.lan --until 1e4 --sweep sd=0.5,3,1 --csv points.csv");
    assert_int_equal(run.code, 2);
    assert_contains(run.err, "at sd=3: at time");
    assert_string_equal(shell("cut -d, -f1 points.csv | xargs").out, "sd 0.5 1\n");

    run = shell("lanfold run spread.lan --until 1e3 --sweep sd=3,0.5 --replications 600 --json");
    assert_contains(run.out, "\"error\": \"at time");
    assert_contains(run.out, "\"replications\": 600");

    assert_int_equal(shell("lanfold run spread.lan --until 1e4 --sweep sd=3,4 --csv points.csv").code, 2);
    assert_string_equal(shell("cut -d, -f1 points.csv | xargs").out, "sd 0.5 1\n");
}

TEST(a_sweep_reads_its_input_for_each_kind_of_net) {
    scratch_file("rows.csv", "time\n1\n2\n");
    scratch_file("fed.lan", "net a(n = 1, k = 1) { for i in 1..n { queue spare[i] }; input in\n"
                            "transition t { from in; do { observe x = k } } }");
    assert_string_equal(
        shell(
            "lanfold run fed.lan --until 3 --input rows.csv --sweep k=1,2 --sweep n=1,2 --csv - | cut -d, -f5 | xargs")
            .out,
        "count 2 2 2 2\n");
}

TEST(limits_on_memory_and_threads_are_met_in_good_order) {
#ifdef __SANITIZE_ADDRESS__
    skip();
#endif
    /* A copy of the rows for each point would take 1.6 GB. */
    scratch_file("wide.lan", "net a(k = 1) { input in; transition t { from in; do { observe x = k } } }");
    Execution run = shell("(echo time; seq 100000) > many.csv; ulimit -d 800000; "
                          "lanfold run wide.lan --until 1 --input many.csv --sweep k=1:1000 --jobs 1");
    assert_int_equal(run.code, 0);

    run = shell("ulimit -s 8192; ulimit -d 800000; " MM1 " --until 10 --replications 500 --jobs 500");
    assert_int_equal(run.code, 2);
    assert_contains(run.err, "cannot start 500 threads");
}

RUN_TESTS(T(a_short_run_names_a_length_that_does), T(a_heavy_tail_needs_a_longer_run),
          T(a_cycle_is_not_taken_for_a_long_memory), T(replications_that_have_not_settled_say_so),
          T(a_run_that_ends_by_itself_is_not_cut), T(precision_waits_for_a_rare_event),
          T(a_precision_that_is_not_reached_is_inconclusive), T(precision_does_not_give_up_on_a_stable_queue),
          T(instability_is_seen_whatever_is_kept), T(a_watch_has_quantiles_and_shares_of_time),
          T(values_that_are_not_finite_leave_the_others_in_order), T(a_sweep_keeps_its_good_points),
          T(a_sweep_reads_its_input_for_each_kind_of_net), T(limits_on_memory_and_threads_are_met_in_good_order))
