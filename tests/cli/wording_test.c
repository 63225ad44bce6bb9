/* The command's users see flags where the library names options, and their own text as they wrote it. */
#include "tests/support/support.h"

TEST(flags_stand_in_json_junit_and_the_report) {
    scratch_file("a.lan", "net a { transition t { after exponential(1); do { observe x = now } } }");
    scratch_file("b.lan", "net b { transition t { after exponential(1); do { observe y = now } } }");
    const char *const commands[] = {"verify a.lan b.lan --json", "verify a.lan b.lan --junit - >j; cat j",
                                    "report a.lan b.lan --until 200"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        const char *printed = shell("lanfold %s", commands[i]).out;
        assert_contains(printed, "--keep leaves channels out, and --map A=B pairs");
        assert_lacks(printed, "the option `");
    }

    const char *notes = shell("lanfold run $ROOT/examples/mm1.lan --until 50 --replications 2000 --json").out;
    assert_true(g_regex_match_simple("try --until [0-9e+]+ --warmup auto", notes, 0, 0));
}

TEST(the_users_text_is_left_alone) {
    assert_contains(shell("lanfold check 'the option `until`.lan'").err, "cannot read the option `until`.lan");

    scratch_file("in.csv", "time,input\n1,see the option `until` here\n");
    scratch_file("in.lan", "net n { input in }");
    assert_contains(shell("lanfold run in.lan --input in.csv --until 1").err, "`see the option `until` here`");

    scratch_file("odd.pnml", "<pnml><net id='n'><page id='g'><place id='p'><name><text>the option `jobs`</text></name>"
                             "</place></page></net></pnml>");
    assert_contains(shell("lanfold analyze odd.pnml --invariants --json").out, "\"the option `jobs`\"");
}

TEST(check_lists_the_errors_of_reading_as_json) {
    scratch_file("bad.lan", "net n {\n  transition t { from nowhere }\n}");
    Execution done = shell("lanfold check bad.lan --json");
    assert_int_equal(done.code, 2);
    assert_contains(done.err, "bad.lan:2:");
    assert_contains(done.out, "\"line\": 2");
}

TEST(a_wrong_line_of_a_script_points_at_the_help) {
    assert_contains(shell("printf 'bind\\nflatten --frob' | lanfold apply $ROOT/examples/mm1.lan -").err,
                    "-:2:1: --frob: unknown option\n  fix: `lanfold flatten --help`");
}

RUN_TESTS(T(flags_stand_in_json_junit_and_the_report), T(the_users_text_is_left_alone),
          T(check_lists_the_errors_of_reading_as_json), T(a_wrong_line_of_a_script_points_at_the_help))
