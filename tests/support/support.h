/* What the tests share. Everything that these functions return lasts until the test program ends. */
#pragma once

#include "model/net.h"
#include "support/cleanup.h"

#include <jansson.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#undef fail /* the library has one of its own */

#define TEST(name) static void name([[maybe_unused]] void **state)
#define RUN_TESTS(...) \
    int main(void) { \
        const struct CMUnitTest tests[] = {__VA_ARGS__}; \
        cmocka_set_test_filter(getenv("LANFOLD_CASE")); \
        return cmocka_run_group_tests(tests, nullptr, nullptr); \
    }
#define T cmocka_unit_test
#define FAIL(...) (fprintf(stderr, __VA_ARGS__), fputc('\n', stderr), _fail(__FILE__, __LINE__), abort())

Arena *test_arena(void);
const char *text(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Whether LANFOLD_BRIEF is set, as it is for the second run of the tests in CI, under the sanitizers. */
bool is_brief(void);
/* For a test whose time goes into other programs, or into long runs of code that shorter tests reach too. */
void skip_if_brief(void);
/* `base`, fewer in a brief run, or the value of LANFOLD_SAMPLES for a longer run of a property test. */
unsigned sample_count(unsigned base);
/* 0, or the value of LANFOLD_FIRST, to share out a long run or to go back to a seed that failed. */
uint64_t first_sample(void);
/* A folder of this program's own, and a file in it. */
const char *scratch_path(const char *name);
const char *scratch_file(const char *name, const char *content);
const char *file_text(const char *path);

void assert_no_error(const LanError *error);
void assert_contains(const char *haystack, const char *needle);
void assert_lacks(const char *haystack, const char *needle);
void assert_near(double found, double expected, double tolerance);

/* A text without `net` or `import` or `<` at its start is taken as the body of a net. */
Net *try_parse(const char *source, const LanReadOptions *options, LanError **error);
Net *parse(const char *source);
/* `settings` is like "a=1 b=2". */
Net *parse_with(const char *source, const char *settings);
Net *read_net(const char *path, const char *settings);
/* `channels` is like "a,b". */
Net *keeping(Net *net, const char *channels);
const char *written(const Net *net);
const LanOptimized *optimized(const Net *net);
double complexity_of(const Net *net);
/* The message and the hint together contain `fragment`. */
void assert_refused(const char *source, unsigned line, const char *fragment);

/* Like "a: 0=1 2=3; out: 5(1,0)": the channels by name, each with its times and values or tokens. */
const char *reaction_from_csv(const char *csv);
/* A run that fails gives "error: " and the message. */
const char *reaction_with(const Net *net, LanRunOptions options);
const char *reaction(const Net *net, LanEngine engine, double until);
/* On the interpreter and by scanning, and again after writing the net and reading it back. */
void assert_reaction(const char *source, double until, const char *expected);
void assert_run_fails(const char *source, unsigned line, const char *fragment);

/* Whether the native engine compiles without optimizing from now on, which is over ten times as quick. */
void compile_quickly(bool quickly);

const LanResults *results_with(const Net *net, LanRunOptions options);
const LanChannelResult *channel_result(const LanResults *results, const char *name);
/* The true mean lies within two half-widths, which are under `share` of it. */
void assert_mean(const LanResults *results, const char *channel, double expected, double share);
const LanVerdict *verdict_with(const Net *first, const Net *second, LanVerifyOptions options);

typedef struct {
    int code;
    const char *out, *err;
} Execution;

/* Runs a shell command in the scratch folder, with `lanfold` on the PATH and $ROOT set to the source tree. */
Execution shell(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* The same, for a command that must succeed and print JSON. */
json_t *shell_json(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* By a path such as "channels/done/count". */
json_t *json_at(json_t *value, const char *path);
