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

TEST(constants_decide_only_what_they_can) {
    static const char *const cases[][2] = {{"true and n > 1", "x = n > 1"},
                                           {"n > 1 or false", "x = n > 1"},
                                           {"false and n > 1", "x = false"},
                                           {"n > 1 or true", "x = true"},
                                           {"0 + n", "x = n }"},
                                           {"0 - n + c", "0 - n + 2"},
                                           {"n > c and n < 5", "n > 2 and n < 5"},
                                           {"if n > c then 1 else 3", "if n > 2"},
                                           {"a[n % c]", "a[n % 2]"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(
            assert_fires(
                "fold-constants", "t",
                parse(text(
                    "register c = 2; register n = 0; register a: int[2] = [3, 4]\n"
                    "transition t { after 1; do { if n < 9 { n += 1 }; let v = 1; observe y = v; observe x = %s } }",
                    cases[i][0]))),
            cases[i][1]);
    assert_contains(assert_fires("fold-constants", "t", parse("register n = 0; gate t = false and n > 0; watch w = t")),
                    "gate t = false\n");
    const char *flowing = "step 1; queue q; register f = 0.0 flow if t then 1 else 2; watch w = f; gate t = %s";
    assert_lacks(assert_fires("fold-constants", "t", parse(text(flowing, "true and count(q) > 0"))), "true");
    assert_lacks(assert_fires("fold-constants", "t", parse(text(flowing, "count(q) > 0 and true"))), "true");
    assert_declines("fold-constants", "t", text(flowing, "false and count(q) > 0"), "nothing constant");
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

TEST(a_constant_gate_stays_where_its_value_would_raise_s) {
    static const char *const clauses[] = {"until shut", "pause when open", "when shut"};
    for (size_t i = 0; i < G_N_ELEMENTS(clauses); i++) {
        const Net *net =
            parse(text("gate shut = false; gate open = true; queue q initial 9; output o; watch g = shut or open\n"
                       "for i in 1..4 { activity w[i] { from q; to o; delay 1; %s }; watch c[i] = count(w[i]) }",
                       clauses[i]));
        assert_true(complexity_of(optimized(net)->net) < complexity_of(net));
    }

    const Net *dead = parse("gate shut = false; queue q initial 1; output o; transition t { from q; to o; when shut }");
    assert_lacks(written(optimized(dead)->net), "shut");
}

RUN_TESTS(T(a_constant_gate_stays_where_its_value_would_raise_s), T(it_folds_registers_gates_and_branches),
          T(what_can_change_stays), T(constants_decide_only_what_they_can))
