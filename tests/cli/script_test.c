#include "tests/support/generator.h"
#include "tests/support/support.h"

TEST(a_replayed_script_gives_the_same_file) {
    const char *replay = "--no-verify -o a.lan --script steps && lanfold apply m.lan steps -o b.lan && cmp a.lan b.lan";
    assert_int_equal(shell("cp $ROOT/tests/bench/centre.lan m.lan; lanfold optimize m.lan --set sites=3 --keep "
                           "'response,up[1].line.wait' %s",
                           replay)
                         .code,
                     0);
    for (uint64_t seed = 0; seed < sample_count(60); seed++) {
        scratch_file("m.lan", generate_net(test_arena(), seed).source);
        Execution done = shell("lanfold optimize m.lan %s %s", seed % 3 ? "" : "--keep ''", replay);
        if (done.code) FAIL("seed %" G_GUINT64_FORMAT ": %s%s", seed, done.out, done.err);
    }
}

TEST(the_centre_is_rebuilt_from_library_parts) {
    Execution done =
        shell("lanfold apply $ROOT/examples/library/terminals.lan $ROOT/examples/centre.script -o rebuilt.lan && "
              "lanfold verify $ROOT/examples/centre.lan rebuilt.lan --until 2000");
    assert_contains(done.out, "equivalent");
    assert_int_equal(done.code, 0);
}

TEST(a_rule_says_why_it_declined_and_nothing_is_written) {
    scratch_file(
        "steps",
        "\xEF\xBB\xBF# by hand\r\n\r\nfuse-transition ship  # fine\r\nfuse-transition station[1].machine.seize\r\n");
    Execution done = shell("lanfold apply $ROOT/examples/line.lan steps -o declined.lan; test ! -e declined.lan");
    assert_contains(done.err,
                    "fuse-transition declined at `station[1].machine.seize`: it does not simply take one token");
    assert_contains(done.err, "steps:4");
    assert_int_equal(done.code, 0);
    assert_contains(shell("echo fuse-transitoin | lanfold apply $ROOT/examples/line.lan -").err,
                    "-:1:1: unknown rule `fuse-transitoin`\n  fix: did you mean `fuse-transition`?");
    assert_null(
        strstr(shell("lanfold apply $ROOT/examples/line.lan --rule fuse-transition --verify --until 100").out, "ship"));
}

TEST(verify_refuses_to_write_a_net_that_differs) {
    Execution done =
        shell("lanfold exclude $ROOT/examples/line.lan --elements 'conveyor[1].travel' --verify -o shorter.lan");
    assert_int_equal(done.code, 1);
    assert_int_equal(shell("test ! -e shorter.lan").code, 0);
}

TEST(rules_are_listed_with_level_and_condition) {
    json_t *rules = shell_json("lanfold rules --json");
    assert_string_equal(json_string_value(json_at(rules, "rules/0/level")), "traces");
    assert_contains(shell("lanfold rules").out, json_string_value(json_at(rules, "rules/0/condition")));
}

RUN_TESTS(T(a_replayed_script_gives_the_same_file), T(the_centre_is_rebuilt_from_library_parts),
          T(a_rule_says_why_it_declined_and_nothing_is_written), T(verify_refuses_to_write_a_net_that_differs),
          T(rules_are_listed_with_level_and_condition))
