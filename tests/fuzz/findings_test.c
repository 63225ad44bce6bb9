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

RUN_TESTS(T(reals_of_any_size_are_printed), T(an_error_in_a_clause_ends_its_checks))
