#include "tests/support/rules.h"

#define MAIN "token { k: int }; queue q; activity src { to q; servers 1; delay exponential(1) @ \"s\" }\n"

TEST(it_drops_elements_arcs_and_statements) {
    Net *net = parse(MAIN "queue log; register n = 0; register m = 0; output out\n"
                          "transition t { from q; to log, out; do { n += 1; k = uniform_int(0, 5); let v = m; if v < 3 "
                          "{ m += 1 }; observe x = m; observe y = n } }\n"
                          "activity tidy { from log; delay 1 }; watch w = count(log)");
    const char *result = assert_fires("drop-unobserved", nullptr, keeping(net, "x"));
    assert_contains(result, "transition t { from q; do { let v = m; if v < 3 { m += 1 }; observe x = m } }");
    assert_null(strstr(result, "log"));
}

TEST(a_draw_from_a_shared_stream_stays) {
    const char *result = assert_fires("drop-unobserved", nullptr,
                                      parse(MAIN "register n = 0.0; transition t { from q; do { observe x = 1 } }\n"
                                                 "transition other { after 1; do { n = exponential(2) @ \"s\" } }"));
    assert_contains(result, "let unused = exponential(2) @ \"s\"");
}

TEST(a_statement_or_an_arc_goes_on_its_own) {
    assert_lacks(assert_fires("drop-unobserved", nullptr,
                              parse(MAIN "transition t { from q; do { let v = 1; observe x = 1 } }")),
                 "let");
    assert_lacks(
        assert_fires("drop-unobserved", nullptr,
                     parse(MAIN "queue log; register n = 0; transition t { from q; to log; do { observe x = 1 } }")),
        "log");
}

TEST(an_input_stays) {
    assert_contains(assert_fires("drop-unobserved", nullptr, parse("input in; transition t { from in }; watch w = 1")),
                    "input in\n\n  watch");
}

TEST(whatever_can_affect_a_kept_channel_stays) {
    static const char *const cases[] = {
        "transition rival { from q; after 1 }; activity t { from q; servers 1; delay 2; finish { observe x = 1 } }",
        "place p; transition t { from q; to p; do { observe x = 1 } }; transition frees { from p; after 2 }",
        "register r = 0; transition t { from q; when r > 2; do { observe x = 1 } }; transition sets { after 1; do { r "
        "+= 1 } }",
        "transition t { from q; weight 1 among g; do { observe x = 1 } }; queue o initial 9; transition mate { from o; "
        "weight 1 among g }",
        "transition t { from q; do { observe x = 1 } }; transition shares { rate 1 @ \"s\" }",
        "queue o; transition t { from q; to o; do { k = 3 } }; watch x = head(o).k",
        "output o; transition t { from q; to o; do { k = 3 } }",
        "queue o; transition t { from q; to o; do { k = 3 } }; queue p initial 1; transition u { from o, p; match k; "
        "do { observe x = 1 } }",
        "register r = 0; transition t { from q; do { r += 1 } }; stop when r > 5",
        "step 1; register x = 1.0 flow x; register y = 0.0 flow count(q); watch w = x",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_declines("drop-unobserved", nullptr, text(MAIN "%s", cases[i]), "depend on everything");
}

TEST(what_only_a_late_arc_a_key_or_taken_reads_stays) {
    static const char *const cases[] = {
        "output o; register r = 0; transition t { from q; to o if r > 2; do { r += 1 } }",
        "queue p initial 2; transition t { from q, p; to p; do { k += 1; observe x = taken(p).k } }",
        ("queue p; transition t { from q; to p; do { k = poisson(3) } }; transition u { from p by k; after 1; do { "
         "observe x = 1 } }"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_declines("drop-unobserved", nullptr, text(MAIN "%s", cases[i]), "depend on everything");
}

TEST(a_variable_goes_after_its_arcs) {
    const Net *net = parse(
        MAIN "for i in 0..1 { queue log[i] }; transition t { from q; to log[discrete(1, 1)]; do { observe x = 1 } }");
    assert_lacks(written(optimized(net)->net), "way");
}

TEST(a_while_stays_with_what_ends_it) {
    const char *result = assert_fires("drop-unobserved", nullptr,
                                      parse(MAIN "register n = 0; register idle = 0\n"
                                                 "transition t { from q; do { let i = 0; while i < 3 { i += 1; n += 1; "
                                                 "idle += 1 }; while idle > 0 { idle -= 1 }; observe x = n } }"));
    assert_contains(result, "while i < 3 { i += 1; n += 1 }; observe");

    assert_declines("drop-unobserved", nullptr,
                    MAIN "transition t { from q; do { while bernoulli(0.5) @ \"s\" { }; observe x = 1 } }",
                    "depend on everything");
}

RUN_TESTS(T(it_drops_elements_arcs_and_statements), T(a_draw_from_a_shared_stream_stays), T(an_input_stays),
          T(a_statement_or_an_arc_goes_on_its_own), T(whatever_can_affect_a_kept_channel_stays),
          T(what_only_a_late_arc_a_key_or_taken_reads_stays), T(a_variable_goes_after_its_arcs),
          T(a_while_stays_with_what_ends_it))
