#include "tests/support/rules.h"

TEST(it_folds_registers_gates_and_branches) {
    const Net *net = parse("register c = 2; register a: int[2] = [3, 4]; register n = 0; gate on = true\n"
                           "transition t { when on and (c > 1 or n > 0); after c / 4; do { if c == 2 { n = n * (c - 1) "
                           "+ a[1] } else { n = 0 }; observe x = if on then n else 7 } }");
    assert_contains(assert_fires("fold-constants", "t", net),
                    "transition t { after 0.5; do { n += 4; observe x = n } }");
    assert_contains(assert_fires("fold-constants", nullptr, parse("register c = 2; watch w = c * 3; stop when c > 5")),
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

static const char *observing(const char *value) {
    return text("register c = 1; register n = 0; const m = [[1, 2], [3, 4]]\n"
                "transition t { after 1; do { n = 1 - n; observe x = %s } }",
                value);
}

TEST(a_constant_index_picks_its_option_or_cell) {
    static const char *const cases[][2] = {{"[poisson(1), n, 7][c]", "x = n }"},
                                           {"[n, poisson(1), poisson(2)][c + 1]", "x = poisson(2) @ \"t#2\" }"},
                                           {"m[c][c]", "x = 4 }"},
                                           {"m[c][n]", "x = m[1][n] }"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(assert_fires("fold-constants", "t", parse(observing(cases[i][0]))), cases[i][1]);

    assert_declines("fold-constants", "t", observing("[n, n][2]"), "nothing constant");
    assert_declines("fold-constants", "t", "step 1; queue q; register t = 1.0 flow [real(count(q)), t][1]",
                    "nothing constant");
}

TEST(a_let_goes_with_its_last_draw) {
    static const char *const cases[][2] = {{"let d = [poisson(1), n][c] in d * d", "x = n * n }"},
                                           {"let d = [poisson(1), n + 2][c] in -d", "x = -(n + 2) }"},
                                           {"let d = [poisson(1), 3][c] in 5", "x = 5 }"},
                                           {"let d = poisson(c) in d * d", "x = let d = poisson(1) in d * d }"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(assert_fires("fold-constants", "t", parse(observing(cases[i][0]))), cases[i][1]);

    assert_declines("fold-constants", "t", observing("let d = [poisson(1), n + 2][c] in d * d"), "nothing constant");
}

TEST(settled_arcs_go) {
    const Net *net = parse("register c = 1; for i in 0..2 { output o[i] }; transition t { to o[c]; after 1 }");
    assert_contains(written(optimized(net)->net), "transition t { to o[1]; after 1 }");

    assert_declines("fold-constants", "t",
                    "step 1; queue q; register f = 1.0 flow count(q) - f; transition t { to 0 q; after 0.3 }",
                    "nothing constant");
}

TEST(a_late_count_that_must_fail_stays_late) {
    assert_declines("fold-constants", "t",
                    "queue q; transition t { to (if true then div(1, 0) else v) q; after 5; do { let v = count(q) } }",
                    "nothing constant");
}

TEST(servers_that_never_change_become_plain) {
    const char *source =
        "register staff = 2; queue q initial 9; output o; activity t { to o; servers staff; delay 1; %s }";
    assert_contains(assert_fires("fold-constants", "t", parse(text(source, "from q"))), "to o; servers 2; delay 1 }");
    assert_contains(assert_fires("fold-constants", "t", parse(text(source, "when now < 9"))),
                    "when now < 9; servers 2;");
    assert_contains(assert_fires("fold-constants", "t", parse(text(source, "initial 3"))), "when count(t) < 2;");
}

TEST(an_activity_keeps_the_condition_that_is_its_only_limit) {
    assert_declines("fold-constants", "t", "activity t { when true; delay 1 }", "nothing constant");
}

TEST(a_while_goes_only_if_it_never_turns) {
    assert_lacks(assert_fires("fold-constants", "t", parse(observing("n; while c < 0 { n += 1 }"))), "while");
    assert_declines("fold-constants", "t", observing("n; while true { n += 1 }"), "nothing constant");
}

RUN_TESTS(T(a_constant_gate_stays_where_its_value_would_raise_s), T(it_folds_registers_gates_and_branches),
          T(what_can_change_stays), T(constants_decide_only_what_they_can),
          T(a_constant_index_picks_its_option_or_cell), T(a_let_goes_with_its_last_draw), T(settled_arcs_go),
          T(a_late_count_that_must_fail_stays_late), T(servers_that_never_change_become_plain),
          T(an_activity_keeps_the_condition_that_is_its_only_limit), T(a_while_goes_only_if_it_never_turns))
