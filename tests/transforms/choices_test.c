/* The rules of the level `distribution` for immediate transitions: split-choices, drop-weights and eliminate-vanishing.
 */
#include "tests/support/laws.h"
#include "tests/support/rules.h"

/* One firing starts two choices. `more` may tie them together. */
static const char *two_choices(const char *left, const char *right, const char *more) {
    return text("token { k: int }; register r = 0; queue idle initial 1; queue a; queue b; queue c; queue d; queue e\n"
                "transition go { from idle; to a, b; rate 1; when count(c) + count(d) + count(e) < 4 }\n"
                "transition a1 { from a; to c; weight 1 among all; %s }\n"
                "transition a2 { from a; to d; weight 2 among all }\n"
                "transition b1 { from b; to idle, e; weight 1 among all; %s }\n"
                "transition b2 { from b; to idle; weight 3 among all }\n"
                "watch w = count(c) + 5 * count(d) + 25 * count(e); %s",
                left, right, more);
}

static void assert_stay_together(const char *left, const char *right, const char *more) {
    assert_refrains("split-choices", two_choices(left, right, more), "can affect each other");
}

TEST(independent_conflicts_get_groups_of_their_own) {
    const char *result = assert_keeps_chain("split-choices", two_choices("", "", ""));
    assert_lacks(result, "among all");
    assert_contains(result, "weight 3 }");

    assert_keeps_chain("split-choices", two_choices("when r == 0", "when r == 0", ""));
    assert_keeps_chain("split-choices", two_choices("do { observe x = 1 }", "do { observe y = 2 }", ""));
    assert_keeps_chain("split-choices", two_choices("", "", "transition t { from c, e; rate 1 }"));
    assert_keeps_chain("split-choices", two_choices("", "", "transition t { from c, e }"));
    assert_keeps_chain("split-choices", two_choices("do { let x = bernoulli(0.5) @ \"s\" }",
                                                    "do { let x = bernoulli(0.5) @ \"s\" }", ""));
}

TEST(a_new_group_takes_no_name_that_is_in_use) {
    const char *source = two_choices("", "", "queue f; transition t { from f; weight 1 among a }");
    assert_contains(assert_keeps_chain("split-choices", source), "among a_");
}

TEST(conflicts_that_share_something_stay_together) {
    assert_refrains("split-choices", "queue a; transition t { from a }", "no event has a weight");
    assert_stay_together("when count(e) == 0", "", "");
    assert_stay_together("do { r = 1 }", "do { r = 2 }", "");
    assert_stay_together("do { r = 1 }", "when r == 0", "");
    assert_stay_together("do { observe x = 1 }", "do { observe x = 2 }", "");
}

TEST(so_do_those_that_meet_in_a_position) {
    const char *source = "token { k: int }; queue a; queue b; queue c %s\n"
                         "transition one { from a; to c; weight 1 among all }\n"
                         "transition two { from b; to c; weight 1 among all }; %s";
    applied("split-choices", text(source, "", ""));
    assert_refrains("split-choices", text(source, "capacity 1", ""), "affect");
    assert_refrains("split-choices", text(source, "", "watch w = head(c).k"), "affect");

    source = "token { k: int }; queue a; queue c %s; queue d; transition one { from a; to c; weight 1 among all }\n"
             "transition two { from %s; weight 1 among all }";
    applied("split-choices", text(source, "", "c"));
    assert_refrains("split-choices", text(source, "lifo", "c"), "affect");
    assert_refrains("split-choices", text(source, "by k", "c"), "affect");
    assert_refrains("split-choices", text(source, "", "c by k"), "affect");
    assert_refrains("split-choices", text(source, "", "c, d; match k"), "affect");
    assert_refrains("split-choices", text(source, "", "(count(d)) c"), "affect");
}

TEST(confusion_ties_conflicts_together) {
    assert_stay_together("", "", "queue crew initial 1; transition x { from c, crew }; transition y { from e, crew }");
}

TEST(so_does_a_timer_that_sees_the_cascade) {
    assert_stay_together("", "", "transition t { when count(c) == count(e); after 1 }");
    assert_stay_together("", "", "transition t { from c, e; after 1 }");
    applied("split-choices", two_choices("", "", "transition t { to c, e; after 1 }"));
    applied("split-choices", two_choices("", "", "activity t { from c, e; delay 1 }"));
}

