#include "tests/support/support.h"

static const LanOptimized *explained(const Net *net) {
    LanError *error = NULL;
    LanOptimized *result = lan_optimize(net, &(LanOptimizeOptions){.explain = true}, &error);
    assert_no_error(error);
    return arena_own(test_arena(), result, (GDestroyNotify)lan_optimized_free);
}

TEST(the_steps_add_up_to_the_change_in_complexity) {
    const Net *net = keeping(read_net("tests/bench/centre.lan", "sites=2"), "response");
    const LanOptimized *result = explained(net);
    double complexity = complexity_of(net);
    for (size_t i = 0; i < result->step_count; i++) complexity += result->steps[i].change;
    assert_true(complexity == complexity_of(result->net));
}

TEST(the_obstacle_is_that_of_the_largest_fold) {
    const char *line = "for i in 1..5 { queue q[i] }; activity src { to q[1]; servers 1; delay 1 }\n"
                       "for i in 1..4 { activity s[i] { from q[i]; to q[i + 1]; servers 1; delay exponential(1) } }\n"
                       "transition end { from q[5]; do { observe x = 1 } }; %s";
    assert_null(explained(parse(text(line, "")))->obstacle);
    assert_string_equal(explained(parse(text(line, "watch length = count(q[3])")))->obstacle,
                        "fold-line could fold 9 elements at `src` into one, but `length` watches `q[3]`; leave it out "
                        "with the option `keep`");
}

/* A watch stops the fold at the first link; the line behind it is as long as its shape allows. */
static void assert_in_sight(const char *rest, unsigned elements) {
    const LanOptimized *result = explained(parse(text(
        "queue a; queue b; queue c; watch w = count(a); output out\n"
        "activity src { to a; servers 1; delay 1 }; activity s { from a; to b; servers 1; delay exponential(1) }\n%s",
        rest)));
    assert_contains(result->obstacle, text("fold-line could fold %u elements", elements));
}

TEST(a_line_in_sight_ends_where_its_shape_does) {
    assert_in_sight("watch v = count(b)", 3);
    assert_in_sight("activity t { from b; to out; delay 1 }", 5);
    assert_in_sight("activity t { from b; to out }", 5);
    assert_in_sight("activity t { from b; to out; delay exponential(1) }", 3);
    assert_in_sight("transition t { from b; to out; after 1 }", 3);
    assert_in_sight("activity t { from b, c; to out; delay 1 }; transition u { to c; after 1 }", 3);
    assert_in_sight("activity t { from b; to out; delay 1 }; transition u { to b; after 1 }", 3);
    assert_in_sight(
        "activity t { from b; to c, out; delay 1 }; activity u { from c; delay 1; finish { observe x = 1 } }", 5);
    assert_contains(
        explained(
            parse("queue a initial 1; queue b; watch w = count(b); activity s { from a; to b; servers 1; delay 1 }\n"
                  "activity t { from b; to a; servers 1; delay 1 }"))
            ->obstacle,
        "fold-chain could fold 3 elements");
}

RUN_TESTS(T(the_steps_add_up_to_the_change_in_complexity), T(the_obstacle_is_that_of_the_largest_fold),
          T(a_line_in_sight_ends_where_its_shape_does))
