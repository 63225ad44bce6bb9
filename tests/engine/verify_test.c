#include "tests/support/support.h"

static const LanVerdict *compare(const char *first, const char *second) {
    return verdict_with(parse(first), parse(second), (LanVerifyOptions){.seed = 1, .has_until = true, .until = 20000});
}

static void assert_witness(const char *first, const char *second, const char *expected) {
    const LanVerdict *verdict = compare(first, second);
    const LanWitness *witness = &verdict->witness;
    assert_int_equal(verdict->verdict, LAN_DIFFERENT);
    assert_string_equal(text("%s at %s: %s | %s", witness->channel ? witness->channel : "-",
                             witness->time ? witness->time : "-", witness->first, witness->second),
                        expected);
}

static const char *counter(const char *statements) {
    return text("register n = 0; transition t { after 1; do { n += 1; %s } }", statements);
}

TEST(the_first_entry_that_differs_is_named) {
    assert_witness(counter("observe x = n"), counter("observe x = min(n, 9999)"),
                   "x at 10000: 10000 at time 10000 | 9999 at time 10000");
    assert_witness(counter("observe x = n; observe y = n"), counter("observe x = n % 70; observe y = n % 50"),
                   "y at 50: 50 at time 50 | 0 at time 50");
    assert_witness(counter("observe x = 1"), counter("if n < 7 { observe x = 1 }"),
                   "x at 7: 1 at time 7 | no entry by then");
    assert_witness(counter("observe x = n * 0.1"), counter("observe x = n / 10"),
                   "x at 3: 0.30000000000000004 at time 3 | 0.3 at time 3");
    assert_witness("token { k: int }; output o; transition t { to o; after 1 }",
                   "token { k: int }; output o; transition t { to o; after 1; do { k = 2 } }",
                   "o at 1: {k = 0} at time 1 | {k = 2} at time 1");
}

TEST(what_is_not_part_of_the_reaction_does_not_count) {
    assert_int_equal(
        compare(counter("observe x = n; observe y = n"), counter("observe y = n * 1.0; observe x = time(n)"))->compared,
        40000);
    assert_int_equal(
        compare(counter("observe x = now"), text("resolution 0.5; %s", counter("observe x = now")))->verdict,
        LAN_EQUIVALENT);
}

TEST(the_nets_must_end_alike) {
    const char *plain = counter("if n < 3 { observe x = n }");
    assert_witness(text("%s; stop when n == 5", plain), text("%s; stop when n == 6", plain), "- at 5: stops | goes on");
    assert_witness(plain, counter("if n < 3 { observe x = n }; n += 0 % (5 - n)"),
                   "- at 5: goes on | fails on line 1 at time 5: division by zero");
    assert_true(compare(text("%s; stop when n == 5", plain), text("%s; stop when now >= 5 and n > 4", plain))->proved);
    LanError *error = NULL;
    assert_null(
        lan_verify(parse(counter("observe x = 1 / (5 - n)")), parse(counter("observe x = 1 / (5 - n)")), NULL, &error));
    assert_true(error->in_run);
    lan_error_free(error);
}

TEST(a_channel_that_only_one_has_is_a_difference) {
    assert_witness("watch a = 1", "watch a = 1; watch b = 1", "b at -: has no such channel | has it as watch");
}

TEST(comparing_nothing_is_inconclusive) {
    assert_int_equal(compare("queue q", "queue q")->verdict, LAN_INCONCLUSIVE);
    assert_int_equal(compare(counter("if n < 0 { observe x = 1 }"), counter("if n < 0 { observe x = 2 }"))->verdict,
                     LAN_INCONCLUSIVE);
}

TEST(open_nets_get_arrivals) {
    const char *start = "token { k: int }; input in; output out; activity a { from in; to out; delay";
    const LanVerdict *verdict = compare(text("%s 1 }", start), text("%s if k == 731 then 2 else 1 }", start));
    assert_int_equal(verdict->verdict, LAN_DIFFERENT);
    assert_contains(verdict->witness.input, ",731\n");
}

TEST(without_a_horizon_the_check_still_ends) {
    static const char *const nets[] = {"transition t { rate 1; do { observe x = 1 } }",
                                       "transition t { after 1e8; do { observe x = 1 } }",
                                       "step 0.1; register x = 0.0 flow 0; watch w = x"};
    for (size_t i = 0; i < G_N_ELEMENTS(nets); i++)
        assert_int_equal(verdict_with(parse(nets[i]), parse(nets[i]), (LanVerifyOptions){0})->verdict, LAN_EQUIVALENT);
}

RUN_TESTS(T(the_first_entry_that_differs_is_named), T(what_is_not_part_of_the_reaction_does_not_count),
          T(the_nets_must_end_alike), T(a_channel_that_only_one_has_is_a_difference),
          T(comparing_nothing_is_inconclusive), T(open_nets_get_arrivals), T(without_a_horizon_the_check_still_ends))
