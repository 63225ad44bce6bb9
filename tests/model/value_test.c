#include "engine/runtime/random.h"
#include "tests/support/support.h"

static void assert_as_printf(double real) {
    char expected[64];
    for (int digits = 15; digits <= 17; digits++)
        if (snprintf(expected, sizeof expected, "%.*g", digits, real) && strtod(expected, nullptr) == real) break;
    assert_string_equal(real_numeral(real).text, expected);
}

TEST(reals_get_the_fewest_digits_from_15_that_read_back) {
    uint64_t random = 1;
    for (unsigned i = 0; i < sample_count(100000); i++) {
        double scale = pow(10, (double)(spawn_bits(&random) % 22) - 6), unit = unit_of(spawn_bits(&random));
        assert_as_printf(unit * scale);
        assert_as_printf(-round(unit * 1000) / 1000 * scale - 0.5);
        assert_as_printf(nextafter(scale, i % 2 ? 0 : INFINITY));
        assert_as_printf(ldexp(round(unit * 0x1p30), -(int)(i % 40)) + 0.25);
    }
}

RUN_TESTS(T(reals_get_the_fewest_digits_from_15_that_read_back))