/* If `early` is enabled, the draw that it starts lets `late` get ahead of `plain`. */
TEST(so_does_a_rival_outside_the_group) {
    const char *source = "queue a; queue b; transition early { from a; weight 1 among all }\n"
                         "transition plain { from b; %s }; transition late { from b; weight 1 among all }";
    assert_refrains("split-choices", text(source, ""), "affect");
    assert_refrains("split-choices", text(source, "weight 1 among others"), "affect");
    applied("split-choices", text(source, "priority 1"));

    /* Rivals without a weight are not drawn against each other. */
    applied("split-choices",
            "for i in 1..2 { queue a[i]; transition first[i] { from a[i]; priority 1; weight 1 among all }\n"
            "transition plain[i] { from a[i] }; transition late[i] { from a[i]; weight 1 } }");
}

TEST(no_rule_touches_dependent_draws_or_flows) {
    assert_refrains("split-choices", two_choices("do { r = uniform_int(0, 1) @ \"s\"[2] }", "", ""),
                    "copy of a stream");
    assert_refrains("split-choices", two_choices("", "", "step 0.1; register x = 0.0 flow 1"), "flows");
}

TEST(a_weight_without_a_rival_goes) {
    const char *source = "token { k: int }; register r = 1; register z = 0.0; queue a initial 1; queue b; watch w = "
                         "count(b); transition back { from b; to a; rate 1 }\n"
                         "transition t { from a; to b; weight %s among g }; %s";
    assert_lacks(assert_keeps_chain("drop-weights", text(source, "2", "")), "weight");
    assert_lacks(
        assert_keeps_chain("drop-weights", text(source, "2", "transition u { from a; weight 1 among g; priority -1 }")),
        "weight");

    assert_refrains("drop-weights", text(source, "2", "transition u { from a; weight 1 among g }"), "has a rival");
    assert_refrains("drop-weights", text(source, "0", ""), "can disable");
    assert_refrains("drop-weights", text(source, "r", ""), "can disable");

    assert_lacks(assert_keeps_chain("drop-weights", text(source, "2.5 * count(a)", "")), "weight");
    const char *const products[] = {"0.0 * count(a)",    "2.5 * count(b)", "2.5 * r",
                                    "exp(r) * count(a)", "z * count(a)",   "2.5 * head(a).k"};
    for (size_t i = 0; i < G_N_ELEMENTS(products); i++)
        assert_refrains("drop-weights", text(source, products[i], ""), "can disable");
}

typedef struct {
    const char *position, *feeder, *left, *right, *more;
} Branching;

static const char *branching(Branching parts) {
    return text("token { k: int }; register r = 0; queue idle initial 2; queue a; queue b; queue x; queue v %s\n"
                "transition feed { from idle; %s }\n"
                "transition left { %s }; transition right { %s }\n"
                "transition from_a { from a; to idle; rate 2 }; transition from_b { from b; to idle; rate 3 }\n"
                "watch w = count(a) + 3 * count(b); %s",
                either(parts.position, ""), either(parts.feeder, "to v; rate 1"),
                either(parts.left, "from v; to a; weight 1"), either(parts.right, "from v; to b; weight 3"),
                either(parts.more, ""));
}

#define ELIMINATES(...) assert_keeps_chain("eliminate-vanishing", branching((Branching){__VA_ARGS__}))
#define KEEPS(reason, ...) assert_refrains("eliminate-vanishing", branching((Branching){__VA_ARGS__}), reason)

/* It makes the choice part of a race. */
#define RACE "transition race { from a, b; to 2 idle }; transition rival { from a; when count(b) > 0; to idle }"

TEST(the_feeders_of_a_vanishing_position_draw_in_its_place) {
    const char *result = ELIMINATES();
    assert_contains(result, "discrete(1, 3)");
    assert_lacks(result, "queue v");

    ELIMINATES(.left = "from v; to a; weight 1; do { k = 1; r = 1 - r; observe seen = r }");
    ELIMINATES(.feeder = "to v if bernoulli(0.5); rate 1", .left = "from v; to a if bernoulli(0.2); weight 1");
    ELIMINATES(.left = "from v; to a; weight 1; do { observe seen = 1 }",
               .more = "transition second { from a; to v; rate 1 }");
    ELIMINATES(.feeder = "to v", .more = "transition t { rate 1; do { r = 1 - r } }");
}

