#include "tests/support/rules.h"

static const char *net_with(const char *link, const char *feeder, const char *transition, const char *rest) {
    return text("token { k: int }; register r = 0; queue in; queue side; queue out; %s\n"
                "activity src { to in; servers 2; delay 1 }\nactivity feed { from in; delay 1; %s }\n%s\n"
                "transition t { from link; to out; %s }\ntransition end { from out; do { observe x = k + r } }",
                link, feeder, rest, transition);
}

static void assert_stops(const char *link, const char *feeder, const char *transition, const char *rest,
                         const char *reason) {
    assert_declines("fuse-transition", "t", net_with(link, feeder, transition, rest), reason);
}

TEST(it_moves_statements_and_arcs_into_the_feeder) {
    const char *result = assert_fires(
        "fuse-transition", "t",
        parse(net_with("queue link", "to link; finish { r += 1 }", "do { k = r + uniform_int(0, 9) }", "")));
    assert_contains(result, "finish { r += 1; k = r + uniform_int(0, 9) @ \"t#1\" }");
    assert_null(strstr(result, "link"));
}

TEST(it_serves_several_feeders) {
    assert_contains(assert_fires("fuse-transition", "t",
                                 parse(net_with("queue link", "to link", "", "transition more { to link; after 3 }"))),
                    "transition more { to out; after 3 }");
}

TEST(it_passes_events_that_commute) {
    assert_fires("fuse-transition", "t",
                 parse(net_with("queue link", "to link, side", "do { r += 1 }",
                                "transition between { from side; do { observe y = 1 } }")));
    assert_fires(
        "fuse-transition", "t",
        parse(net_with(
            "queue link", "to link, side", "",
            "transition early { from out; when k == 0; do { observe z = 1 } }; transition between { from side }")));
    assert_fires("fuse-transition", "t",
                 parse(net_with("queue link", "to link", "weight 1 among g",
                                "transition mate { from side; weight 1 among g }")));
    assert_fires("fuse-transition", "t", parse(net_with("queue link; queue sorted by r", "to link, sorted", "", "")));
    assert_fires("fuse-transition", "t",
                 parse(net_with("queue link; queue sorted by k", "to link, sorted",
                                "do { r += 1; if r > 1 { observe y = 1 } }", "")));
}

TEST(the_transition_must_pass_every_token) {
    assert_stops("queue link", "to link", "after 1", "", "timed");
    assert_stops("queue link", "to link", "when r > 0", "", "a condition");
    assert_stops("queue link", "to link", "weight r + 1", "", "can disable");
    assert_stops("queue link; register w = 1.0", "to link", "weight w", "", "can disable");
    assert_stops("queue link", "to link", "weight 0", "", "can disable");
    assert_stops("queue link", "to link, side", "weight 1", "transition mate { from side; weight 1 among link }",
                 "drawn among");
    assert_declines(
        "fuse-transition", "t",
        "queue a initial 1; queue link; transition s { from a; to link }; transition t { from link; weight 1 }",
        "drawn among");
    assert_stops("queue link", "to link", "from side", "", "simply take one");
    assert_stops("queue link; place full", "to link", "to full", "", "`full` can be full");
    assert_stops("queue link", "to link", "to (k) side", "", "varies");
    assert_stops("queue link", "to link", "to link", "", "feeds itself");
    assert_stops("queue link; step 1; register f = 0.0 flow r", "to link", "do { r = 1 }", "", "advances the flows");
    assert_declines("fuse-transition", "t", "queue q; transition s { to q; after 1 }; transition t { from 2 q }",
                    "simply take one");
    assert_declines("fuse-transition", "t",
                    "token { k: int }; queue q; transition s { to q; after 1 }; transition t { from q where k > 0 }",
                    "simply take one");
}

TEST(the_link_must_be_plain) {
    assert_stops("queue link", "", "", "", "nothing feeds it");
    assert_stops("input link", "to link", "", "", "is an input");
    assert_stops("place link", "to link", "", "", "has a capacity");
    assert_stops("queue link lifo", "to link", "", "", "reorders");
    assert_stops("queue link by k", "to link", "", "", "reorders");
    assert_stops("queue link initial 1", "to link", "", "", "starts with tokens");
    assert_stops("queue link", "to link", "", "transition rival { from link }", "others take");
    assert_stops("queue link", "to link", "", "watch w = count(link)", "`w` watches `link`");
}

