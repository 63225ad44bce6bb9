/* What the level `exact` counts as covered in expressions. */
#include "tests/support/support.h"

/* Like "2 of 3: t: `if` true on line 1". */
static const char *coverage_of(const char *source) {
    const Net *net = parse(source);
    const LanVerdict *verdict = verdict_with(net, net, (LanVerifyOptions){.seeds = 1, .has_until = true, .until = 50});
    assert_int_equal(verdict->verdict, LAN_EQUIVALENT);

    const LanNetReport *report = &verdict->nets[0];
    const char *words = text("%zu of %zu", report->points - report->uncovered.count, report->points);
    for (size_t i = 0; i < report->uncovered.count; i++) words = text("%s; %s", words, report->uncovered.items[i]);
    return words;
}

static const char *counting(const char *value, const char *rest) {
    return coverage_of(
        text("register n = 0; transition t { after 1; do { n += 1; observe x = %s } }; %s", value, rest));
}

TEST(both_outcomes_count) {
    assert_string_equal(counting("if n < 9 then 1 else 2", ""), "3 of 3");
    assert_string_equal(counting("if n < 99 then 1 else 2", ""), "2 of 3; t: `if` false on line 1");
    assert_string_equal(counting("min(n, 9) + max(0.5 * n, 9)", ""), "5 of 5");
    assert_string_equal(counting("min(n, 99)", ""), "2 of 3; t: `min` right on line 1");
    assert_string_equal(counting("max(0.5 * n, 99)", ""), "2 of 3; t: `max` left on line 1");
}

TEST(a_tie_covers_nothing) { assert_string_equal(counting("min(n, 50)", ""), "2 of 3; t: `min` right on line 1"); }

TEST(an_expression_counts_once_wherever_it_stands) {
    assert_string_equal(counting("n", "watch w = min(n, 99)"), "2 of 3; w: `min` right on line 1");
    assert_string_equal(counting("n", "stop when max(n, 0) > 99"), "2 of 3; stop: `max` right on line 1");
    assert_string_equal(counting("n", "transition u { after 1; when min(n, 99) > 3 }"),
                        "3 of 4; u: `min` right on line 1");
    assert_string_equal(counting("n", "gate g = min(n, 99) > 3; transition u { after 1; when g }; watch w = g"),
                        "3 of 4; g: `min` right on line 1");
    assert_string_equal(counting("n", "activity u { servers 1; delay if n > 99 then 1 else exponential(2) }"),
                        "4 of 5; u: `if` true on line 1");
    assert_string_equal(counting("n", "token { k: int }; queue q by max(k, -1)\n"
                                      "transition u { to q; after 1; do { k = n } }\n"
                                      "transition v { from q; after 2; do { observe y = k } }"),
                        "4 of 5; q: `max` right on line 1");
}

TEST(what_the_reader_adds_does_not_count) {
    assert_string_equal(counting("n", "for i in 0..3 { register r[i] = 0; queue q[i] }\n"
                                      "transition u { to q[div(n, 99)]; after 1; do { r[div(n, 99)] = 1 } }\n"
                                      "watch w = max(r[i] for i in 0..3)"),
                        "2 of 2");
    assert_lacks(counting("n", "queue parts initial 9; queue hold; queue vans\n"
                               "transition u { to vans; after 1; load 2 parts into hold }"),
                 "`if`");
}

RUN_TESTS(T(both_outcomes_count), T(a_tie_covers_nothing), T(an_expression_counts_once_wherever_it_stands),
          T(what_the_reader_adds_does_not_count))
