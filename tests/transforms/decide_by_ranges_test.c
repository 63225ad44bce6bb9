#include "tests/support/rules.h"

static const char *net_with(const char *expression, const char *rest) {
    return text(
        "token { k: int }; register r = 2; register n = 0; register x = 0.5; queue p initial 3; queue q; output out\n"
        "activity go { from p; to q; delay 1; finish { r = (r + 1) %% 5; n += 1; x = -x; k = uniform_int(2, 4) } }\n"
        "transition back { from q; to p, out; do { for i in 1..r { let v = i + 1; observe y = %s } } }\n%s",
        expression, rest);
}

TEST(what_has_one_value_becomes_it) {
    static const char *const truths[] = {"r < 5",          "r >= 0",
                                         "n > -1",         "k <= 4",
                                         "r != 5",         "not (k == 9)",
                                         "count(q) <= 3",  "count(out) >= 0",
                                         "r - k >= -4",    "-r * k >= -16",
                                         "div(r, 2) < 3",  "min(n, 7) < 8",
                                         "max(r, 3) > 2",  "abs(n - 9) >= 0",
                                         "v < 6",          "(if x > 0 then 1 else r) < 5",
                                         "n > 9 or r < 5", "not (n > 9 and r > 5)",
                                         "head(p).k < 5"};
    for (size_t i = 0; i < G_N_ELEMENTS(truths); i++)
        assert_contains(assert_fires("decide-by-ranges", nullptr, parse(net_with(truths[i], ""))), "observe y = true");
    assert_contains(assert_fires("decide-by-ranges", nullptr, parse(net_with("r", "watch w = r > 7"))),
                    "watch w = false");
    assert_contains(assert_fires("decide-by-ranges", nullptr, parse(net_with("r", "gate g = r < 7; watch w = g"))),
                    "gate g = true\n\n  activity");
    assert_contains(assert_fires("decide-by-ranges", nullptr, parse(net_with("g", "gate g = r < 7"))), "observe y = g");
    assert_contains(
        assert_fires(
            "decide-by-ranges", nullptr,
            parse(net_with("r",
                           "step 1; register f = 0.0 flow 1; queue s by r < 7; transition t { when r < 7; after 1 }"))),
        "queue s by true");
    assert_contains(
        assert_fires("decide-by-ranges", nullptr, parse(net_with("r < 7", "step 1; register f = 0.0 flow 1"))),
        "y = true");
    assert_contains(
        assert_fires("decide-by-ranges", nullptr,
                     parse(net_with("r", "transition t { to (min(r, 0)) q, (min(r - 5, -2) + 9) p; after 90 }"))),
        "to 0 q");
    assert_contains(assert_fires("decide-by-ranges", nullptr,
                                 parse(net_with("r", "transition t { to (if r < 7 then r else 1) q; after 90 }"))),
                    "if true");
}

TEST(what_can_have_two_stays) {
    static const char *const open[] = {
        "r < 4",    "r > 0",      "n < 1000",   "k > 0", "k < 4",        "count(q) < 3",       "x < 1",
        "now >= 0", "r - k > -4", "r * k < 16", "v < 5", "n % -2 <= -1", "div(r - 1, 2) >= 0", "uniform_int(1, 1)",
        "r == k"};
    for (size_t i = 0; i < G_N_ELEMENTS(open); i++)
        assert_declines("decide-by-ranges", nullptr, net_with(open[i], ""), "nothing");
    assert_declines("decide-by-ranges", nullptr, net_with("k < 5", "input in"), "nothing");
    assert_declines("decide-by-ranges", nullptr, net_with("k < 5", "queue s initial [{k = 5}]"), "nothing");
    assert_declines("decide-by-ranges", nullptr,
                    net_with("r", "step 1; gate g = r < 7; register f = 0.0 flow if g or r < 7 then 1 else 2"),
                    "nothing");
    assert_declines("decide-by-ranges", nullptr, net_with("r", "transition t { to (min(r, -1)) q; after 1 }"),
                    "nothing");
    assert_declines("decide-by-ranges", nullptr, net_with("r", "transition t { from (min(r, -1)) q; after 1 }"),
                    "nothing");
}

TEST(an_event_can_count_on_its_own_tokens) {
    const char *ring = "register r = 0; queue p initial 1; queue q; transition back { from q; to p; rate 1; do { r = 1 "
                       "- r } }; watch w = count(p); %s";
    assert_contains(assert_fires("decide-by-ranges", nullptr,
                                 parse(text(ring, "transition t { from p; to q; rate 3 * count(p) + count(q) }"))),
                    "rate 3 + count(q)");
    assert_lacks(assert_fires("decide-by-ranges", nullptr,
                              parse(text(ring, "transition t { from p; to q; when count(p) > 0; weight count(p) }"))),
                 "count(p) >");
    assert_contains(
        assert_fires("decide-by-ranges", nullptr, parse(text(ring, "transition t { from p; to q; weight count(p) }"))),
        "weight 1");
    assert_declines("decide-by-ranges", nullptr, text(ring, "activity t { from p; to q; until count(p) > 0 }"),
                    "nothing");
    assert_declines("decide-by-ranges", nullptr,
                    "register r = 0; place p initial 1; transition t { from (r) p; rate count(p); do { r = 1 - r } }",
                    "nothing");
}

TEST(a_long_chain_of_assignments_is_not_cut_short) {
    assert_declines("decide-by-ranges", nullptr,
                    "for i in 1..40 { register r[i] = 0 }; watch w = r[1] < 1\n"
                    "for i in 1..39 { transition t[i] { after 1; do { r[i] = r[i + 1] } } }; transition s { after 1; "
                    "do { r[40] = 1 } }",
                    "nothing");
}

TEST(the_index_of_a_target_is_decided_with_that_of_its_value) {
    const Net *net =
        parse("register i = 0; register j = 0; register a: int[6] = 0\n"
              "transition t { after 1; do { j = min(j, 0) * 0; i = (i + 1) % 6; a[i + j] += 1; observe x = a[i] } }");
    assert_contains(assert_fires("decide-by-ranges", nullptr, net), "a[i + 0] += 1");
    assert_true(complexity_of(optimized(net)->net) < complexity_of(net));
}

TEST(tables_options_and_indices_have_ranges) {
    const char *table = "const m = [[1, 2, 3, 4, 5], [9, 8, 7, 6, 5]]";
    static const char *const truths[] = {"m[r % 2][r] < 10",    "m[0][r] < 6",    "[r, k, 9][r % 2] < 5",
                                         "argmax(r, n, k) < 3", "taken(q).k < 5", "duration(n) >= 0"};
    for (size_t i = 0; i < G_N_ELEMENTS(truths); i++)
        assert_contains(assert_fires("decide-by-ranges", nullptr, parse(net_with(truths[i], table))),
                        "observe y = true");

    static const char *const open[] = {"m[r % 2][r] < 9", "m[1][r] < 6", "[r, k, 9][r % 3] < 5", "argmax(r, n, k) < 2",
                                       "let d = poisson(1) in d < 5"};
    for (size_t i = 0; i < G_N_ELEMENTS(open); i++)
        assert_declines("decide-by-ranges", nullptr, net_with(open[i], table), "nothing");
}

RUN_TESTS(T(the_index_of_a_target_is_decided_with_that_of_its_value), T(an_event_can_count_on_its_own_tokens),
          T(what_has_one_value_becomes_it), T(what_can_have_two_stays), T(a_long_chain_of_assignments_is_not_cut_short),
          T(tables_options_and_indices_have_ranges))
