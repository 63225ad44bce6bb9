#include "tests/support/rules.h"

static const char *net_with(const char *twin, const char *from, const char *rest) {
    return text("token { k: int }; register r = 0; queue p initial [{k = 1}, {k = 2}]; %s; %s\n"
                "activity a { from %s; to p, twin; delay k; finish { observe x = k } }",
                twin, rest, from);
}

static void assert_stays(const char *twin, const char *from, const char *rest) {
    assert_declines("drop-implicit-positions", nullptr, net_with(twin, from, rest), "every position");
}

TEST(a_position_that_always_has_enough_goes) {
    assert_lacks(
        assert_fires("drop-implicit-positions", nullptr, parse(net_with("queue twin initial 2", "p, twin", ""))),
        "twin");
    assert_lacks(assert_fires("drop-implicit-positions", nullptr,
                              parse(net_with("queue twin initial 5", "p where k > 1, twin", ""))),
                 "twin");
    assert_lacks(
        assert_fires("drop-implicit-positions", nullptr,
                     parse("queue key initial 1; transition t { from key; to key; after 1; do { observe x = 1 } }")),
        "key");
    assert_lacks(
        assert_fires(
            "drop-implicit-positions", nullptr,
            parse(
                "queue key initial 3; activity t { from key; to key; servers 2; delay 1; finish { observe x = 1 } }")),
        "key");
}

TEST(of_two_duplicates_one_stays) {
    assert_contains(
        assert_fires(
            "drop-implicit-positions", nullptr,
            parse("queue p initial 2; queue q initial 2; transition t { from p, q; after 1; do { observe x = 1 } }")),
        "from p;");
}

TEST(each_condition_stops_it) {
    assert_stays("queue twin initial 1", "p, twin", "watch w = count(p)");
    assert_stays("queue twin initial 2", "p, twin", "watch w = count(twin)");
    assert_stays("queue twin capacity 2 initial 2", "p, twin", "");
    assert_stays("queue twin initial 2", "twin, p", "watch w = count(p)");
    assert_stays("queue twin initial 2", "p, twin where k > 0", "");
    assert_stays("queue twin initial 2", "p, twin; match k", "");
    assert_declines(
        "drop-implicit-positions", nullptr,
        "queue key initial 1; transition t { from key; to key; after 1 }; activity a { from 0 key; when false }",
        "every position");
    assert_stays("queue twin initial 2", "p, twin", "transition t { from p, (count(p)) twin; after 1 }");
    assert_stays("queue twin initial 2", "p, twin", "for i in 1..11000 { queue large[i] }");
    assert_declines(
        "drop-implicit-positions", nullptr,
        "queue p; input in; transition fill { to p, in; after 1 }; transition t { from p, in }; watch w = count(p)",
        "every position");
}

RUN_TESTS(T(a_position_that_always_has_enough_goes), T(of_two_duplicates_one_stays), T(each_condition_stops_it))
