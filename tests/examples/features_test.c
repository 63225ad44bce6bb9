/* Small models that are easy to get wrong with copies and fixed keys, written with `borrow`, `load` and `from ... by`.
 */
#include "tests/support/support.h"

#define MODELS "$ROOT/tests/examples/models/"

static void assert_model_gives(const char *name, const char *options, const char *expected) {
    assert_string_equal(shell("lanfold check " MODELS "%s.lan", name).out, "nothing found\n");
    assert_string_equal(reaction_from_csv(shell("lanfold run " MODELS "%s.lan %s --events -", name, options).out),
                        expected);
}

TEST(agents_keep_their_skills) { assert_model_gives("skill", "--until 4", "k: 2=1 3=1 4=1; sk: 1=1 2=3 3=1 4=3"); }

TEST(passengers_keep_their_own_times) {
    assert_model_gives("shuttle", "--until 20 --input " MODELS "shuttle.csv", "wait: 10=9 10=6 10=1");
}

TEST(a_key_grows_while_its_token_waits) {
    assert_model_gives("ageing", "--until 20 --input " MODELS "ageing.csv", "done: 11(5,4,2) 12(0,1,1)");
}

RUN_TESTS(T(agents_keep_their_skills), T(passengers_keep_their_own_times), T(a_key_grows_while_its_token_waits))