TEST(a_choice_in_a_race_goes_if_it_comes_first) {
    ELIMINATES(.more = RACE);
    ELIMINATES(.feeder = "to v, x; rate 1", .more = RACE "; transition t { from x; priority -1; do { r = count(a) } }");
    ELIMINATES(.feeder = "to v, idle; rate 1; when count(a) + count(b) < 2", .left = "from v; to a; weight 1",
               .more = "transition t { from a, b, 2 idle; to 2 idle }; transition u { from a, idle; to idle; when "
                       "count(b) > 0 }; stop when count(idle) > 4");

    const char *chain =
        ELIMINATES(.left = "from v; to x; weight 1",
                   .more = RACE "; transition x1 { from x; to a; weight 1 }; transition x2 { from x; to b; weight 1 }");
    assert_lacks(chain, "weight");
}

TEST(and_stays_if_something_may_come_before_it) {
    KEEPS("race", .feeder = "to v", .more = RACE);
    KEEPS("race", .feeder = "to v, b; rate 1", .more = RACE);
    KEEPS("race", .feeder = "from (r) x; to v, (r + 1) x; rate 1", .more = RACE "; transition t { from x, b }");
    KEEPS("race", .feeder = "to v, x; rate 1", .more = RACE "; transition t { from x, b }");
    KEEPS("race", .feeder = "to v; rate 1; do { r = 1 }", .more = RACE "; transition t { from b; when r == 1 }");
    KEEPS("race", .more = RACE "; transition t { from b; when count(idle) == 0 }");
    KEEPS("race", .more = RACE "; transition t { from idle, b; when k == 1 }");
    KEEPS("race", .feeder = "to v, idle; rate 1", .more = RACE "; transition t { from idle, b; when k == 1 }");
    KEEPS("race", .more = RACE "; place p; transition t { from b; to p }; transition u { from p; to v; rate 1 }");
    KEEPS("race", .more = RACE "; activity serve { from x, b; to v; servers 1; delay 1 }");
    KEEPS("race", .more = RACE "; activity serve { from x, b; to v; until r == 0; delay 1 }");
    assert_contains(
        applied("eliminate-vanishing",
                branching((Branching){.more = RACE
                                      "; input in; transition t { from in; to v }; queue y; transition u { from y }"})),
        "queue v");
}

TEST(only_a_plain_choice_goes) {
    const char *none = "no position has takers";
    KEEPS(none, .left = "from v; to a; weight 1; when r == 0");
    KEEPS(none, .left = "from v; to a; weight 1 + r");
    KEEPS(none, .left = "from v; to a; weight 1; priority 1");
    KEEPS(none, .left = "from v; to a; weight 1 among others");
    KEEPS(none, .left = "from v; to a; weight z", .more = "register z = 0.0");
    KEEPS(none, .left = "from v; to a; weight 1e308 * 10");
    KEEPS(none, .left = "from v; to a");
    KEEPS(none, .right = "from v; to b");
    KEEPS(none, .left = "from v; to a; rate 1");
    KEEPS(none, .left = "from v, x; to a; weight 1");
    KEEPS(none, .left = "from 2 v; to a; weight 1");
    KEEPS(none, .left = "from v where k == 0; to a; weight 1");
    KEEPS(none, .left = "from v; to p; weight 1", .more = "place p");
    KEEPS(none, .more = "activity t { from v; weight 1; servers 1; delay 1 }");
    KEEPS("is an activity", .more = "activity t { from v; weight 1; delay 1 }");
}

TEST(the_position_must_be_plain) {
    KEEPS("capacity or an order", .position = "capacity 1");
    KEEPS("capacity or an order", .position = "by k");
    KEEPS("capacity or an order", .position = "lifo");
    KEEPS("starts with tokens", .position = "initial 1");
    KEEPS("watches", .more = "watch waiting = count(v)");
    assert_refrains("eliminate-vanishing", "input in; queue a; transition t { from in; to a }", "is a port");
}

