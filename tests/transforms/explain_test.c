#include "tests/support/support.h"

static const LanOptimized *explained(const Net *net) {
    LanError *error = nullptr;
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
    assert_null(optimized(parse(text(line, "watch length = count(q[3])")))->obstacle);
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
    assert_in_sight("activity t { from b; to out; delay exponential(1) }", 5);
    assert_in_sight("activity t { from b, c; to out; delay 1 }; transition u { to c; after 1 }", 7);
    assert_in_sight("activity t { from b; to out; delay 1 }; transition u { to b; after 1 }", 3);
    assert_contains(
        explained(parse("queue a; queue b; watch w = count(a); output out\n"
                        "for i in 1..2 { activity rival[i] { from b; to out; servers 1; delay i } }\n"
                        "activity src { to a; servers 1; delay 1 }; activity s { from a; to b; servers 1; delay 1 }"))
            ->obstacle,
        "could fold 3 elements");
    assert_contains(
        explained(
            parse("queue a initial 1; queue b; watch w = count(b); activity s { from a; to b; servers 1; delay 1 }\n"
                  "activity t { from b; to a; servers 1; delay 1 }"))
            ->obstacle,
        "could fold 3 elements");
}

TEST(each_large_fold_has_its_obstacle_named) {
    const char *obstacle =
        explained(
            parse(
                "for l in 1..2 { for i in 1..3 { queue q[l][i] }; activity src[l] { to q[l][1]; servers 1; delay 1 }\n"
                "for i in 1..2 { activity s[l][i] { from q[l][i]; to q[l][i + 1]; servers l; delay exponential(0.5) } "
                "}\n"
                "activity end[l] { from q[l][3]; delay 1; finish { observe x[l] = 1 } } }; watch w = count(q[1][2])"))
            ->obstacle;
    assert_contains(obstacle, "at `src[1]` into one, but `w` watches `q[1][2]`");
    assert_contains(obstacle,
                    "at `src[2]` into one, but `s[2][1]` has several servers, and folding that would raise S");
}

RUN_TESTS(T(each_large_fold_has_its_obstacle_named), T(the_steps_add_up_to_the_change_in_complexity),
          T(the_obstacle_is_that_of_the_largest_fold), T(a_line_in_sight_ends_where_its_shape_does))
