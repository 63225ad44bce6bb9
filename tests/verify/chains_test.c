/* Comparing Markov chains, and the mark of the nets that need it. */
#include "tests/support/laws.h"

static LanVerdictKind compared(const char *first, const char *second) {
    return chain_verdict(parse(first), parse(second));
}

static const char *source_of(const char *code) {
    return text("channel x: int; channel y: int; transition t { rate 1; do { %s } }", code);
}

TEST(rates_may_differ_by_rounding_and_no_more) {
    const char *source = "queue a initial 1; queue b; watch w = count(b); transition t { from a; to b; rate %s }";
    assert_int_equal(compared(text(source, "0.3"), text(source, "0.1 + 0.2")), LAN_EQUIVALENT);
    assert_int_equal(compared(text(source, "0.3"), text(source, "0.30000001")), LAN_DIFFERENT);
    assert_int_equal(compared(text(source, "1e-15"), text(source, "2e-15")), LAN_DIFFERENT);
}

TEST(the_entries_of_a_cascade_belong_with_its_jump) {
    const char *one = source_of("observe x = 1");
    assert_int_equal(compared(one, source_of("if bernoulli(0.5) { observe x = 1; observe x = 1 }")), LAN_DIFFERENT);
    assert_int_equal(compared(one, source_of("observe x = 2")), LAN_DIFFERENT);
    assert_int_equal(compared(one, source_of("observe y = 1")), LAN_DIFFERENT);
    assert_int_equal(compared(source_of("if bernoulli(0.5) { observe x = 1; observe y = 1 }"),
                              source_of("if bernoulli(0.5) { observe x = 1 } else { observe y = 1 }")),
                     LAN_DIFFERENT);

    const char *source =
        "register r = 0; watch w = r; transition t { rate 1; do { r = discrete(1, 1); observe x = %s } }";
    assert_int_equal(compared(text(source, "r"), text(source, "1 - r")), LAN_DIFFERENT);
}

TEST(their_order_counts_within_a_channel_only) {
    assert_int_equal(compared(source_of("observe x = 1; observe x = 2"), source_of("observe x = 2; observe x = 1")),
                     LAN_DIFFERENT);
    assert_int_equal(compared(source_of("observe x = 1; observe y = 3; observe x = 2"),
                              source_of("observe y = 3; observe x = 1; observe x = 2")),
                     LAN_EQUIVALENT);
}

TEST(the_start_and_a_stop_count) {
    const char *source = "register r = %d; watch w = r; transition t { rate 1; when r < 2; do { r += 1 } }; %s";
    assert_int_equal(compared(text(source, 0, ""), text(source, 1, "")), LAN_DIFFERENT);
    assert_int_equal(compared(text(source, 0, ""), text(source, 0, "stop when r == 2")), LAN_DIFFERENT);
}

TEST(a_loop_in_no_time_is_followed_unless_it_makes_entries) {
    const char *source = "queue a; transition t { to a; rate 1 }; channel y: int\n"
                         "transition again { from a; to a; weight 9; do { %s } }\n"
                         "transition out { from a; weight 1; do { observe x = 1 } }";
    assert_int_equal(compared(text(source, ""), source_of("observe x = 1")), LAN_EQUIVALENT);
    assert_int_equal(compared(text(source, "observe y = 1"), text(source, "observe y = 1")), LAN_INCONCLUSIVE);
}

TEST(some_nets_have_no_chain_to_compare) {
    const char *const sources[] = {
        "queue a; transition t { to a; rate 1 }; watch w = count(a)", "transition t { after 1; do { observe x = 1 } }",
        "transition t { rate 1; do { observe x = now } }", "transition t { rate 1; do { observe x = uniform(0, 1) } }",
        "input in; transition t { from in; do { observe x = 1 } }"};
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        assert_int_equal(compared(sources[i], sources[i]), LAN_INCONCLUSIVE);

    const char *counted = "output out; queue sink; transition t { to out, sink; rate 1 }";
    assert_int_equal(compared(counted, counted), LAN_EQUIVALENT);
}

