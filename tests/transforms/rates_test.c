/* The rules of the level `distribution` that make and change rates, and those that rest on bounds. */
#include "tests/support/laws.h"
#include "tests/support/rules.h"

static const char *with_loop(const char *events) {
    return text("token { k: int }; register r = 0; queue a initial 2; queue b; watch w = count(b) + 3 * r\n"
                "transition back { from b; to a; rate 5 }; %s",
                events);
}

static const char *in_parallel(const char *first, const char *second) {
    return with_loop(text("transition one { %s }; transition two { %s }", first, second));
}

TEST(parallel_rates_add_up) {
    assert_contains(
        assert_keeps_chain("add-rates", in_parallel("from a; to b; rate 1", "from a; to b; rate 2.5; priority 1")),
        "rate 3.5");
    assert_keeps_chain("add-rates", in_parallel("from a; to b; rate count(a)", "from a; to b; rate 1 + r"));

    const char *source = "rate 1; do { let x = uniform_int(0, 1); r = x }";
    assert_contains(assert_keeps_chain("add-rates", in_parallel(source, source)), "rate 2");
}

TEST(rates_that_do_different_things_do_not) {
    const char *const others[] = {"from a; rate 1",
                                  "from 2 a; to b; rate 1",
                                  "from a where k == 1; to b; rate 1",
                                  "from a; to b; rate 1; when r == 0",
                                  "from a; to b; rate 1; do { r = 1 }",
                                  "from a; to b; after exponential(1)"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        assert_refrains("add-rates", in_parallel("from a; to b; rate 1", others[i]), "no two");

    const char *const pairs[][2] = {{"r = 1", "r = 2"},
                                    {"observe x = 1", "observe y = 1"},
                                    {"r = count(a)", "r = count(b)"},
                                    {"r = r + 2", "r = r * 2"},
                                    {"let x = r; let y = k; r = x", "let x = r; let y = k; r = y"},
                                    {"r = let x = poisson(1) in let y = poisson(2) in x - y",
                                     "r = let x = poisson(1) in let y = poisson(2) in y - x"},
                                    {"if r == 0 { r = 1 }", "if r == 0 { } else { r = 1 }"},
                                    {"for i in 1..2 { r += i }", "for i in 1..3 { r += i }"}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        assert_refrains("add-rates",
                        in_parallel(text("rate 1; do { %s }", pairs[i][0]), text("rate 1; do { %s }", pairs[i][1])),
                        "no two");
    assert_refrains("add-rates", in_parallel("to b; rate 6e5", "to b; rate 6e5"), "too high");
}

TEST(an_idle_rate_goes) {
    assert_lacks(assert_keeps_chain("add-rates", in_parallel("from a; to b; rate 1", "from a; to a; rate 1")), "two");
    assert_refrains("add-rates", with_loop("transition t { from a; to a; rate 1 }; watch first = head(a).k"), "idle");
    assert_refrains("add-rates", with_loop("transition t { from a; to 2 a; rate 1 }"), "idle");
    assert_refrains("add-rates", with_loop("transition t { from (r + 1) a; rate 1 }"), "idle");
    assert_refrains("add-rates", with_loop("transition t { from 3000000000 a; to 3000000000 a; rate 1 }"), "idle");
    assert_lacks(applied("add-rates", with_loop("transition t { rate 1; do { let x = r } }")), "transition t");
    assert_refrains("add-rates", with_loop("transition t { from (r) a; to (1 - r) a; rate 1 }"), "idle");
}

static const char *drawing(const char *clauses) { return with_loop(text("transition t { rate 2; %s }", clauses)); }

TEST(a_draw_that_only_lets_some_through_thins_the_rate) {
    assert_contains(applied("thin-rates", drawing("to b if bernoulli(0.25)")), "rate 0.5");
    assert_contains(assert_keeps_chain("thin-rates", drawing("do { if uniform(0, 4) < 1 { r = 1 - r } }")), "rate 0.5");
    assert_keeps_chain("thin-rates", drawing("from a; to b if goes, a if not goes; do { let goes = bernoulli(0.3) }"));
    assert_lacks(assert_keeps_chain("thin-rates", drawing("do { if bernoulli(0) { r = 1 } }")), "transition t");
    assert_contains(
        applied("thin-rates", with_loop("transition t { to b if bernoulli(0.25); rate 2 }; watch first = head(b).k")),
        "rate 0.5");
    assert_refrains("thin-rates", drawing("from a; to b if bernoulli(0.3)"), "several outcomes");
}

TEST(any_other_splits_it) {
    const char *result = assert_keeps_chain(
        "split-rates",
        drawing("from a; to b if way == 1, a if way == 2; do { let way = discrete(1, 3, 4); observe seen = way }"));
    assert_contains(result, "rate 0.25");
    assert_contains(result, "rate 0.75");
    assert_lacks(result, "discrete");
    assert_keeps_chain("split-rates", drawing("do { let x = discrete(1, 1); x = x + r; r = x % 2 }"));
    assert_keeps_chain("split-rates", drawing("do { let x = discrete(1, 1); let y = r; r = x; observe seen = y }"));
    assert_lacks(assert_keeps_chain("split-rates", drawing("do { let x = discrete(1, 1); r = x }")), "let");
}

TEST(but_only_a_draw_with_a_few_constant_chances) {
    assert_refrains("split-rates", drawing("to b if bernoulli(r / 2)"), "constant chances");
    assert_refrains("split-rates", drawing("to b if poisson(2) > 1"), "constant chances");
    assert_refrains("split-rates", drawing("do { while bernoulli(0.5) { r += 1 } }"), "constant chances");
    assert_refrains("split-rates",
                    drawing("do { let x = discrete(1, 1, 1, 1, 1, 1); r = x + discrete(1, 1, 1, 1, 1, 1) }"),
                    "too many ways");
    assert_refrains("split-rates", drawing("to (x - 1) b; do { let x = discrete(1, 1) }"), "count that fails");
    assert_refrains("split-rates", with_loop("transition t { after 1; to b if bernoulli(0.5) }"), "constant chances");
}

static const char *served(const char *waiting, const char *clauses, const char *more) {
    return text("token { k: int }; register r = 0; queue idle initial 3; queue waiting %s; queue tools initial 2\n"
                "transition come { from idle; to waiting; rate 1; do { k = discrete(1, 1); r = 1 - r } }\n"
                "activity serve { %s }; watch w = count(idle); %s",
                waiting, clauses, more);
}

#define SERVE "from waiting; to idle; delay exponential(0.5); "

TEST(an_exponential_delay_becomes_a_rate) {
    const char *rule = "exponential-to-rate";
    assert_contains(assert_keeps_chain(rule, with_loop("transition t { from a; to b; after 4 * exponential(1) / 8 }")),
                    "rate 2");
    assert_contains(assert_keeps_chain(rule, served("", SERVE "servers 2", "")), "rate 2.0 * min(count(waiting), 2)");
    assert_keeps_chain(rule, served("", SERVE "servers 2; initial 1; pause when r == 1",
                                    "watch line = count(waiting) + 9 * count(serve)"));
    assert_keeps_chain(
        rule, served("", "from waiting, tools; to idle, tools; delay exponential(1)", "watch free = count(tools)"));
    assert_keeps_chain(rule, with_loop("transition t { from a; to b; when count(b) < 1; after exponential(1) }"));
    assert_keeps_chain(rule, served("", SERVE, "gate busy = count(serve) > 0; watch is_busy = busy"));
    assert_keeps_chain(rule, served("", SERVE, "watch line = count(waiting) + head(tools).k"));
    assert_keeps_chain(rule, served("", SERVE "servers 1; finish { observe seen = k + count(waiting) }", ""));
    assert_contains(
        assert_keeps_chain(rule, with_loop("activity t { servers 3; delay exponential(2); finish { r = 1 - r } }")),
        "rate 1.5");
}

TEST(unless_the_activity_does_more) {
    const char *const cases[][4] = {
        {"", "from waiting; delay erlang(2, 1)", "", "no delay"},
        {"", "from waiting; delay exponential(1 + r)", "", "no delay"},
        {"", "from waiting; delay 1 + exponential(1)", "", "no delay"},
        {"", "from waiting; delay 1 / exponential(1)", "", "no delay"},
        {"", "from waiting; delay exponential(1e-3) / z", "register z = 1.0", "no delay"},
        {"", "from waiting; delay exponential(0)", "", "no delay"},
        {"", "from waiting; delay exponential(1e-5)", "", "too high"},
        {"", SERVE "until r == 0", "", "can block"},
        {"", SERVE "start { r = 0 }", "", "at its start"},
        {"", SERVE "finish { observe seen = k }", "", "overtake"},
        {"", SERVE "servers 1; initial 1; finish { observe seen = k }", "", "starts with tokens"},
        {"", SERVE "when r == 0", "", "has a condition"},
        {"", SERVE "weight r", "", "has a condition"},
        {"", "from waiting, tools; match k; delay exponential(1)", "", "has a condition"},
        {"", "from 2 waiting; delay exponential(1)", "", "simply take"},
        {"", SERVE, "transition t { from waiting; rate 1 }", "others take"},
        {"capacity 1", SERVE, "", "capacity or an order"},
        {"lifo", SERVE, "", "capacity or an order"},
        {"by k", SERVE, "", "capacity or an order"},
        {"", "from in; delay exponential(1)", "input in", "is a port"},
        {"", SERVE, "watch first = head(waiting).k", "sees more"},
        {"", SERVE, "watch stuck = blocked(serve)", "sees more"},
        {"", SERVE, "gate busy = count(serve) > 0; transition t { from tools; when busy }", "sees more"},
        {"", SERVE, "transition t { from tools; do { r = count(waiting) } }", "sees more"},
        {"", SERVE, "transition t { when count(waiting) > 0; after 1 }", "sees more"},
        {"", SERVE, "activity t { from tools; delay 1; start { r = count(waiting) } }", "sees more"},
        {"", SERVE, "queue sorted by k * count(waiting)", "sees more"},
        {"", "from waiting, tools; delay exponential(1)", "for i in 1..3 { transition t[i] { rate count(serve) } }",
         "S would rise"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refrains("exponential-to-rate", served(cases[i][0], cases[i][1], cases[i][2]), cases[i][3]);
}

static const char *seized(const char *seize, const char *release, const char *more) {
    return text(
        "token { k: int }; register r = 0; queue idle initial 3; queue waiting; queue pool initial 2; queue busy\n"
        "transition come { from idle; to waiting; rate 1; do { k = discrete(1, 1) } }\n"
        "transition seize { from waiting, pool; %s }; transition release { %s }; watch w = count(waiting); %s",
        either(seize, "to busy"), either(release, "from busy; to idle, pool; rate count(busy)"), more);
}

TEST(a_seize_waits_for_its_release) {
    const char *rule = "defer-transitions";
    assert_contains(assert_keeps_chain(rule, seized(nullptr, nullptr, "")), "from waiting, pool");
    assert_keeps_chain(rule, seized(nullptr, "from 2 busy; to 2 idle, 2 pool; rate 1; do { observe seen = k }", ""));

    assert_refrains(rule, seized("to busy; do { r = 1 }", nullptr, ""), "has statements");
    assert_refrains(rule, seized("to busy; when r == 0", nullptr, ""), "has a condition");
    assert_refrains(rule, seized("to busy, idle", nullptr, ""), "one other position");
    assert_refrains(rule, seized("to 2 busy", nullptr, ""), "one other position");
    assert_refrains(rule, seized(nullptr, nullptr, "transition t { to busy; rate 1 }"), "one other position");
    assert_refrains(rule, "queue a initial 1; transition t { from a; to a }", "one other position");
    assert_refrains(rule, seized(nullptr, "from busy; after 1", ""), "no `rate` transition");
    assert_refrains(rule, seized(nullptr, "from busy where k == 1; rate 1", ""), "no `rate` transition");
    assert_refrains(rule, seized(nullptr, "from busy, idle; match k; rate 1", ""), "no `rate` transition");
    assert_refrains(rule, seized(nullptr, nullptr, "for i in 1..7 { transition t[i] { from busy; rate i } }"),
                    "S would rise");
    assert_refrains(rule, seized("to busy; after 1", nullptr, ""), "no immediate");
}

TEST(a_count_with_one_value_is_settled) {
    const char *rule = "settle-counts";
    const char *source = "queue a initial %d; queue b; queue c initial 4; watch w = count(b) + %s\n"
                         "transition t { from a, c; to b, %s; rate %s }; transition back { from b; to a; rate 1 }";
    assert_contains(assert_keeps_chain(rule, text(source, 1, "0", "c", "3 * count(a)")), "rate 3");
    assert_contains(assert_keeps_chain(rule, text(source, 2, "0", "c", "count(c)")), "rate 4");
    assert_contains(assert_keeps_chain(rule, text(source, 2, "0", "c", "2 * min(1, count(a))")), "rate 2");
    assert_contains(assert_keeps_chain(rule, text(source, 2, "count(c)", "c", "2")), "count(b) + 4");
    assert_contains(assert_keeps_chain(rule, "queue a initial 1; transition t { from a }; watch w = count(a)"),
                    "w = 0");

    assert_refrains(rule, text(source, 2, "0", "c", "count(a)"), "several values");
    assert_refrains(rule, text(source, 2, "0", "c", "min(count(a), 2)"), "several values");
    assert_refrains(rule, text(source, 1, "count(a)", "c", "1 + count(b)"), "several values");
    assert_refrains(rule, text(source, 2, "0", "2 c", "count(c)"), "several values");
    assert_refrains(rule, text(source, 1, "0", "c", "count(a) - 2"), "several values");
    assert_refrains(rule, "queue a initial 2; activity t { from a; to a; servers 1; delay 1 }; watch w = count(a)",
                    "several values");
    assert_refrains(rule, "input a; watch w = count(a)", "several values");
    assert_refrains(rule, "activity t { servers 1; delay 1 }; watch w = count(t)", "several values");
    assert_refrains(rule, with_loop("transition t { from a; rate min(count(a), r + 1) }"), "several values");
    assert_refrains(rule, with_loop("transition t { from a; rate min(head(a).k, 1) }"), "several values");

    assert_contains(applied(rule, text(source, 2, "0", "c", "1e4 * count(c) * count(b)")), "rate 40000.0 * count(b)");
    assert_contains(
        applied(rule, "queue a initial 2; place p; activity t { from a; to p; delay 1 }; watch w = count(a)"), "w = 0");
}

static const char *buffered(const char *buffer, const char *more) {
    return text("token { k: int }; queue room initial 3; queue buffer %s; watch w = count(buffer)\n"
                "transition put { from 2 room; to 2 buffer; rate 1 }\n"
                "transition get { from buffer; to room; rate 2 }; %s",
                buffer, more);
}

TEST(the_room_in_a_queue_becomes_its_capacity) {
    const char *rule = "complement-to-capacity", *none = "no position just counts";
    assert_contains(assert_keeps_chain(rule, buffered("initial 1", "")), "buffer capacity 4");
    assert_contains(assert_keeps_chain(rule, buffered("", "gate g = count(room) > 1; watch free = g")),
                    "3 - count(buffer)");

    assert_contains(
        assert_keeps_chain(rule, buffered("", "transition t { rate 1; do { observe seen = count(room) } }")),
        "3 - count(buffer)");

    assert_refrains(rule, buffered("", "transition t { to buffer; rate 1 }"), none);
    assert_refrains(rule, buffered("initial 3000000000", ""), none);
    assert_refrains(rule, "queue room initial 2; output buffer; transition t { from room; to buffer; rate 1 }", none);
    assert_refrains(rule, buffered("", "transition t { from room; rate 1 }"), none);
    assert_refrains(rule, buffered("", "transition t { from room, buffer; to room, buffer; rate 1 }"), none);
    assert_refrains(rule, buffered("", "transition t { from (count(buffer)) buffer; to room; rate 1 }"), none);
    assert_refrains(rule, buffered("", "activity t { from room; to buffer; delay 1 }"), none);
    assert_refrains(rule, buffered("", "watch first = head(room).k"), none);
    assert_refrains(rule, buffered("capacity 2", ""), none);
    assert_refrains(rule, buffered("", "queue sorted by count(room) * count(buffer)"), none);
    assert_refrains(rule, buffered("", "requires unblocked buffer"), none);
    assert_refrains(rule, buffered("", "requires private buffer"), none);
}

TEST(a_queue_for_one_token_becomes_a_place) {
    const char *rule = "queue-to-place", *none = "no plain queue";
    const char *source = "token { k: int }; register n = 0; queue a initial 1 ; queue b %s; watch w = count(b)\n"
                         "transition t { from a; to %s; rate 1 }; %s";
    assert_contains(assert_keeps_chain(rule, text(source, "", "b", "")), "place b");
    assert_contains(assert_keeps_chain(rule, text(source, "capacity 1", "2 b", "")), "place b");

    const char *const stays[][3] = {{"", "2 b", ""},
                                    {"capacity 2", "2 b", ""},
                                    {"capacity 0", "b", ""},
                                    {"lifo", "b", ""},
                                    {"by k", "b", ""},
                                    {"", "b if bernoulli(0.5)", ""},
                                    {"", "b", "requires unblocked b"},
                                    {"", "b", "requires private b"}};
    for (size_t i = 0; i < G_N_ELEMENTS(stays); i++)
        assert_contains(applied(rule, text(source, stays[i][0], stays[i][1], stays[i][2])), "queue b");
    assert_refrains(rule, "place a initial 1; output b; transition t { from a; to b }", none);
    assert_refrains(rule, "queue a initial 1; for i in 1..10000 { queue spare[i] }", none);

    /* An arc that reads variables may not lead to a place, even if it never fires. */
    const char *result = applied(
        rule, "queue a; queue b; queue c; transition t { from a; to b if goes, c; do { let goes = bernoulli(0.5) } }");
    assert_contains(result, "queue b");
    assert_contains(result, "place c");
}

TEST(rare_forms_are_told_apart) {
    const char *tables = "const one = [1, 2]; const two = [2, 1]; register r = 0; watch w = r\n"
                         "transition t { rate 1; do { r = one[r] } }; transition u { rate 1; do { r = two[r] } }";
    assert_refrains("add-rates", tables, "no two");
    assert_refrains("add-rates",
                    "extern f(int): int; extern g(int): int; register r = 0\n"
                    "transition t { rate 1; do { r = f(r) } }; transition u { rate 1; do { r = g(r) } }",
                    "no two");
    assert_refrains("add-rates", with_loop("transition t { from (r) a; to (r) a; rate 1 }"), "idle");

    assert_keeps_chain("split-rates",
                       drawing("do { let x = discrete(1, 1); let y = r; if y == 0 { x = 1 - x }; r = x }"));
    assert_keeps_chain("split-rates",
                       drawing("do { let x = discrete(1, 1); if r == 0 { r = 1 } else { x = 0 }; r = (r + x) % 2 }"));
    assert_keeps_chain("exponential-to-rate",
                       with_loop("transition t { from a; to b; after time(duration(exponential(2) * 3)) }"));
    assert_keeps_chain("exponential-to-rate",
                       with_loop("activity t { servers 2; delay exponential(1); finish { observe seen = k } }"));

    assert_refrains("exponential-to-rate", with_loop("transition t { from a; after r * exponential(1) }"), "no delay");
    assert_refrains("exponential-to-rate", with_loop("transition t { from a; after -2 * exponential(1) }"), "no delay");
    assert_refrains("exponential-to-rate",
                    "for i in 1..9 { queue q[i] }\n"
                    "activity t { from q[1], q[2], q[3], q[4], q[5], q[6], q[7], q[8], q[9]; delay exponential(1) }",
                    "too many inputs");
    assert_refrains("defer-transitions", "queue a; transition t { from a }", "one other position");
    assert_refrains("defer-transitions", "queue a; transition t { to a }", "no immediate");

    assert_refrains("settle-counts", with_loop("transition t { from a; rate min(count(a), r) }"), "several values");
    assert_refrains("settle-counts", "queue a initial 1; transition t { from a; rate 1e7 * count(a) }",
                    "several values");
    assert_refrains("settle-counts",
                    "register r = 1; queue a initial 2; watch w = count(a)\n"
                    "transition t { from (r) a; to (2 * r) a; rate 1 }",
                    "several values");

    assert_refrains("complement-to-capacity",
                    "input room; queue buffer initial 1; watch w = head(buffer).k; token { k: int }\n"
                    "transition t { from room; to buffer; rate 1 }",
                    "no position");
    assert_refrains(
        "complement-to-capacity",
        "register r = 0; queue room initial 2; queue buffer\n"
        "transition t { from room; to buffer; rate 1 }; transition u { from (r) buffer; to (2 * r) room; rate 1 }",
        "no position");
    assert_refrains("complement-to-capacity", "queue a initial 1; transition t { from 0 a; to 0 a; rate 1 }",
                    "no position");
    assert_contains(
        applied("complement-to-capacity",
                "queue buffer; queue room initial 2; watch w = count(buffer)\n"
                "transition t { from room; to buffer; rate 1 }; transition u { from buffer; to room; rate 1 }"),
        "buffer capacity 2");
    assert_refrains("queue-to-place", "input in; transition t { from in }", "no plain queue");
}

TEST(a_draw_that_stands_in_two_places_is_not_split) {
    assert_refrains("eliminate-vanishing split-rates",
                    "queue z; queue x; queue y; queue b; transition t { to x, y; rate 1 }\n"
                    "transition left { from x; to z }; transition right { from y; to z }\n"
                    "transition on { from z; to b if goes; do { let goes = bernoulli(0.5) } }",
                    "too many ways");
}

TEST(a_transition_that_has_gone_is_not_split) {
    const char *drawn = "rate 1; do { let x = discrete(1, 1); r = x }";
    assert_lacks(assert_keeps_chain("add-rates split-rates", in_parallel(drawn, drawn)), "two");
}

TEST(no_rate_is_nested_too_deeply) {
    const char *deep = "rate min(1, sum(r for i in 1..500)); to b if bernoulli(0.5)";
    assert_refrains("add-rates", in_parallel(deep, deep), "levels deep");
    assert_refrains("thin-rates", with_loop(text("transition t { %s }", deep)), "levels deep");
}

TEST(only_links_that_are_new_count_against_it) {
    const char *tools = "for i in 1..7 { queue tool[i] initial 1 }; ";
    applied("exponential-to-rate", text("%sactivity t { from tool[1], tool[2], tool[3], tool[4]; delay exponential(1)\n"
                                        "finish { observe seen = count(t) } }",
                                        tools));
    applied(
        "exponential-to-rate",
        text("%sactivity t { from tool[1], tool[2], tool[3]; delay exponential(1) }; gate busy = count(t) > 0", tools));
    applied("defer-transitions",
            text("%squeue busy; transition release { from busy; rate count(busy) }\n"
                 "transition seize { from tool[1], tool[2], tool[3], tool[4], tool[5], tool[6], tool[7]; to busy }",
                 tools));
}

TEST(steps_that_remove_nothing_spend_the_allowance) {
    assert_spends_allowance("thin-rates", drawing("to b if bernoulli(0.25)"));
    assert_spends_allowance("exponential-to-rate", served("", SERVE, ""));
    assert_spends_allowance("queue-to-place", "queue a initial 1");
}

RUN_TESTS(T(parallel_rates_add_up), T(rates_that_do_different_things_do_not), T(an_idle_rate_goes),
          T(a_draw_that_only_lets_some_through_thins_the_rate), T(any_other_splits_it),
          T(but_only_a_draw_with_a_few_constant_chances), T(an_exponential_delay_becomes_a_rate),
          T(unless_the_activity_does_more), T(a_seize_waits_for_its_release), T(a_count_with_one_value_is_settled),
          T(the_room_in_a_queue_becomes_its_capacity), T(a_queue_for_one_token_becomes_a_place),
          T(rare_forms_are_told_apart), T(a_draw_that_stands_in_two_places_is_not_split),
          T(a_transition_that_has_gone_is_not_split), T(no_rate_is_nested_too_deeply),
          T(only_links_that_are_new_count_against_it), T(steps_that_remove_nothing_spend_the_allowance))
