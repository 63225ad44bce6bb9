/* Nets whose reactions an independent implementation of the language gave. */
#include "tests/support/support.h"

enum { CASES = 40 };

static void check_cases(LanEngine engine, const Net *change(const Net *net)) {
    for (unsigned i = 0; i < CASES; i++) {
        const char *stem = text(SOURCE_DIR "/tests/cases/%02u", i), *input = text("%s.input.csv", stem);
        LanRunOptions options = {
            .engine = {.engine = engine, .input = g_file_test(input, G_FILE_TEST_EXISTS) ? input : NULL}, .until = 60};
        const Net *net = read_net(text("%s.lan", stem), "");
        assert_string_equal(reaction_with(change ? change(net) : net, options),
                            reaction_from_csv(file_text(text("%s.expected.csv", stem))));
    }
}

static const Net *read_back(const Net *net) { return parse(written(net)); }

static const Net *optimize_and_read_back(const Net *net) { return read_back(optimized(net)->net); }

TEST(each_back_end_gives_the_expected_reactions) {
    for (LanEngine engine = LAN_ENGINE_NATIVE; engine < LAN_ENGINES; engine++) check_cases(engine, NULL);
}

TEST(so_do_the_nets_when_written_and_read_back) {
    for (LanEngine engine = LAN_ENGINE_INTERPRET; engine < LAN_ENGINES; engine++) check_cases(engine, read_back);
}

TEST(so_do_the_optimized_nets) {
    for (LanEngine engine = LAN_ENGINE_INTERPRET; engine < LAN_ENGINES; engine++)
        check_cases(engine, optimize_and_read_back);
}

RUN_TESTS(T(each_back_end_gives_the_expected_reactions), T(so_do_the_nets_when_written_and_read_back),
          T(so_do_the_optimized_nets))
