#include "tests/support/rules.h"

/* Null stands for the plain form of a piece. */
typedef struct {
    const char *flag, *when, *on, *work, *back, *rest;
} Pieces;

static const char *net_with(Pieces pieces) {
    return text("token { k: int }; register r = 0; register a: int[2] = 0; queue in; queue seized; register f = %s\n"
                "activity src { to 3 in; servers 1; delay 4; finish { k = uniform_int(0, 9) } }\n"
                "transition seize { from in; to seized; when %s; do { observe y = 1; k += 1; a[0] = 1; r = 1; %s } }\n"
                "activity work { from seized; delay uniform_int(0, 3); %s; finish { observe x = k + r + a[0]; k = 0; "
                "%s } }\n%s",
                either(pieces.flag, "0"), either(pieces.when, "f < 2"), either(pieces.on, "f += 1"),
                either(pieces.work, ""), either(pieces.back, "f -= 1"), either(pieces.rest, ""));
}

#define FOLDED(...) assert_fires("flag-to-servers", "seize", parse(net_with((Pieces){__VA_ARGS__})))
#define STOPS(reason, ...) assert_declines("flag-to-servers", "seize", net_with((Pieces){__VA_ARGS__}), reason)

TEST(flags_and_counters_become_servers) {
    assert_contains(FOLDED(.flag = "false", .when = "not f", .on = "f = true", .back = "f = false"), "servers 1");
    assert_contains(FOLDED(.flag = "3", .when = "k < 30 and f > 0 and k > -1", .on = "f -= 1", .back = "f += 1"),
                    "when k < 30 and k > -1\n    servers 3");
    assert_lacks(FOLDED(.when = "free", .rest = "gate free = f < 2"), "f += 1");
    const char *net = "register f = 0; activity work { servers 5; when f < 2; start { f += 1 }; delay uniform_int(1, "
                      "3); finish { f -= 1; observe x = 1 }; %s }";
    assert_contains(assert_fires("flag-to-servers", "work", parse(text(net, ""))), "servers 2");
    assert_declines("flag-to-servers", "work", text(net, "initial 1"), "starts with tokens");
}

TEST(the_register_must_only_count) {
    STOPS("no register", .when = "k < 2");
    STOPS("no register", .back = "");
    STOPS("no register", .back = "if k > 0 { f -= 1 }");
    STOPS("more than itself", .when = "f < r");
    STOPS("more than itself", .on = "f += uniform_int(1, 1)");
    STOPS("more than count", .back = "f = 0");
    STOPS("more than count", .when = "f >= 0");
    STOPS("more than count", .when = "f > 0");
    STOPS("more than count", .back = "f -= div(1, 2 - f)");
    STOPS("more than count", .when = "div(2, 1 - f) > 0");
}

TEST(nothing_else_may_use_it) {
    STOPS("something else", .rest = "watch w = f");
    STOPS("something else", .rest = "transition t { after 1; do { f = 0 } }");
    STOPS("something else", .on = "f += 1; observe z = f");
    STOPS("something else", .back = "observe z = free; f -= 1", .rest = "gate free = f < 2");
}

TEST(the_seize_must_be_able_to_start_the_work) {
    STOPS("start at once", .work = "servers 1");
    STOPS("alone feed", .rest = "transition more { to seized; after 1 }");
}

RUN_TESTS(T(flags_and_counters_become_servers), T(the_register_must_only_count), T(nothing_else_may_use_it),
          T(the_seize_must_be_able_to_start_the_work))
