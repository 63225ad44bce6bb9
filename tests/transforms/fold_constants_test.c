#include "tests/support/rules.h"

TEST(it_folds_registers_gates_and_branches) {
    const Net *net = parse("register c = 2; register a: int[2] = [3, 4]; register n = 0; gate on = true\n"
                           "transition t { when on and (c > 1 or n > 0); after c / 4; do { if c == 2 { n = n * (c - 1) "
                           "+ a[1] } else { n = 0 }; observe x = if on then n else 7 } }");
    assert_contains(assert_fires("fold-constants", "t", net),
                    "transition t { after 0.5; do { n += 4; observe x = n } }");
    assert_contains(assert_fires("fold-constants", NULL, parse("register c = 2; watch w = c * 3; stop when c > 5")),
                    "watch w = 6\n}");
}

TEST(what_can_change_stays) {
    static const char *const cases[] = {
        "register r = 0; transition t { when r < 3; do { r += 1 } }",
        "step 1; register r = 0.0 flow 1; transition t { when r > 3; after 1 }",
        "register a: int[2] = [1, 2]; queue q; transition t { after a[count(q)] }",
        "register a: int[2] = 0; transition t { after a[2] }",
        "transition t { after 1; do { observe x = bernoulli(0.5) @ \"s\" and false } }",
        "token { w: real }; transition t { after 1; do { observe x = -w + 0.0 } }",
        "register r = -1; queue q; transition t { to (r) q; after 1 }",
        "step 1; register x = 1.0 flow x; transition t { after 0.5; do { if false { x = 0 } } }",
        "step 1; queue q; register t = 1.0 flow if false then count(q) else t",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_declines("fold-constants", "t", cases[i], "nothing constant");
}

RUN_TESTS(T(it_folds_registers_gates_and_branches), T(what_can_change_stays))