TEST(what_the_takers_do_must_suit_the_feeders) {
    KEEPS("again", .left = "from v; to v; weight 1");
    KEEPS("with a key", .left = "from v; to sorted; weight 1", .more = "queue sorted by k");
    KEEPS("depends on the state", .left = "from v; to (r) a; weight 1");
    KEEPS("works out where", .left = "from v; to a if goes; weight 1; do { let goes = bernoulli(r / 2) }");
    KEEPS("just one token", .feeder = "to 2 v; rate 1");
    KEEPS("just one token", .feeder = "to v, v; rate 1");
    KEEPS("unchanged token", .feeder = "to v, x; rate 1", .left = "from v; to a; weight 1; do { k = 1 }");
    KEEPS("with a key", .feeder = "to v, sorted; rate 1", .left = "from v; to a; weight 1; do { r = 1 }",
          .more = "queue sorted by k * r");
    KEEPS("several events", .left = "from v; to a; weight 1; do { r = 1 }", .more = "transition t { to v; rate 1 }");
    KEEPS("which `feed` changes", .left = "from v; to a; weight 1; do { observe seen = count(idle) }");
    KEEPS("timer sees", .left = "from v; to idle; weight 1", .more = "transition t { from 2 idle; after 1 }");
}

TEST(it_keeps_the_net_small) {
    KEEPS("S would rise", .more = "for i in 1..9 { transition t[i] { to v; rate i } }");
    KEEPS("too many", .more = "for i in 1..40 { transition t[i] { from v; weight i } }");
    KEEPS("too large", .more = "for i in 1..30 { transition t[i] { from v; to a, b, x, idle; weight i } }");
}

TEST(a_chain_of_choices_comes_first_only_if_each_link_does) {
    const char *const links[] = {
        "queue y initial 1; transition t { from y; to v }",
        "queue y; transition t { from y; to v }; watch early = count(y)",
        "queue y; transition t { from y; to v }; transition u { to 2 y; rate 1 }",
        "queue y; transition t { from y; to v; when r == 0 }",
        "transition t { to v; when r == 1; do { r = 0 } }",
        "transition t { to v; when r == 1 }",
        "queue y; transition t { from y; to v }; for i in 1..40 { transition u[i] { to y; rate i } }",
        "queue y; transition u { to y; rate 1 }; activity t { from y; to v; until r == 0 }",
        "queue y initial 1; activity t { from y; to v; until r == 0 }",
        "queue y; activity t { from y; to v; servers 1; delay 1; when r == 0 }",
        "place p; transition t { from b; to p; when r == 0 }; transition u { from p; to v; rate 1 }",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(links); i++) {
        const char *more = text(RACE "; queue z; transition last { from z }; %s", links[i]);
        assert_contains(applied("eliminate-vanishing", branching((Branching){.more = more})), "queue v");
    }
}

TEST(harmless_neighbours_do_not_stop_it) {
    ELIMINATES(.more = RACE "; gate g = count(idle) > 0; watch free = g; transition t { from idle; to idle; rate 1 }");
    ELIMINATES(.feeder = "to v; rate 1 + r", .more = RACE "; transition t { from b; to idle; when r == 1 }");
    ELIMINATES(.more = RACE "; activity t { from idle; to v; servers 1; priority -1; delay exponential(1) }");
    ELIMINATES(.feeder = "to v; after erlang(2, 1)", .left = "from v; to idle; weight 1");
    ELIMINATES(.left = "from v; to a; weight 1; do { let sum = r + 1; observe seen = sum }");
    ELIMINATES(.left = "from v; to (1 - n) a, (n) b; weight 1; do { let n = discrete(1, 1); observe seen = n }");
    assert_keeps_chain("eliminate-vanishing",
                       "queue v; transition t { to v; rate 1 }; transition u { from v; do { observe x = 1 } }");
}

TEST(a_computed_count_is_not_one_token) {
    const char *const counts[] = {"if n == 0 then 2 else 0", "if n == 0 then 1 else 2", "n", "[1, 0, n][n]",
                                  "if r == 0 then 1 else 0"};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        KEEPS("just one token", .feeder = text("to (%s) v; rate 1; do { let n = discrete(1, 1, 1) }", counts[i]));
    KEEPS("too many", .more = "for i in 1..40 { transition t[i] { to v; rate i } }");
}

TEST(tokens_from_outside_and_room_can_be_seen) {
    const char *source = "%s a; queue b; output out; transition one { from a; to out; weight 1 among all }\n"
                         "transition two { from b; to out; weight 1 among all }";
    applied("split-choices", text(source, "queue"));
    assert_refrains("split-choices", text(source, "input"), "affect");

    assert_refrains("split-choices",
                    "place p; place q; transition one { from p; weight 1 among all }\n"
                    "transition two { from q; weight 1 among all }; transition t { to p, q; after 1 }",
                    "affect");
}

