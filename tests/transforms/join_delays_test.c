#include "tests/support/rules.h"

static const char *net_with(const char *first, const char *between, const char *second) {
    return text("token { k: int, mark: time }; register r = 0; queue in; queue link\n"
                "activity src { to 2 in; servers 1; delay 1; finish { k = uniform_int(0, 9) } }\n"
                "activity first { from in; to link; %s }\n%s\n"
                "activity second { from link; %s; finish { observe x = now - mark; observe y = k } }",
                first, between, second);
}

static void assert_stops(const char *first, const char *between, const char *second, const char *reason) {
    assert_declines("join-delays", "first", net_with(first, between, second), reason);
}

TEST(delays_are_added_as_ticks) {
    assert_contains(assert_fires("join-delays", "first", parse(net_with("delay 0.1", "", "delay 0.2"))),
                    "delay time(0.3);");
    const char *random =
        net_with("when k < 20 + r; start { r += 1 }; delay uniform_int(0, 3); finish { mark = now }", "", "delay 2");
    assert_contains(assert_fires("join-delays", "first", parse(random)), "mark = now - 2");
    assert_fires("join-delays", "first", parse(net_with("delay exponential(1)", "", "start { mark = now }; delay 1")));
    assert_contains(assert_fires("join-delays", "first",
                                 parse(net_with("delay 2; finish { mark = now }", "", "delay uniform_int(1, 4)"))),
                    "mark = now + 2");
    assert_fires("join-delays", "first",
                 parse(net_with("delay exponential(1) @ \"s\"", "transition t { rate 1 @ \"s\" }", "delay 1")));
}

TEST(the_fixed_step_clock_keeps_both) {
    LanError *error = nullptr;
    LanOptimized *result =
        lan_optimize(parse(net_with("delay 0.1", "", "delay 0.2")), &(LanOptimizeOptions){.fixed_step = true}, &error);
    assert_no_error(error);
    assert_non_null(net_find_element(result->net, "first"));
    lan_optimized_free(result);
}

TEST(each_condition_stops_it) {
    assert_stops("delay 1; servers 3", "", "delay 1", "limited servers");
    assert_stops("delay 1", "", "delay 1; servers 3", "limited servers");
    assert_stops("delay 1; until r == 0", "", "delay 1", "hold `first` up");
    assert_stops("delay 1", "", "delay 1; pause when r == 1", "hold `second` up");
    assert_stops("delay 1", "", "delay 1; when r == 0", "hold `second` up");
    assert_stops("delay 1", "watch w = count(link)", "delay 1", "watches `link`");
    assert_stops("delay normal(1, 1)", "", "delay 1", "worked out ahead");
    assert_stops("delay exponential(1)", "", "delay exponential(1)", "both delays are random");
    assert_stops("delay 1", "transition t { rate 1 @ \"s\" }", "delay exponential(1) @ \"s\"", "worked out ahead");
    assert_stops("delay 1; weight 1", "", "delay 1", "hold `first` up");
    assert_stops("delay 1; initial 1", "", "delay 1", "`first` starts with tokens");
    assert_stops("delay 1", "watch w = count(second)", "delay 1", "watches `second`");
    assert_stops("delay 1; to in", "", "delay 1", "alone feed");
    assert_stops("delay 1", "", "delay 0", "can be zero");
    assert_stops("delay 1; finish { r = 1 }", "", "delay 1", "cannot move");
    assert_stops("delay 1", "", "delay 1; start { k = uniform_int(0, 1) }", "cannot move");
    assert_stops("delay 1", "transition rival { from in }", "delay 1", "its turn between");
}

RUN_TESTS(T(delays_are_added_as_ticks), T(the_fixed_step_clock_keeps_both), T(each_condition_stops_it))