TEST(other_chains_may_have_the_same_law) {
    const char *source = "activity t { servers 1; delay exponential(%d) + exponential(%d); finish { observe x = 1 } }";
    const Net *first = parse(text(source, 1, 2)), *second = parse(text(source, 2, 1));
    LanVerifyOptions options = {.preserve = LAN_DISTRIBUTION};
    assert_true(verdict_with(first, first, options)->proved);
    assert_true(verdict_with(first, second, options)->proved);

    options.same_chain = true;
    assert_int_equal(verdict_with(first, second, options)->verdict, LAN_DIFFERENT);
}

static const char sources[] = "net sources { for i in 1..2 { transition t[i] { rate i; do { observe x = 1 } } } }";

TEST(a_result_is_marked_and_checked_at_its_level) {
    scratch_file("sources.lan", sources);
    Execution done = shell("lanfold optimize sources.lan --preserve distribution --script steps.txt -o one.lan");
    assert_contains(done.out, "equivalent in distribution, proved");
    assert_contains(file_text(scratch_path("one.lan")), "\n  resampled\n");
    assert_contains(shell("lanfold apply sources.lan steps.txt --verify -o two.lan").out, "in distribution, proved");
    assert_string_equal(file_text(scratch_path("two.lan")), file_text(scratch_path("one.lan")));

    done = shell("lanfold verify sources.lan one.lan");
    assert_int_equal(done.code, 1);
    assert_contains(done.out, "the second net is `resampled`");
    assert_contains(shell("lanfold run one.lan --until 1 --step 0.1").err, "takes time as continuous");
    assert_contains(shell("lanfold optimize sources.lan --preserve distribution --step 0.1").err,
                    "does not go with --step");
}

TEST(the_mark_lasts) {
    const Net *marked = parse("resampled; input in; output out; queue idle; transition t { from in; to out; rate 1 }");
    g_autoptr(LanError) error = nullptr;
    g_autoptr(LanChange) again = lan_optimize_checked(marked, nullptr, nullptr, &error);
    assert_no_error(error);
    assert_true(lan_net_is_resampled(parse(written(again->net))));
    assert_int_equal(again->verdict->level, LAN_EXACT);

    g_autoptr(LanNet) joined = lan_operate("overlay", parse("queue q"), marked, &(LanOperands){}, &error);
    assert_no_error(error);
    assert_true(lan_net_is_resampled(joined));
    assert_true(lan_net_is_resampled(parse("net inner { resampled; queue q }\nnet outer { part p = inner }")));
    assert_false(lan_net_is_resampled(parse("queue resampled")));
}

TEST(a_net_that_only_exact_rules_changed_is_not_marked) {
    g_autoptr(LanError) error = nullptr;
    const Net *net = parse("queue idle initial 2; transition t { after 1; do { observe x = 1 } }");
    g_autoptr(LanOptimized) result = lan_optimize(net, &(LanOptimizeOptions){LAN_DISTRIBUTION}, &error);
    assert_no_error(error);
    assert_true(result->step_count > 0);
    assert_false(lan_net_is_resampled(result->net));
}

TEST(a_rule_lists_its_levels) {
    json_t *rules = json_at(shell_json("lanfold rules --json"), "rules");
    for (size_t i = 0; i < json_array_size(rules); i++) {
        size_t levels = json_array_size(json_object_get(json_array_get(rules, i), "levels"));
        assert_true(lan_rule(i)->level == LAN_EXACT ? levels >= 2 : levels == 1U + (lan_rule(i)->level == LAN_TRACES));
    }
    assert_contains(shell("lanfold rules").out, "fold-constants (exact, distribution, traces, divergence)");
}

RUN_TESTS(T(rates_may_differ_by_rounding_and_no_more), T(the_entries_of_a_cascade_belong_with_its_jump),
          T(their_order_counts_within_a_channel_only), T(the_start_and_a_stop_count),
          T(a_loop_in_no_time_is_followed_unless_it_makes_entries), T(some_nets_have_no_chain_to_compare),
          T(other_chains_may_have_the_same_law), T(a_result_is_marked_and_checked_at_its_level), T(the_mark_lasts),
          T(a_net_that_only_exact_rules_changed_is_not_marked), T(a_rule_lists_its_levels))
