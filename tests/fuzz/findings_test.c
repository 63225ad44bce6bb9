/* What the fuzz targets have found, each cut down to its cause. Some fail only under the sanitizers. */
#include "tests/support/support.h"

TEST(reals_of_any_size_are_printed) {
    assert_string_equal(real_numeral(INFINITY).text, "inf");
    assert_string_equal(real_numeral(-INFINITY).text, "-inf");
}

TEST(an_error_in_a_clause_ends_its_checks) {
    assert_refused("queue q[1]\ntransition t { from 0.5 q[1] }", 2, "expected an int");
    assert_refused("queue q[1]\ntransition t { from q[1] where 3 }", 2, "expected a bool");
    assert_refused("\nactivity a { servers -2 }", 2, "cannot be negative");
    assert_refused("\nqueue q capacity -1", 2, "cannot be negative");
}

TEST(a_time_worked_out_ahead_saturates_as_the_clock_does) {
    assert_reaction("transition t { after 1; do { observe x = now + time(9e9) + time(9e9) == never } }", 1, "x: 1=1");
    const Net *net = parse("queue a; queue b; queue c; queue first\n"
                           "transition source { to first; after 1; do { observe y = 1 } }\n"
                           "activity send { from first; to a; delay 0.5 }\n"
                           "activity serve { from a; to b; servers 1; delay uniform(1e9, 2e9) }\n"
                           "activity travel { from b; to c; delay 5 }\n"
                           "transition leave { from c; do { observe x = 1 } }");
    const Net *folded = optimized(net)->net;
    assert_string_equal(reaction(folded, LAN_ENGINE_INTERPRET, 100), reaction(net, LAN_ENGINE_INTERPRET, 100));
    LanVerifyOptions options = {.engine.engine = LAN_ENGINE_INTERPRET, .effort = 1e-3};
    assert_int_not_equal(verdict_with(net, folded, options)->verdict, LAN_DIFFERENT);
}

static char *exported(const char *delay, LanError **error) {
    return lan_net_text(parse(text("transition t { after %s }", delay)), LAN_FORMAT_PNPRO, error);
}

TEST(only_densities_that_can_be_read_are_written) {
    static const char *const delays[] = {"erlang(2, 0)", "if bernoulli(2) then 1 else 2", "min(exponential(0), 1)"};
    LanError *error = nullptr;
    for (size_t i = 0; i < G_N_ELEMENTS(delays); i++) {
        assert_null(exported(delays[i], &error));
        assert_contains(error->message, "no density");
        g_clear_pointer(&error, lan_error_free);
    }
    g_autofree char *instant = exported("exponential(0)", &error);
    assert_no_error(error);
    assert_contains(written(parse(instant)), "after 0");
}

TEST(an_inline_element_may_have_the_name_of_a_parameter) {
    assert_reaction("net inner { queue size initial 1; transition t { from size; do { observe taken = 1 } } }\n"
                    "net outer(size = 2) { inline part p = inner; watch w = size }",
                    1, "taken: 0=1; w: 0=2");
}

TEST(an_imported_constant_needs_a_name_that_can_be_written) {
    assert_refused("<pnml><net id='n'><token id='Default'/>\n<definition id='' expression='3'/></net></pnml>", 2,
                   "no name");
    assert_refused("<pnml><net id='n'><token id='Default'/>\n<definition id='a&#10;b' expression='3'/></net></pnml>", 2,
                   "no name");
}

RUN_TESTS(T(an_imported_constant_needs_a_name_that_can_be_written),
          T(an_inline_element_may_have_the_name_of_a_parameter), T(only_densities_that_can_be_read_are_written),
          T(a_time_worked_out_ahead_saturates_as_the_clock_does), T(reals_of_any_size_are_printed),
          T(an_error_in_a_clause_ends_its_checks))
