#include "tests/support/rules.h"

#define CLOCK "register r = 0; transition tick { after 1; do { r = (r + 1) % 4 } }\n"

TEST(equal_gates_become_one) {
    const char *result =
        assert_fires("merge-gates", nullptr,
                     parse(CLOCK "gate a = r > 1; gate b = r > 1; gate c = not b; watch w = b; watch v = c\n"
                                 "transition t { when b; after 0.5; do { observe x = r > 1 } }"));
    assert_lacks(result, "gate b");
    assert_contains(result, "gate c = not a");
    assert_contains(result, "when a; after 0.5; do { observe x = r > 1 }");
    assert_contains(result, "watch w = a");
}

TEST(a_gate_stands_for_its_condition) {
    assert_contains(assert_fires("merge-gates", nullptr,
                                 parse(CLOCK "gate a = r > 1; activity t { when r > 1; servers 1; delay 2; pause when "
                                             "r > 1; until r > 1; finish { observe x = 1 } }")),
                    "when a; servers 1; delay 2; pause when a; until a");
}

TEST(other_gates_stay) {
    assert_declines("merge-gates", nullptr,
                    CLOCK "gate a = r > 1; gate b = r >= 1; transition t { when r > 2; after 1 }", "no gate");
    assert_declines("merge-gates", nullptr, CLOCK "gate a = r > 1; gate b = a; transition t { when a; after 1 }",
                    "no gate");
    assert_declines("merge-gates", nullptr, CLOCK "gate a = r > 1; queue q; transition t { from q where r > 1 }",
                    "no gate");
    assert_declines("merge-gates", nullptr, "gate a = false; transition t { when false }", "no gate");
}

RUN_TESTS(T(equal_gates_become_one), T(a_gate_stands_for_its_condition), T(other_gates_stay))
