#include "tests/support/laws.h"
#include "tests/support/rules.h"

typedef struct {
    const char *up, *fail, *repair, *inside, *watched;
} Shop;

static const char *shop(Shop parts) {
    return text("token { k: int }; register r = 0; queue crew initial 1\n"
                "for i in 1..4 { %s; queue down[i]; transition fail[i] { from up[i]; %s }\n"
                "activity repair[i] { from down[i], crew; to up[i], crew; %s }; %s }\n"
                "watch w = %s",
                either(parts.up, "place up[i] initial 1"), either(parts.fail, "to down[i]; rate 0.3"),
                either(parts.repair, "delay erlang(2, 1)"), either(parts.inside, ""),
                either(parts.watched, "sum(count(up[i]) for i in 1..4)"));
}

#define COUNTS(...) assert_keeps_chain("count-copies", shop((Shop){__VA_ARGS__}))
#define KEEPS(reason, ...) assert_refrains("count-copies", shop((Shop){__VA_ARGS__}), reason)

#define SECOND_FAULT(clauses) \
    "queue worn[i]; transition wear[i] { from up[i]; to worn[i]; rate 1 }\n" \
    "activity renew[i] { from worn[i], crew; to up[i], crew; " clauses " }"

TEST(copies_become_counts) {
    const char *result = COUNTS();
    assert_contains(result, "queue up[1] initial 4");
    assert_contains(result, "rate 0.3 * count(up[1])");
    assert_contains(result, "watch w = count(up[1])");
    assert_lacks(result, "[2]");

    assert_lacks(COUNTS(.watched = "sum(2 * count(down[i]) - count(repair[i]) for i in 1..4)"), "0 * count");
    assert_lacks(COUNTS(.watched = "4 - count(up[1]) - count(up[2]) - count(up[3]) - count(up[4])"), "count(down");
    COUNTS(.watched = "sum(max(count(up[i]), 2 * count(down[i])) for i in 1..4) + 9 * abs(count(crew))");
    COUNTS(.fail = "to down[i], alarm; rate 1",
           .watched = "count(alarm); place alarm; transition reset { from alarm; rate 1 }");
    COUNTS(.watched = "sum(if count(up[i]) == 0 then 3 else 1 for i in 1..4)");
    COUNTS(.fail = "to down[i]; rate 1 / (1 + sum(count(down[j]) for j in 1..4))");
    COUNTS(.up = "queue up[i] initial i % 2", .repair = "initial 1 - i % 2; servers 1; delay exponential(1)");
}

TEST(their_order_must_not_decide_a_race) {
    COUNTS(.inside = SECOND_FAULT("priority 1; delay exponential(2)"));
    KEEPS("decides races", .inside = SECOND_FAULT("delay exponential(2)"));

    const char *weighted = "weight 1 among crew; delay exponential(1)";
    assert_contains(COUNTS(.repair = weighted, .inside = SECOND_FAULT("weight 2 among crew; delay exponential(2)")),
                    "weight 2.0 * count(worn[1])");
    KEEPS("decides races", .repair = weighted, .inside = SECOND_FAULT("weight 2 among others; delay exponential(2)"));
    KEEPS("decides races", .fail = "to down[i]; priority 2", .repair = "priority 1; delay exponential(1)",
          .inside = "queue off[i]; transition idle[i] { from off[i]; to up[i]; when r == 0; weight 1 }; transition "
                    "wait[i] { from off[i]; to up[i]; weight 1 }");
}

TEST(nor_a_tie) {
    applied("count-copies", shop((Shop){.repair = "delay 2"}));
    applied("count-copies",
            shop((Shop){.repair = "delay uniform(1, 2)", .inside = "transition clock[i] { after 2; do { r = i } }"}));

    applied("count-copies", shop((Shop){.repair = "delay duration(time(exponential(1)))",
                                        .inside = "transition clock[i] { after 2; do { r = i } }"}));

    const char *const delays[] = {"delay 2",
                                  "delay uniform(r, 2)",
                                  "",
                                  "delay uniform(2, 2)",
                                  "delay exponential(0)",
                                  "delay poisson(2)",
                                  "delay uniform(-1, 1)",
                                  "delay exponential(1 - r)",
                                  "delay time(2.0 * r)",
                                  "delay exponential(r)"};
    for (size_t i = 0; i < G_N_ELEMENTS(delays); i++)
        KEEPS("decides ties", .repair = delays[i], .inside = "transition clock[i] { after 2; do { r = i } }");
}

