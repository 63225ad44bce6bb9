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
                                         "count(q) <= 3",  "count(out) == 0",
                                         "r - k >= -4",    "-r * k >= -16",
                                         "div(r, 2) < 3",  "min(n, 7) < 8",
                                         "max(r, 3) > 2",  "abs(n - 9) >= 0",
                                         "v < 6",          "(if x > 0 then 1 else r) < 5",
                                         "n > 9 or r < 5", "not (n > 9 and r > 5)",
                                         "head(p).k < 5"};
    for (size_t i = 0; i < G_N_ELEMENTS(truths); i++)
        assert_contains(assert_fires("decide-by-ranges", NULL, parse(net_with(truths[i], ""))), "observe y = true");
    assert_contains(assert_fires("decide-by-ranges", NULL, parse(net_with("r", "watch w = r > 7"))), "watch w = false");
    assert_contains(assert_fires("decide-by-ranges", NULL, parse(net_with("r", "gate g = r < 7; watch w = g"))),
                    "gate g = true");
    assert_contains(
        assert_fires(
            "decide-by-ranges", NULL,
            parse(net_with("r",
                           "step 1; register f = 0.0 flow 1; queue s by r < 7; transition t { when r < 7; after 1 }"))),
        "queue s by true");
}

TEST(what_can_have_two_stays) {
    static const char *const open[] = {
        "r < 4",    "r > 0",      "n < 1000",   "k > 0", "k < 4",        "count(q) < 3",       "x < 1",
        "now >= 0", "r - k > -4", "r * k < 16", "v < 5", "n % -2 <= -1", "div(r - 1, 2) >= 0", "uniform_int(1, 1)",
        "r == k"};
    for (size_t i = 0; i < G_N_ELEMENTS(open); i++)
        assert_declines("decide-by-ranges", NULL, net_with(open[i], ""), "nothing");
    assert_declines("decide-by-ranges", NULL, net_with("k < 5", "input in"), "nothing");
    assert_declines("decide-by-ranges", NULL, net_with("k < 5", "queue s initial [{k = 5}]"), "nothing");
    assert_declines("decide-by-ranges", NULL,
                    net_with("r", "step 1; gate g = r < 7; register f = 0.0 flow if g or r < 7 then 1 else 2"),
                    "nothing");
    assert_declines("decide-by-ranges", NULL, net_with("r", "transition t { to (min(r, -1)) q; after 1 }"), "nothing");
    assert_declines("decide-by-ranges", NULL, net_with("r", "transition t { from (min(r, -1)) q; after 1 }"),
                    "nothing");
}

TEST(a_long_chain_of_assignments_is_not_cut_short) {
    assert_declines("decide-by-ranges", NULL,
                    "for i in 1..40 { register r[i] = 0 }; watch w = r[1] < 1\n"
                    "for i in 1..39 { transition t[i] { after 1; do { r[i] = r[i + 1] } } }; transition s { after 1; "
                    "do { r[40] = 1 } }",
                    "nothing");
}

RUN_TESTS(T(what_has_one_value_becomes_it), T(what_can_have_two_stays), T(a_long_chain_of_assignments_is_not_cut_short))
