#include "tests/support/rules.h"

typedef struct {
    const char *feeder, *queue, *first, *second, *between, *more;
} Variant;

static const char *net_with(Variant variant) {
    return text(
        "token { k: int, x: real }; register r = 0; queue link %s; queue left; queue right; queue side\n"
        "activity src { %s }\n%s\n"
        "transition first { %s }\ntransition second { %s }\n"
        "activity a { from left; delay 1; finish { observe on_left = k } }\n"
        "activity b { from right; delay 2; finish { observe on_right = k + r } }\n%s",
        either(variant.queue, ""),
        either(variant.feeder, "to link; servers 1; delay 1; finish { k = uniform_int(0, 2); x = uniform(0, 1) }"),
        either(variant.between, ""), either(variant.first, "from link; to left; when k == 0"),
        either(variant.second, "from link; to right"), either(variant.more, ""));
}

static const char *fused(Variant variant) {
    const char *result = assert_fires("fuse-routing", nullptr, parse(net_with(variant)));
    assert_lacks(result, "queue link");
    return result;
}

static void assert_stays(Variant variant, const char *reason) {
    assert_declines("fuse-routing", nullptr, net_with(variant), reason);
}

static Variant with_conditions(const char *first, const char *second) {
    return (Variant){.first = text("from link; to left; when %s", first),
                     .second = text("from link; to right; when %s", second)};
}

static Variant with_clauses(const char *first, const char *second) {
    return (Variant){.first = text("from link; to left; %s", first), .second = text("from link; to right; %s", second)};
}

TEST(the_feeder_works_out_the_way) {
    assert_contains(fused((Variant){}), "to left if way == 0, right if way == 1");
    assert_contains(fused(with_conditions("k % 2 == 1", "k % 2 == 0")), "let way = k % 2");
    assert_contains(fused(with_clauses("weight 1", "weight 3")), "discrete(1, 3) @ \"link\"");
    assert_contains(fused(with_clauses("when k == 0; do { k += 5 }", "do { k += 5 }")), "if way >= 0 and way <= 1 {");
    assert_contains(fused(with_clauses("", "when k == 1")), "to left");

    fused(with_clauses("when k == 0; do { k += 5 }", "do { k += 6 }"));
    fused(with_clauses("when k == 0; do { observe one = 1 }", "do { observe other = 1 }"));
    fused(with_clauses("when k == 0; do { k = 5 }", "do { r = 5 }"));
    fused(with_clauses("when k == 0; do { k = 5 }", "do { k = 5; r += 1 }"));
    fused(with_clauses("when k == 0; do { if r == 0 { k = 5 } }", "do { k = 6 }"));
    fused(with_clauses("when k == 0; do { k = 6 }", "do { if r == 0 { k = 5 } }"));
    fused(with_clauses("when k % 2 == 1; do { k += 5 }", "when k % 2 == 0; do { k += 5 }"));
}

TEST(routing_that_follows_statements_moves_along) {
    fused((Variant){.second = "from link; to left if far, right if not far; do { let far = bernoulli(0.5) }"});
    fused((Variant){"to link if goes; servers 1; delay 1; finish { k = uniform_int(0, 2); let goes = bernoulli(0.7) }",
                    .first = "from link; to left; when k == 0; do { r += 1 }"});
    fused((Variant){"to link if goes; servers 1; delay 1; finish { let goes = bernoulli(0.7) }",
                    .first = "from link; to left; weight 1", .second = "from link; to right; weight 2"});
}

TEST(opposite_conditions_take_every_token) {
    static const char *const pairs[][2] = {{"k > 0", "k <= 0"},
                                           {"k >= 1", "k < 1"},
                                           {"x == 0.5", "x != 0.5"},
                                           {"x < 0.5", "x >= 0.5"},
                                           {"k > 1 or r > 0", "not (k > 1 or r > 0)"}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        fused(with_conditions(pairs[i][0], pairs[i][1]));
        fused(with_conditions(pairs[i][1], pairs[i][0]));
    }
}

TEST(what_may_be_nan_is_equal_or_not) { fused(with_conditions("sqrt(x - 0.5) == 0", "sqrt(x - 0.5) != 0")); }

