#include "tests/support/rules.h"

/* Null stands for the plain form of a piece. */
typedef struct {
    const char *pool, *seized, *seize, *between, *work, *rest;
} Pieces;

#define SEIZE "from in, pool; to seized; "
#define WORK "from seized; to out, pool; delay uniform_int(0, 5); "

static const char *net_with(Pieces pieces) {
    return text("token { k: int }; register r = 0; queue in; queue side; queue out; %s; %s\n"
                "activity src { to 2 in; servers 1; delay 2; finish { k = uniform_int(0, 9) } }\n"
                "transition seize { %s }\n%s\nactivity work { %s }\n"
                "transition end { from out; do { observe x = k + r } }\n%s",
                either(pieces.pool, "queue pool initial 2"), either(pieces.seized, "queue seized"),
                either(pieces.seize, SEIZE), either(pieces.between, ""), either(pieces.work, WORK),
                either(pieces.rest, ""));
}

#define FOLDED(...) assert_fires("pool-to-servers", "seize", parse(net_with((Pieces){__VA_ARGS__})))
#define STOPS(reason, ...) assert_declines("pool-to-servers", "seize", net_with((Pieces){__VA_ARGS__}), reason)

TEST(the_pool_becomes_servers) {
    const char *result = FOLDED(.seize = SEIZE "when k != 20 + r; do { k += 1 }", .work = WORK "start { k = 2 * k }");
    assert_contains(result, "servers 2");
    assert_contains(result, "when k != 20 + r");
    assert_null(strstr(result, "pool"));
    assert_null(strstr(result, "seize"));
    FOLDED(.seize = SEIZE "do { let v = k; k = v + 1 }", .work = WORK "start { let v = 0.5; observe y = v * k }");
    FOLDED(.seize = "from in where k > 3, pool; to seized");
    FOLDED(.between = "transition tick { after 1; do { r += 1 } }");
    FOLDED(.between = "activity other { to side; servers 1; delay 2 }; transition far { from side; do { r += 1 } }");
    FOLDED(.seize = SEIZE "priority 1");
    FOLDED(.work = WORK "pause when r == 1", .rest = "transition tick { after 1; do { r = (r + 1) % 3 } }");
    FOLDED(.pool = "place pool initial 1", .seized = "place seized");
}

TEST(an_activity_may_take_from_the_pool_itself) {
    const char *net = "queue in; queue pool initial 2; activity src { to 3 in; servers 1; delay 4 }\n"
                      "activity work { from pool, in; to pool; delay uniform_int(1, 3); finish { observe x = 1 }; %s }";
    assert_contains(assert_fires("pool-to-servers", "work", parse(text(net, ""))), "from in; servers 2");
    assert_contains(assert_fires("pool-to-servers", "work", parse(text(net, "servers 1"))), "from in; servers 1");
    assert_declines("pool-to-servers", "work", text(net, "initial 1"), "starts with tokens");
}

TEST(the_cycle_must_be_closed) {
    STOPS("alone feed", .seize = "from in, pool; to seized, side");
    STOPS("alone feed", .seize = "from in, pool; to 2 seized");
    STOPS("alone feed", .rest = "transition thief { from seized }");
    STOPS("alone feed", .rest = "transition more { to seized; after 1 }");
    STOPS("alone feed", .seize = "from in, pool; to side", .rest = "transition on { from side }");
    STOPS("alone feed", .work = "from seized, side; to out, pool; delay 1");
    STOPS("alone feed", .work = "from seized where k > 1; to out, pool; delay 1");
    STOPS("no pool", .seize = "from pool, in; to seized");
    STOPS("no pool", .seize = "from in, 2 pool; to seized");
    STOPS("no pool", .work = "from seized; to out, 2 pool; delay 1");
    STOPS("others take", .rest = "transition thief { from pool; after 9 }");
    STOPS("no pool", .rest = "transition more { to pool; after 9 }");
    STOPS("no pool", .seize = "from (r) in, pool; to seized");
    STOPS("no pool", .seize = "from 0 in, pool; to seized");
}

TEST(its_positions_must_be_private) {
    STOPS("is an input", .seized = "input seized");
    STOPS("reorders", .seized = "queue seized lifo");
    STOPS("reorders", .pool = "queue pool by k initial 2");
    STOPS("has a capacity", .seized = "place seized");
    STOPS("has a capacity", .pool = "queue pool capacity 2 initial 2");
    STOPS("`w` watches `pool`; leave it out with the option `keep`", .rest = "watch w = count(pool)");
    STOPS("`t` reads `seized`", .rest = "watch w = r; transition t { after 1; do { r = count(seized) } }");
    STOPS("`stop` reads `seized`", .rest = "stop when count(seized) > 1");
    assert_keeps_out("pool-to-servers", "seize", net_with((Pieces){}), "work");
    STOPS("starts with tokens", .seized = "queue seized initial 1");
    STOPS("starts with tokens", .work = WORK "initial 1");
}

TEST(the_events_must_be_plain) {
    STOPS("timed", .seize = SEIZE "after 1");
    STOPS("a weight", .seize = SEIZE "weight 1");
    STOPS("`match`", .seize = SEIZE "match k");
    STOPS("start at once", .work = WORK "when r == 0");
    STOPS("start at once", .work = WORK "weight 1");
    STOPS("start at once", .work = WORK "servers 1");
    STOPS("can block", .work = WORK "until r == 0");
    STOPS("can block", .work = "from seized; to pool, one; delay 1", .rest = "place one");
}

TEST(no_other_event_may_tell) {
    STOPS("its turn between", .between = "transition rival { from in }");
    STOPS("its turn between", .seize = SEIZE "priority 1", .rest = "transition rival { from in; priority 1 }");
    STOPS("flows", .rest = "step 1; register level = 0.0 flow count(in)");
    STOPS("flows", .rest = "step 1; register level = 0.0 flow count(work)");
    STOPS("reads `in`", .work = WORK "start { k = count(in) }");
    STOPS("in between", .seize = SEIZE "do { r += 1 }", .work = WORK "start { k = r }");
}

RUN_TESTS(T(the_pool_becomes_servers), T(an_activity_may_take_from_the_pool_itself), T(the_cycle_must_be_closed),
          T(its_positions_must_be_private), T(the_events_must_be_plain), T(no_other_event_may_tell))
