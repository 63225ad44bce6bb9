#include "tests/support/support.h"

static const char *findings_in(const Net *net) {
    LanFindings *findings = lan_check(net);
    const char *all = "";
    for (size_t i = 0; i < findings->count; i++) {
        const LanError *what = findings->items[i].what;
        assert_non_null(what->hint);
        all = text("%s%s on %u: %s\n", all, lan_severity_name(findings->items[i].severity), what->line, what->message);
    }
    lan_findings_free(findings);
    return all;
}

#define SOURCE "queue q; activity src { to q; servers 1; delay exponential(1) }"

TEST(each_seeded_fault_is_found_on_its_line) {
    static const char *const cases[][2] = {
        {SOURCE "; queue units initial 1\nactivity job { from q, 2 units; to 2 units; delay 1 }",
         "error on 2: activity `job` can never start: it takes 2 from `units`, which never holds more than 1"},
        {"queue a; queue b\ntransition t { from a; to b; after 1 }",
         "error on 2: transition `t` can never fire: `a` never holds a token"},
        {"queue a initial 1; queue b; transition t { from a; to b; after 1 }\ntransition u { from a, b }",
         "error on 2: transition `u` can never fire: the positions"},
        {SOURCE "; register on = false\ntransition t { from q; when on and count(q) > 0 }",
         "error on 2: transition `t` can never fire: its condition"},
        {SOURCE "; place p\nactivity a { from q; to 2 p }", "error on 2: activity `a` can never finish"},
        {"queue a initial 1; queue b\ntransition t { from a; to b }; activity u { from b; to a }",
         "error on 2: transition `t` is in a loop that may fire forever"},
        {"register r = 1; transition set { after 1; do { r = 2 } }\ntransition t { when r > 1 }",
         "error on 2: transition `t` takes nothing"},
        {SOURCE "\nregister n = 0; transition t { from q; do { n += 1 } }", "warning on 2: nothing reads register `n`"},
        {SOURCE "\ntoken { k: int }; transition t { from q; do { k = k + 1 } }",
         "warning on 2: nothing reads attribute `k`"},
        {"queue q capacity 3; transition t { from q; after 1 }\nactivity src { to q; servers 1; delay 2 }",
         "warning on 2: source `src` blocks"},
        {SOURCE "; transition a { from q }\ntransition b { from q }", "warning on 2: `a` and `b` both take from `q`"},
        {SOURCE "; queue r; transition a { from q; to r; weight 3 }; transition b { from q; weight 1 }\nactivity s { "
                "from r; servers 2; delay uniform(2, 4) }",
         "warning on 2: `s` is offered a load of 1.12"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) assert_contains(findings_in(parse(cases[i][0])), cases[i][1]);
}

TEST(their_sound_twins_are_not) {
    static const char *const cases[] = {
        SOURCE "; queue units initial 2; activity job { from q, 2 units; to 2 units; delay 0.5 }",
        "queue a initial 1; queue b; transition t { from a; to b }; activity u { from b; to a; delay 1 }",
        "queue a initial 9; transition t { from 2 a; to a }",
        "register r = 0; transition t { when r < 5; do { r += 1 } }",
        SOURCE "; transition again { from q; to q; weight 1 }; transition leave { from q; weight 1 }",
        SOURCE "; transition a { from q; priority 1; when count(q) > 3 }; transition b { from q }",
        "queue q; activity src { to q; servers 1; delay 1 }; activity s { from q; servers 1; delay 1 }",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) assert_string_equal(findings_in(parse(cases[i])), "");
}

TEST(nothing_is_found_in_the_examples) {
    assert_string_equal(
        shell("for f in $ROOT/examples/*.lan $ROOT/examples/styles/*.lan; do lanfold check $f 2>&1; done | sort -u")
            .out,
        "nothing found\n");
}

TEST(only_an_error_fails_the_command) {
    assert_int_equal(shell("echo 'net a { queue q; transition t { from q } }' | lanfold check -").code, 1);
    assert_string_equal(
        json_string_value(
            json_at(shell_json("lanfold check $ROOT/examples/mm1.lan --set load=1 --json"), "findings/0/severity")),
        "warning");
}

RUN_TESTS(T(each_seeded_fault_is_found_on_its_line), T(their_sound_twins_are_not), T(nothing_is_found_in_the_examples),
          T(only_an_error_fails_the_command))
