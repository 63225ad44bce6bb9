/* Nets whose reactions an independent implementation of the language gave. */
#include "tests/support/reference.h"
#include "tests/support/support.h"

enum { CASES = 40, UNTIL = 60 };

typedef struct {
    const Net *net;
    const char *input; /* a path, or null */
    const char *expected;
} Case;

static Case read_case(unsigned number) {
    const char *stem = text(SOURCE_DIR "/tests/cases/%02u", number), *input = text("%s.input.csv", stem);
    return (Case){read_net(text("%s.lan", stem), ""), g_file_test(input, G_FILE_TEST_EXISTS) ? input : nullptr,
                  reaction_from_csv(file_text(text("%s.expected.csv", stem)))};
}

static void check_cases(LanEngine engine, const Net *change(const Net *net)) {
    for (unsigned i = 0; i < CASES; i++) {
        Case known = read_case(i);
        LanRunOptions options = {.engine = {.engine = engine, .input = known.input}, .until = UNTIL};
        compile_quickly(i % 5 != 0);
        assert_string_equal(reaction_with(change ? change(known.net) : known.net, options), known.expected);
    }
}

TEST(the_reference_gives_the_expected_reactions) {
    for (unsigned i = 0; i < CASES; i++) {
        Case known = read_case(i);
        ReferenceOptions options = {.until = UNTIL, .input = known.input ? file_text(known.input) : nullptr};
        assert_string_equal(reaction_from_csv(reference_run(test_arena(), known.net, options).events), known.expected);
    }
}

static const Net *read_back(const Net *net) { return parse(written(net)); }

static const Net *optimize_and_read_back(const Net *net) { return read_back(optimized(net)->net); }

TEST(so_does_each_back_end) {
    for (LanEngine engine = LAN_ENGINE_NATIVE; engine < LAN_ENGINES; engine++) check_cases(engine, nullptr);
}

TEST(so_do_the_nets_when_written_and_read_back) {
    for (LanEngine engine = LAN_ENGINE_INTERPRET; engine < LAN_ENGINES; engine++) check_cases(engine, read_back);
}

TEST(so_do_the_optimized_nets) {
    for (LanEngine engine = LAN_ENGINE_INTERPRET; engine < LAN_ENGINES; engine++)
        check_cases(engine, optimize_and_read_back);
}

RUN_TESTS(T(the_reference_gives_the_expected_reactions), T(so_does_each_back_end),
          T(so_do_the_nets_when_written_and_read_back), T(so_do_the_optimized_nets))