TEST(the_feeder_must_be_able_to_take_over) {
    assert_keeps_out("fuse-transition", "t", net_with("queue link", "to link", "", ""), "feed");
    assert_keeps_out("fuse-transition", "t", net_with("queue link", "to link", "", ""), "link");
    assert_stops("queue link", "to 2 link", "", "", "exactly one token");
    assert_stops("queue link", "to link, side", "do { k = 1 }", "", "unchanged token");
    assert_stops("queue link; queue sorted by r", "to link, sorted", "do { r += 1 }", "", "key");
    assert_stops("queue link", "to link", "do { r = count(feed) }", "", "reads `feed`");
    assert_stops("queue link", "to link", "do { r += 1 }", "transition more { to link; after 3 }", "several events");
    assert_stops("queue link; for i in 1..4 { queue o[i] }", "to link", "to o[1], o[2], o[3], o[4]",
                 "for i in 1..3 { transition more[i] { to link; after 3 } }", "too often");
}

TEST(nothing_in_between_may_tell) {
    assert_stops("queue link", "to link, side", "do { r = 1 }", "transition between { from side; do { r = 2 } }",
                 "both use `r`");
    assert_stops("queue link", "to link, side", "", "transition between { from side; to out }", "both use `out`");
    assert_stops("queue link", "to link, side", "do { observe y = 1 }",
                 "transition between { from side; do { observe y = 2 } }", "both use `y`");
    assert_stops("queue link", "to link, side", "do { observe y = uniform(0, 1) @ \"s\" }",
                 "transition between { from side; do { k = poisson(1) @ \"s\" } }", "both use `s`");
    assert_stops("queue link; queue far", "to link, side", "do { r = 1 }",
                 "transition first { from side; to far }; transition second { from far; do { r = 2 } }", "`second`");
    assert_stops("queue link", "to link; finish { r = 1 }", "do { observe y = 1 }",
                 "transition between { when r == 1; do { r = 0; observe y = 2 } }", "`between`");
    assert_stops("queue link", "to link, side", "",
                 "transition early { from out; do { r = 1 } }; transition between { from side; do { r = 2 } }",
                 "`early` would get ahead of `between`");
    assert_stops("queue link", "to link; finish { r = 1 }", "do { r = 0 }", "transition timer { when r == 0; after 5 }",
                 "timer of `timer`");
    assert_declines(
        "fuse-transition", "t",
        "register r = 0; queue a initial 2; queue link; transition feed { from a; to link; do { observe x = r } }\n"
        "transition t { from link; do { r += 1 } }",
        "`feed` can fire in between");
    assert_declines("fuse-transition", "t",
                    "register r = 0; queue link; queue side; transition feed { to link, side; after 1 }; transition "
                    "first { from side; weight 1 }\n"
                    "transition t { from link; do { r = 1 } }; transition late { from side; weight 1; do { r = 2 } }",
                    "`late` can fire in between");
    assert_stops("queue link", "to link, side", "", "for i in 1..500 { transition many[i] { from side } }", "too many");
}

TEST(a_long_feeder_takes_arcs_but_no_more_statements) {
    const char *statements = "";
    for (int i = 0; i <= 1000; i++) statements = text("%sr += 1; ", statements);
    const char *feeder = text("to link; finish { %s }", statements);
    assert_fires("fuse-transition", "t", parse(net_with("queue link", feeder, "", "")));
    assert_stops("queue link", feeder, "do { k = r }", "", "over 1000 statements");
}

TEST(late_arcs_move_with_their_variables) {
    const char *result = assert_fires("fuse-transition", "t",
                                      parse(net_with("queue link", "to link; finish { r += 1 }",
                                                     "to out if k > 4; do { k = uniform_int(0, 9) }", "")));
    assert_contains(result, "to out, out if goes");
    assert_lacks(result, "link");

    assert_stops("queue link", "to link if r % 2 == 0", "", "", "exactly one token");
}

TEST(a_taken_token_keeps_its_position) {
    assert_stops("queue link", "to link", "do { k = 1; r = taken(link).k }", "", "`t` reads `link`");
}

RUN_TESTS(T(a_long_feeder_takes_arcs_but_no_more_statements), T(it_moves_statements_and_arcs_into_the_feeder),
          T(it_serves_several_feeders), T(it_passes_events_that_commute), T(the_transition_must_pass_every_token),
          T(the_link_must_be_plain), T(the_feeder_must_be_able_to_take_over), T(nothing_in_between_may_tell),
          T(late_arcs_move_with_their_variables), T(a_taken_token_keeps_its_position))
