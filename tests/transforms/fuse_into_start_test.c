/* The conditions that it shares with pool-to-servers are tested there. */
#include "tests/support/rules.h"

static const char *net_with(const char *transition, const char *between, const char *activity) {
    return text("token { k: int }; register r = 0; queue in; queue link; queue side\n"
                "activity src { to 2 in; servers 1; delay 2; finish { k = uniform_int(0, 9) } }\n"
                "transition t { to link; %s }\n%s\n"
                "activity work { from link; delay k; %s; finish { observe x = k + r } }",
                transition, between, activity);
}

static void assert_passes(const char *transition, const char *between) {
    assert_lacks(assert_fires("fuse-into-start", "t", parse(net_with(transition, between, ""))), "link");
}

static void assert_meets(const char *transition, const char *between) {
    assert_declines("fuse-into-start", "t", net_with(transition, between, ""), "its turn between");
}

TEST(the_transition_becomes_the_start) {
    assert_contains(
        assert_fires("fuse-into-start", "t", parse(net_with("from 2 in; when k < 20 + r; do { k += 1 }", "", ""))),
        "from 2 in; when k < 20 + r; start { k += 1 }");
}

TEST(the_activity_must_start_every_token) {
    assert_declines("fuse-into-start", "t", net_with("from in", "", "servers 9"), "start at once");
    assert_declines("fuse-into-start", "t", net_with("from in", "", "initial 1"), "starts with tokens");
    assert_declines("fuse-into-start", "t", net_with("when r > 0", "", ""), "needs servers");
    assert_declines("fuse-into-start", "t", net_with("from in; to side", "", ""), "alone feed");
}

TEST(it_passes_events_of_other_cascades_and_those_that_keep_to_themselves) {
    assert_passes("from in", "transition tick { to side; after 1 }; transition u { from side; do { r += 1 } }");
    assert_passes("from in", "transition tick { to in, side; after 3 }; transition u { from side }");
}

#define RIVAL "transition u { from side; do { r += 2 } }\n"

TEST(whatever_can_enable_it_may_enable_a_rival) {
    assert_meets("from in; when r < 9", RIVAL "transition tick { to side; after 1; do { r = 0 } }");
    assert_meets("from in; when count(gap) == 0; do { r = 1 }",
                 RIVAL "queue gap initial 1; transition tick { from gap; to side; after 1 }");
    assert_meets("from in; when count(tick) == 0; do { r = 1 }", RIVAL "activity tick { to side; servers 1; delay 1 }");
    assert_meets("from in; when k > 2; do { r = 1 }", RIVAL "transition tick { from in; to side; after 1 }");
    assert_meets("from in; when now > 2; do { r = 1 }", RIVAL);
    assert_meets("from ready; do { r = 1 }", RIVAL "queue ready initial 1");
    assert_meets("from port; do { r = 1 }", "input port; transition u { when count(port) > r; do { r += 2 } }");
    assert_meets(
        "from ready; do { r = 1 }", RIVAL
        "place ready; queue far; transition on { from far; to ready }; transition tick { to far, side; after 1 }");
}

RUN_TESTS(T(the_transition_becomes_the_start), T(the_activity_must_start_every_token),
          T(it_passes_events_of_other_cascades_and_those_that_keep_to_themselves),
          T(whatever_can_enable_it_may_enable_a_rival))
