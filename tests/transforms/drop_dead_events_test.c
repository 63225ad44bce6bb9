#include "tests/support/rules.h"

#define RING \
    "queue p initial 1; queue q; queue never; input in; transition go { from p; to q; after 1 }; transition back { " \
    "from q; to p; after 1 }; watch w = count(p)\n"

TEST(events_that_cannot_fire_go) {
    static const char *const cases[] = {"transition dead { from p; when false }",
                                        "transition dead { from p; weight 0 }",
                                        "transition dead { from p; rate 0 }",
                                        "activity dead { from p; servers 0 }",
                                        "transition dead { from never; to p }",
                                        "activity dead { from p, q; to p }",
                                        "for i in 1..11000 { queue large[i] }; transition dead { from never }"};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_lacks(assert_fires("drop-dead-events", nullptr, parse(text(RING "%s", cases[i]))), " dead {");
}

TEST(the_others_stay) {
    static const char *const cases[] = {"transition t { from p; weight 0.5 }",
                                        "transition t { from p; when count(q) > 0 }",
                                        "activity t { from never; to p; initial 1 }",
                                        "activity t { from never }; watch v = count(t)",
                                        "transition t { from in }",
                                        "place one; activity t { from p; to 2 one }"};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_declines("drop-dead-events", nullptr, text(RING "%s", cases[i]), "may fire");
}

TEST(a_timeout_that_never_comes_and_a_pick_that_nothing_passes_go) {
    const char *source = "token { k: int }; queue q initial 1; watch w = count(q); transition t { %s }";
    static const char *const dead[] = {"from q; after never", "from q; after inf", "from q where false",
                                       "from q where false by k"};
    for (size_t i = 0; i < G_N_ELEMENTS(dead); i++)
        assert_lacks(assert_fires("drop-dead-events", "t", parse(text(source, dead[i]))), "transition");

    assert_declines("drop-dead-events", "t", text(source, "from q by k; after 1e9"), "may fire");
    assert_declines("drop-dead-events", "t", "queue q initial 1; activity t { from q; delay never }", "may fire");
}

RUN_TESTS(T(events_that_cannot_fire_go), T(the_others_stay),
          T(a_timeout_that_never_comes_and_a_pick_that_nothing_passes_go))