TEST(a_finish_that_can_block_races_apart_from_its_start) {
    applied("split-choices",
            "queue a; place p; activity t { from a; to p; delay 1 }\n"
            "for i in 1..2 { queue q[i]; transition feed[i] { from q[i]; to a; weight 1 among all } }");

    const char *source =
        "token { k: int }; queue a; queue b; place p; transition early { from b; weight 1 among all }\n"
        "activity t { from a where k == 0; to p; weight 1 among all; delay 1 }; transition refill { to p; rate 1 }; %s";
    applied("split-choices", text(source, ""));
    assert_refrains("split-choices", text(source, "transition late { from p; weight 1 among all }"), "affect");
}

TEST(a_feeder_may_change_what_lets_no_rival_fire) {
    ELIMINATES(.feeder = "to v; rate 1; do { r = 1 - r }", .more = RACE);
    ELIMINATES(.more = RACE "; transition t { from idle, b; to 2 idle }");
    ELIMINATES(.feeder = "to v, p; rate 1",
               .more = RACE "; place p; transition t { from p; rate 1 }; transition u { from b; to p, idle }");
    ELIMINATES(.feeder = "from p; to v; rate 1", .more = RACE "; place p; transition t { to p; rate 1 }");

    /* A link of a chain leaves no token behind that could be another head. */
    const char *chain =
        ELIMINATES(.feeder = "to v; rate 1; do { k = discrete(1, 1) }", .left = "from v; to x; weight 1",
                   .more = RACE "; transition x1 { from x; to a; weight 1; do { observe seen = k } }; transition x2 { "
                                "from x; to b; weight 1 }");
    assert_lacks(chain, "weight");
}

TEST(statements_and_arcs_keep_their_meaning_in_the_feeder) {
    ELIMINATES(.left = "from v; to a; weight 1; do { observe seen = discrete(1, 1) }");
    ELIMINATES(.left = "from v; to a; weight 1; do { r = 1 - r; let x = r; observe seen = x }");
    ELIMINATES(.left = "from v; to (if n == 0 then 0 else 1) a, (if n == 0 then 1 else 0) b; weight 1; do { let n = "
                       "discrete(1, 1) }");
    ELIMINATES(.left = "from v; to a; weight 1; do { observe seen = r }",
               .more = "transition t { from idle; to idle; when r == 0; after erlang(2, 1) }");
    assert_lacks(applied("eliminate-vanishing",
                         branching((Branching){.feeder = "to v, sorted; rate 1", .more = "queue sorted by k"})),
                 "queue v");

    const char *lone = "queue v; queue a; watch w = count(a); transition t { to %s; rate 1; when count(a) < 2; do { "
                       "let goes = bernoulli(0.5) } }\n"
                       "transition u { from v; to a }; transition back { from a; rate 1 }";
    assert_keeps_chain("eliminate-vanishing", text(lone, "v"));
    assert_keeps_chain("eliminate-vanishing", text(lone, "v if goes"));
}

TEST(a_split_spends_the_allowance) { assert_spends_allowance("split-choices", two_choices("", "", "")); }

RUN_TESTS(T(independent_conflicts_get_groups_of_their_own), T(a_new_group_takes_no_name_that_is_in_use),
          T(conflicts_that_share_something_stay_together), T(so_do_those_that_meet_in_a_position),
          T(confusion_ties_conflicts_together), T(so_does_a_timer_that_sees_the_cascade),
          T(so_does_a_rival_outside_the_group), T(no_rule_touches_dependent_draws_or_flows),
          T(a_weight_without_a_rival_goes), T(the_feeders_of_a_vanishing_position_draw_in_its_place),
          T(a_choice_in_a_race_goes_if_it_comes_first), T(and_stays_if_something_may_come_before_it),
          T(only_a_plain_choice_goes), T(the_position_must_be_plain), T(what_the_takers_do_must_suit_the_feeders),
          T(it_keeps_the_net_small), T(a_chain_of_choices_comes_first_only_if_each_link_does),
          T(harmless_neighbours_do_not_stop_it), T(a_computed_count_is_not_one_token),
          T(tokens_from_outside_and_room_can_be_seen), T(a_finish_that_can_block_races_apart_from_its_start),
          T(a_feeder_may_change_what_lets_no_rival_fire), T(statements_and_arcs_keep_their_meaning_in_the_feeder),
          T(a_split_spends_the_allowance))
