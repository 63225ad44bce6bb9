/* Stays in seats, and in the crowd past those, against the plain schedule that scanning uses. */
#include "tests/support/support.h"

static const char *const delays[] = {"exponential(9)", "uniform_int(0, 12)", "0.5 * uniform_int(0, 30)",
                                     "time(discrete(1, 0, 0, 9))"};
static const char *const servers[] = {"", "; servers 1", "; servers 3", "; servers 14", "; servers 100", "; initial 5"};
static const char *const extras[] = {"", "; pause when halted", "; until id % 7 != 0 or halted",
                                     "; to narrow; pause when halted"};
static const char *const clocks[] = {"", "resolution 1e-15", "resolution 1e-16"};

enum { VARIANTS = G_N_ELEMENTS(delays) * G_N_ELEMENTS(servers) * G_N_ELEMENTS(extras) * G_N_ELEMENTS(clocks) };

#define NEXT_OF(list, rest) list[next_digit(&(rest), G_N_ELEMENTS(list))]

static size_t next_digit(size_t *rest, size_t base) {
    size_t digit = *rest % base;
    *rest /= base;
    return digit;
}

/* Bursts make the number inside swell past the seats and ebb again. */
static void assert_agrees_with_scanning(size_t variant, LanEngine engine) {
    size_t rest = variant;
    const char *delay = NEXT_OF(delays, rest), *limit = NEXT_OF(servers, rest), *extra = NEXT_OF(extras, rest);
    const char *source =
        text("%s\ntoken { id: int }; register ids = 0; register halted = false; queue made; queue narrow capacity 2\n"
             "activity burst { to (if ids %% 400 < 100 then 40 else 2) made; servers 1; delay uniform_int(0, 3) }\n"
             "activity halt { servers 1; delay 0.5 * uniform_int(0, 9); finish { halted = not halted } }\n"
             "activity drain { from narrow; servers 1; delay 0.25 }\n"
             "activity stay { from made%s%s; delay %s\n"
             "  start { ids += 1; id = ids }; finish { observe left = id } }",
             NEXT_OF(clocks, rest), limit, extra, delay);

    const Net *net = parse(source);
    LanRunOptions options = {
        .engine = {.engine = LAN_ENGINE_SCAN, .step = variant % 5 ? 0 : 0.75}, .until = 800, .seed = variant};
    const char *expected = reaction_with(net, options);
    assert_contains(expected, "left: ");
    options.engine.engine = engine;
    if (!g_str_equal(reaction_with(net, options), expected)) FAIL("variant %zu:\n%s", variant, source);
}

TEST(interpreted_stays_end_by_time_and_then_by_start) {
    for (size_t variant = 0; variant < VARIANTS; variant += is_brief() ? 7 : 1)
        assert_agrees_with_scanning(variant, LAN_ENGINE_INTERPRET);
}

TEST(so_do_native_ones) {
    for (size_t variant = 26; variant < VARIANTS; variant += 71)
        assert_agrees_with_scanning(variant, LAN_ENGINE_NATIVE);
}

TEST(a_single_server_takes_a_seat_beside_its_siblings) {
    const Net *net =
        parse("for i in 1..3 { activity a[i] { servers i; delay uniform_int(1, 3); finish { observe x = i } } }");
    assert_string_equal(reaction(net, LAN_ENGINE_INTERPRET, 200), reaction(net, LAN_ENGINE_SCAN, 200));
}

RUN_TESTS(T(interpreted_stays_end_by_time_and_then_by_start), T(so_do_native_ones),
          T(a_single_server_takes_a_seat_beside_its_siblings))
