#include "tests/support/rules.h"

static const char *ring(const char *queue, const char *servers) {
    return text("queue p initial 3; queue q %s; transition go { from p; to q; after 1 }\n"
                "activity back { from q; to p; %s; delay 5; finish { observe x = 1 } }",
                queue, servers);
}

TEST(limits_that_never_bind_go) {
    assert_fires(
        "drop-capacities", nullptr,
        parse("queue p initial 1; queue q capacity 1; transition t { from p; to q; after 1 }; watch w = count(q)"));
    assert_lacks(assert_fires("drop-capacities", nullptr, parse(ring("capacity 3", ""))), "capacity");
    assert_lacks(assert_fires("drop-capacities", nullptr, parse(ring("", "servers 3"))), "servers");
}

TEST(the_others_stay) {
    assert_declines("drop-capacities", nullptr, ring("capacity 2", "servers 2"), "may bind");
    assert_declines("drop-capacities", nullptr, "queue p initial 1; activity a { from p; to p; servers 1; delay 1 }",
                    "may bind");
    assert_declines("drop-capacities", nullptr,
                    "queue p initial 1; queue q capacity 9; transition t { from p; to (count(p) * 10) q }", "may bind");
    assert_declines("drop-capacities", nullptr, "for i in 1..11000 { queue q[i] capacity 9 }", "may bind");
}

RUN_TESTS(T(limits_that_never_bind_go), T(the_others_stay))