TEST(only_ints_and_constants_make_a_subject) {
    assert_stays(with_conditions("k % 2 == k", "k % 2 == 1"), "meet none");
    assert_stays(with_conditions("(k > 0) == true", "(k > 0) == false"), "meet none");
}

TEST(a_small_net_has_one_queue_fused_in_a_step) {
    const char *net = "for i in 1..%d { queue q[i]; queue end[i]; activity source[i] { to q[i]; servers 1; delay 50 }\n"
                      "transition yes[i] { from q[i]; to end[i]; weight 1 }; transition no[i] { from q[i]; weight 1; "
                      "do { observe x[i] = 1 } } }";
    assert_contains(assert_fires("copy-routing", nullptr, parse(text(net, 2))), "queue q[2]");
    assert_lacks(assert_fires("copy-routing", nullptr, parse(text(net, 41))), "queue q[");
}

TEST(a_token_must_not_be_left_waiting) {
    static const char *const pairs[][2] = {{"k == 0", "k == 1"},
                                           {"k % 2 == 0", "k % 2 == 0"},
                                           {"k % 2 == 0", "k % 2 == 2"},
                                           {"k % 2 == 0", "k % 2 == -1"},
                                           {"k % 2 == 0", "r % 2 == 1"},
                                           {"k % 2 == r", "k % 2 == 1"},
                                           {"k % 2 > 0", "k % 2 == 1"},
                                           {"k > 0", "k < 0"},
                                           {"k < 0", "k <= 0"},
                                           {"k > 0", "k >= 0"},
                                           {"k > 1", "k <= 0"},
                                           {"k > 0", "r <= 0"},
                                           {"k == 0", "k >= 0"},
                                           {"k > 0", "k != 0"},
                                           {"k > 1", "not (k > 0)"},
                                           {"x == 0", "x == 1"},
                                           {"sqrt(x - 1) < 1", "sqrt(x - 1) >= 1"}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        assert_stays(with_conditions(pairs[i][0], pairs[i][1]), "meet none");
}

TEST(takers_need_nothing_but_their_token) {
    assert_stays(with_clauses("after 1", ""), "takes time");
    assert_stays((Variant){.more = "activity third { from link }"}, "takes time");
    assert_stays((Variant){.first = "from link, side; to left"}, "simply take");
    assert_stays((Variant){.first = "from 2 link; to left"}, "simply take");
    assert_stays((Variant){.first = "from link; to full", .more = "place full"}, "can be full");
    assert_stays((Variant){.first = "from link; to (k) left"}, "varies");
    assert_stays((Variant){.first = "from link; to link; when k > 5"}, "feeds itself");
    assert_stays((Variant){.first = "from link; when k == 0; do { r += 1 }", .more = "register y = 0.0 flow r; step 1"},
                 "advances the flows");
}

TEST(a_choice_is_whole_and_has_constant_weights) {
    static const char *const pairs[][2] = {
        {"weight 1", ""},         {"when k == 0", "weight 1"},  {"weight k", "weight 1"},
        {"weight 0", "weight 1"}, {"weight 1e300", "weight 1"}, {"weight 1; when k == 0", "weight 1"}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) assert_stays(with_clauses(pairs[i][0], pairs[i][1]), "neither");

    Variant by_register = with_clauses("weight y", "weight 1");
    by_register.more = "register y = 1.0";
    assert_stays(by_register, "neither");

    Variant with_third = with_clauses("weight 1", "weight 1");
    with_third.more = "transition third { from side; weight 1 among link }";
    assert_stays(with_third, "whole choice");
    with_third.second = "from link; to right; weight 1 among others";
    assert_stays(with_third, "whole choice");
}

TEST(the_queue_is_plain) {
    assert_stays((Variant){.queue = "capacity 2"}, "capacity or an order");
    assert_stays((Variant){.queue = "by k"}, "capacity or an order");
    assert_stays((Variant){.queue = "lifo"}, "capacity or an order");
    assert_stays((Variant){.queue = "initial 1"}, "starts with tokens");
    assert_stays((Variant){.more = "watch waiting = count(link)"}, "waiting");
    assert_declines("fuse-routing", nullptr,
                    "input link; transition feed { to link; after 1 }\n"
                    "transition a { from link; weight 1 }; transition b { from link; weight 1 }",
                    "is a port");
    assert_declines("fuse-routing", nullptr, "queue link; transition a { from link }; transition b { from link }",
                    "no queue");

    static const char *const outsiders[] = {"link", "src", "second"};
    for (size_t i = 0; i < G_N_ELEMENTS(outsiders); i++)
        assert_keeps_out("fuse-routing", nullptr, net_with((Variant){}), outsiders[i]);
}

TEST(the_feeder_can_run_their_code) {
    assert_stays((Variant){"to 2 link; servers 1; delay 1"}, "just one token");
    assert_stays((Variant){"to link, side; servers 1; delay 1", .second = "from link; do { k = 1 }"}, "elsewhere too");
    assert_stays((Variant){.first = "from link; to left; when count(src) == 0"}, "which `src` changes");
}

TEST(no_event_in_between_can_tell) {
    const char *feeder = "to link, side; servers 1; delay 1", *counts = "transition t { from side; do { r += 1 } }";
    assert_stays((Variant){feeder, .first = "from link; to left; when r == 0", .between = counts}, "both use `r`");
    assert_stays((Variant){feeder, .second = "from link; do { r = 0 }", .between = counts}, "both use `r`");
    assert_stays((Variant){feeder, .between = "transition t { from side; to link }"}, "both use `link`");
    fused((Variant){feeder, .first = "from link; to left; when r % 2 == 0", .more = counts});

    /* Only the second taker lets it come first, and that has no condition of its own. */
    assert_stays(
        (Variant){feeder, .first = "from link; to left; when r > 0 }\ntransition t { from side; do { r += 1 }"},
        "both use `r`");
}

TEST(code_is_copied_only_for_speed) {
    Variant twice = {.first = "from link; to left; when r % 2 == 0; do { r += 1 }",
                     .more = "activity again { to link; servers 1; delay 3 }"};
    assert_stays(twice, "several events");
    assert_lacks(assert_fires("copy-routing", nullptr, parse(net_with(twice))), "queue link");

    Variant many = {.more = "for i in 1..9 { activity more[i] { to link; servers 1; delay i } }"};
    assert_stays(many, "S would rise");
    assert_lacks(assert_fires("copy-routing", nullptr, parse(net_with(many))), "queue link");

    const char *lone = "register r = 0; queue link; transition take { from link; do { r += 1; observe x = r } }\n"
                       "for i in 1..2 { activity src[i] { to link; servers 1; delay i } }";
    assert_contains(assert_fires("copy-routing", nullptr,
                                 parse("queue link; output out; transition take { from link; to out if goes; do { let "
                                       "goes = bernoulli(0.5) } }\n"
                                       "activity source { to link; servers 1; delay 1 }")),
                    "let goes = bernoulli");
    assert_declines("fuse-routing", nullptr, lone, "no queue");
    assert_lacks(assert_fires("copy-routing", nullptr, parse(lone)), "queue link");
}

TEST(what_would_take_long_to_compile_stays) {
    const char *sum = "r = sum(k * i for i in 1..";
    assert_stays((Variant){.first = text("from link; when k == 0; do { %s150) }", sum)}, "too large");
    assert_stays((Variant){text("to link; servers 1; delay 1; finish { %s150) }", sum)}, "too large");
    assert_declines("copy-routing", nullptr,
                    net_with((Variant){.first = text("from link; when k == 0; do { %s50) }", sum),
                                       .more = "for i in 1..20 { activity more[i] { to link; servers 1; delay i } }"}),
                    "too large");
    assert_stays((Variant){.more = "for i in 1..40 { activity more[i] { to link; servers 1; delay i } }"}, "no queue");
    assert_stays((Variant){.more = "for i in 1..40 { transition more[i] { from link } }"}, "no queue");
}

RUN_TESTS(T(the_feeder_works_out_the_way), T(routing_that_follows_statements_moves_along),
          T(opposite_conditions_take_every_token), T(what_may_be_nan_is_equal_or_not),
          T(only_ints_and_constants_make_a_subject), T(a_small_net_has_one_queue_fused_in_a_step),
          T(a_token_must_not_be_left_waiting), T(takers_need_nothing_but_their_token),
          T(a_choice_is_whole_and_has_constant_weights), T(the_queue_is_plain), T(the_feeder_can_run_their_code),
          T(no_event_in_between_can_tell), T(code_is_copied_only_for_speed), T(what_would_take_long_to_compile_stays))
