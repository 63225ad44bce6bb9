/* The level `divergence`: what `verify` tells apart there, and the further conditions of the rules. */
#include "tests/support/support.h"

/* A request can be lost and sent again any number of times. */
static const char protocol[] = "net protocol { queue ready initial 1; queue sent; queue lost\n"
                               "transition send { from ready; to sent; rate 1; do { observe request = 1 } }\n"
                               "transition lose { from sent; to lost; rate 1 }\n"
                               "transition resend { from lost; to sent; rate 1 }\n"
                               "transition answer { from sent; to ready; rate 1; do { observe reply = 1 } } }";

static const LanVerdict *at_level(const Net *first, const Net *second, LanLevel level) {
    return verdict_with(first, second, (LanVerifyOptions){.preserve = level});
}

TEST(retrying_for_ever_is_kept_on_request) {
    scratch_file("protocol.lan", protocol);
    Execution plain = shell("lanfold optimize protocol.lan --preserve traces -o plain.lan");
    assert_contains(plain.out, "divergence is not kept: only the first net can fire silently without end after "
                               "showing request=1; --preserve divergence keeps it");
    assert_contains(shell("lanfold optimize protocol.lan --preserve traces --no-verify").err, "is not kept");
    assert_int_equal(shell("lanfold verify protocol.lan plain.lan --preserve divergence").code, 1);

    Execution kept = shell("lanfold optimize protocol.lan --preserve divergence --script steps.txt -o kept.lan");
    assert_contains(kept.out, "equivalent, proved");
    assert_lacks(kept.out, "not kept");
    assert_int_equal(shell("lanfold verify protocol.lan kept.lan --preserve divergence").code, 0);
    assert_true(read_net(scratch_path("kept.lan"), "")->elements.count < parse(protocol)->elements.count);

    assert_int_equal(shell("lanfold apply protocol.lan steps.txt --verify -o again.lan").code, 0);
    assert_string_equal(file_text(scratch_path("again.lan")), file_text(scratch_path("kept.lan")));
    scratch_file("steps.txt", "preserve exact\n");
    assert_contains(shell("lanfold apply protocol.lan steps.txt").err, "can only say `preserve divergence`");
}

TEST(it_counts_after_which_sequence_a_reaction_can_end) {
    const char *source = "place a initial 1; place b; place c; channel x: int\n"
                         "transition one { from a; to b; do { observe x = 1 } }\n"
                         "transition two { from b; to c; do { observe x = 2 } }; %s";
    const char *const rows[][3] = {
        {"transition t { from b; to b }", "", "can fire silently without end after showing x=1"},
        {"transition t { from a; to a }", "transition t { from b; to b }", "without end before it shows anything"},
        {"transition t { from b }", "", "can deadlock after showing x=1"}};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        const Net *first = parse(text(source, rows[i][0])), *second = parse(text(source, rows[i][1]));
        assert_true(at_level(first, second, LAN_TRACES)->proved);
        assert_true(at_level(first, first, LAN_DIVERGENCE)->proved);
        assert_contains(at_level(first, second, LAN_DIVERGENCE)->witness.first, rows[i][2]);
        assert_contains(at_level(second, first, LAN_DIVERGENCE)->witness.second, rows[i][2]);
    }
}

static bool applies(const char *rule, const char *source, LanLevel level) {
    g_autoptr(LanError) error = nullptr;
    LanRewriter *rewriter = lan_rewriter_new(parse(source));
    if (level == LAN_DIVERGENCE) lan_rewriter_keep_divergence(rewriter);
    bool applied = lan_rewriter_apply(rewriter, rule, nullptr, &error);

    g_autoptr(LanNet) result = lan_rewriter_finish(rewriter);
    assert_true(at_level(parse(source), result, level)->proved);
    return applied;
}

TEST(some_rules_have_a_further_condition) {
    const char *seen = "place p initial 1; transition t { from p; to p; do { observe x = 1 } }";
    const char *ring = "place a initial 1; place b; transition u { from a; to b }; transition v { from b; to a }";

    const struct {
        const char *rule, *source;
        bool keeps_divergence;
    } rows[] = {{"drop-redundant-transitions", text("%s; transition u { from p; to p }", seen), false},
                {"drop-redundant-transitions",
                 "queue a initial 1; queue b; transition u { from a; to b }\n"
                 "transition v { from b; to a }; transition w { from a; to a }",
                 true},
                {"drop-irrelevant-parts", text("%s; transition t { do { observe x = 1 } }", ring), false},
                {"drop-irrelevant-parts", text("%s; %s; transition always {}", ring, seen), true},
                {"settle-deadlock", text("%s; transition w { from a }", ring), false},
                {"settle-deadlock", text("%s; %s", ring, seen), false},
                {"settle-deadlock", ring, true},
                {"rule-out-deadlock", text("%s; %s", ring, seen), false},
                {"rule-out-deadlock", ring, true}};

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (!applies(rows[i].rule, rows[i].source, LAN_TRACES) ||
            applies(rows[i].rule, rows[i].source, LAN_DIVERGENCE) != rows[i].keeps_divergence)
            FAIL("%s on %s", rows[i].rule, rows[i].source);
}

RUN_TESTS(T(retrying_for_ever_is_kept_on_request), T(it_counts_after_which_sequence_a_reaction_can_end),
          T(some_rules_have_a_further_condition))