TEST(they_must_be_alike) {
    KEEPS("no identical copies", .fail = "to down[i]; rate i");
    KEEPS("no identical copies", .fail = "to down[i]; rate 1; do { r = i }");
    KEEPS("no identical copies", .fail = "to down[i], scrap[i]; rate 1", .inside = "output scrap[i]");
    KEEPS("no identical copies", .repair = "delay exponential(i)");
    assert_refrains("count-copies", "for i in 1..2 { transition t[i] { rate 1; do { observe x = 1 } } }",
                    "no identical copies");
    KEEPS("no identical copies", .repair = "priority i; delay exponential(1)");
}

TEST(and_be_seen_only_in_sums) {
    const char *const watches[] = {"count(up[1])",
                                   "count(up[1]) > 1",
                                   "count(up[1]) + count(up[2])",
                                   "sum(i * count(up[i]) for i in 1..4)",
                                   "count(up[1]) + count(up[2]) + count(up[3]) - count(up[4])",
                                   "max(count(up[i]) for i in 1..4)",
                                   "sum(count(up[i]) * r for i in 1..4)",
                                   "sum(blocked(repair[i]) for i in 1..4)",
                                   "sum(0.1 * count(up[i]) for i in 1..4)"};
    for (size_t i = 0; i < G_N_ELEMENTS(watches); i++) KEEPS("tells the copies apart", .watched = watches[i]);

    KEEPS("tells the copies apart", .watched = "r; stop when count(up[2]) == 0");
    KEEPS("tells the copies apart", .watched = "r; transition t { rate 1; do { r = count(up[2]) } }");
    KEEPS("tells the copies apart", .watched = "r; transition t { rate 1; when count(up[2]) > 0 }");
}

TEST(each_must_be_a_state_machine_with_an_anonymous_token) {
    KEEPS("does not have one token", .up = "queue up[i] initial 2");
    KEEPS("does not pass on", .fail = "to 2 down[i]; rate 1", .up = "queue up[i] initial 1");
    KEEPS("does not pass on", .fail = "to down[i], up[i]; rate 1", .up = "queue up[i] initial 1");
    KEEPS("does not pass on", .fail = "rate 1");
    KEEPS("a timer for each copy", .fail = "to down[i]; after 1");
    KEEPS("can block", .repair = "delay exponential(1); until r == 0");
    KEEPS("told apart", .fail = "to down[i]; rate 1 + k");
    KEEPS("no room", .repair = "delay exponential(1); servers 0");
    KEEPS("a key", .up = "queue up[i] by r initial 1");
    KEEPS("too high", .fail = "to down[i]; rate 5e5");
}

static const char *const shops[] = {
    "net shop(n = 100) { queue repairman initial 1\n"
    "  for i in 1..n { place up[i] initial 1; place down[i]; place in_repair[i]\n"
    "    transition fail[i] { from up[i]; to down[i]; rate 0.005 }\n"
    "    transition begin[i] { from down[i], repairman; to in_repair[i] }\n"
    "    transition done[i] { from in_repair[i]; to up[i], repairman; rate 1; do { observe repaired = 1 } } }\n"
    "  watch working = sum(count(up[i]) for i in 1..n); watch waiting = sum(count(down[i]) for i in 1..n) }",

    "net shop(n = 100) { token { failed: time }; place repairman initial 1\n"
    "  for i in 1..n { place up[i] initial 1; place down[i]\n"
    "    activity work[i] { from up[i]; to down[i]; delay exponential(200) }\n"
    "    activity repair[i] { from down[i]; borrow repairman; to up[i]; delay exponential(1) } }\n"
    "  watch availability = sum(count(work[i]) for i in 1..n) / n }",

    "net machine { queue crew; register broken = 0; place down; place up\n"
    "  activity work { from up; to down; initial 1; servers 1; delay exponential(200); finish { broken += 1 } }\n"
    "  activity repair { from down, crew; to up, crew; servers 1; delay exponential(1); finish { broken -= 1 } } }\n"
    "net shop(n = 100) { queue repairman initial 1; register broken = 0\n"
    "  for i in 1..n { part m[i] = machine { crew = repairman; broken = broken } }\n"
    "  watch out_of_order = broken }",

    "net shop(n = 100) { queue repairman initial 1\n"
    "  for i in 1..n { place up[i] initial 1; place down[i]; place in_repair[i]\n"
    "    transition fail[i] { from up[i]; to down[i]; after exponential(200) }\n"
    "    transition begin[i] { from down[i], repairman; to in_repair[i]; weight 1 among repairs }\n"
    "    transition done[i] { from in_repair[i]; to up[i], repairman; after exponential(1) } }\n"
    "  watch working = sum(if count(up[i]) > 0 then 1 else 0 for i in 1..n) }",
};

