#include "tests/support/rules.h"

/* The stages are declared against the flow. */
static const char *net_with(const char *queue, const char *head, const char *rest) {
    return text("token { k: int }; register r = 0; %s; queue a; queue b; queue side; %s\n"
                "activity last { from b; delay 2; finish { observe x = k + r } }\n"
                "activity middle { from a; to b; servers 1; delay uniform_int(0, 2) }\n"
                "activity first { %s; to a; servers 1; delay 1 }\n"
                "transition feed { to 2 q; after uniform_int(0, 6); do { r += 1; k = r } }",
                queue, rest, head);
}

static void assert_head_stays(const char *queue, const char *head, const char *rest) {
    const char *result = assert_fires("fold-chain", nullptr, parse(net_with(queue, head, rest)));
    assert_lacks(result, "activity middle");
    assert_contains(result, "activity first");
}

TEST(a_chain_becomes_one_activity) {
    assert_lacks(assert_fires("fold-chain", nullptr, parse(net_with("queue q initial 3", "from q", ""))),
                 "activity first");
    assert_lacks(assert_fires("fold-chain", nullptr, parse(net_with("input q", "from q", ""))), "activity first");
}

TEST(the_branches_of_a_fork_go_with_it) {
    assert_lacks(assert_fires("fold-chain", nullptr,
                              parse("queue in initial 9; queue a; queue b; queue c; queue d; queue e\n"
                                    "activity fork { from in; to a, b; servers 1; delay 1 }; activity left { from a; "
                                    "to c; servers 1; delay 2 }\n"
                                    "activity on { from c; to e; delay 1 }; activity right { from b; to d; servers 1; "
                                    "delay exponential(2) }\n"
                                    "transition join { from e, d; do { observe x = 1 } }")),
                 "queue e");
}

TEST(a_ring_is_folded_from_its_marked_queue) {
    const char *ring = "queue p initial %d; queue q; activity b { from q; to p; delay 2; finish { observe x = 1 } }\n"
                       "activity a { from p; to q; servers 1; delay uniform_int(0, 2) }; watch w = 1";
    assert_contains(assert_fires("fold-chain", nullptr, parse(text(ring, 2))), "from p");
}

TEST(the_queue_must_be_the_heads_alone) {
    assert_head_stays("queue q capacity 3", "from q", "");
    assert_head_stays("queue q", "from q; finish { r += 1 }", "");
    assert_head_stays("queue q", "from q; to side", "transition drain { from side; do { r = 0 } }");
    assert_lacks(
        assert_fires("fold-chain", nullptr,
                     parse(net_with("queue q", "from q; to side",
                                    "activity drain { from side; delay 1 }; transition more { to a; after 3 }"))),
        "activity middle");
    assert_head_stays("queue q lifo", "from q", "");
    assert_head_stays("queue q initial 200000", "from q", "");
    assert_head_stays("queue q", "from 2 q", "");
    assert_head_stays("queue q; queue spare initial 50", "from q, spare", "");
    assert_head_stays("queue q", "from q; when r > 1", "");
    assert_head_stays("queue q", "from q", "watch w = count(q)");
    assert_head_stays("queue q", "from q", "transition rival { from q; after 1 }");
    assert_declines("fold-chain", nullptr,
                    "queue p initial 2; queue q; transition t { from p; to q }; activity a { from q; delay 1 }", "");
}

RUN_TESTS(T(the_branches_of_a_fork_go_with_it), T(a_chain_becomes_one_activity),
          T(a_ring_is_folded_from_its_marked_queue), T(the_queue_must_be_the_heads_alone))