TEST(a_hundred_machines_and_a_repairman_become_two_rates) {
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(shops); i++) {
        LanOptimizeOptions options = {LAN_DISTRIBUTION, .goal = i % 2 ? LAN_FOR_SPEED : LAN_FOR_SIZE};
        g_autoptr(LanError) error = nullptr;
        const Net *few = parse_with(shops[i / 2], "n=5");
        g_autoptr(LanOptimized) small = lan_optimize(few, &options, &error);
        g_autoptr(LanOptimized) large = lan_optimize(parse(shops[i / 2]), &options, &error);
        assert_no_error(error);
        assert_int_equal(chain_verdict(few, small->net), LAN_EQUIVALENT);

        int events = 0;
        EACH (element, large->net->elements) events += is_event(element) ? 1 + !element->rate : 0;
        if (events != 2) FAIL("%s", written(large->net));
    }
}

TEST(terms_and_rivals_of_other_shapes) {
    COUNTS(.watched = "count(crew) + r * count(crew) + sum(-count(up[i]) for i in 1..4)");
    const char *free_choice = COUNTS(.fail = "to down[i]; rate 1",
                                     .inside = "queue off[i]; transition halt[i] { from up[i]; to off[i]; rate 2 }\n"
                                               "transition a[i] { from off[i]; to up[i]; weight 1 }; transition b[i] { "
                                               "from off[i]; to up[i]; weight 2; do { let x = 1 } }");
    assert_lacks(free_choice, "count(off");

    const char *const watches[] = {"sum(count(up[i]) * count(up[i % 4 + 1]) for i in 1..4)",
                                   "sum(r * count(up[i]) for i in 1..4)",
                                   "sum((r + 1) * count(up[i]) for i in 1..4)",
                                   "sum(if all(count(up[i]) < j for j in 1..40) then 1 else 0 for i in 1..4)",
                                   "sum(if now > 1 then count(up[i]) else 0 for i in 1..4)",
                                   "sum(div(1, count(up[i])) for i in 1..4)",
                                   "sum(4000000000 * count(up[i]) for i in 1..4)",
                                   "sum(real(count(up[i])) for i in 1..4)",
                                   "sum(count(up[i]) * 0.5 - 1 for i in 1..4)",
                                   "sum(count(up[i]) * count(crew) for i in 1..4)"};
    for (size_t i = 0; i < G_N_ELEMENTS(watches); i++) KEEPS("tells the copies apart", .watched = watches[i]);

    KEEPS("does not pass on", .up = "queue up[i] initial 1", .inside = "transition more[i] { to down[i]; rate 1 }");
    KEEPS("decides races", .inside = "queue off[i]; transition halt[i] { from up[i]; to off[i]; rate 2 }\n"
                                     "transition a[i] { from off[i]; to up[i]; weight 1 + r }; transition b[i] { from "
                                     "off[i]; to up[i]; weight 2 }");
    KEEPS("decides ties", .repair = "delay erlang(2, 1 + r)",
          .inside = "transition clock[i] { after 2; do { r = i } }");
}

TEST(copies_with_more_branches_wait_for_the_next_step) {
    const char *source = "for i in 1..3 { queue a[i] initial 1; queue b[i]; queue c[i] initial 1; queue d[i]\n"
                         "transition plain[i] { from a[i]; to b[i]; rate 1 }\n"
                         "for j in 1..2 { transition branch[i][j] { from c[i]; to d[i]; rate j } } }";
    const char *result = applied("count-copies", source);
    assert_lacks(result, "plain[2]");
    assert_contains(result, "branch[2]");
    assert_lacks(applied("count-copies count-copies", source), "branch[2]");
}

RUN_TESTS(T(copies_become_counts), T(their_order_must_not_decide_a_race), T(nor_a_tie), T(they_must_be_alike),
          T(and_be_seen_only_in_sums), T(each_must_be_a_state_machine_with_an_anonymous_token),
          T(a_hundred_machines_and_a_repairman_become_two_rates), T(terms_and_rivals_of_other_shapes),
          T(copies_with_more_branches_wait_for_the_next_step))
