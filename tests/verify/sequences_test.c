/* Markovian nets whose chains do not lump to the same, or that have a chain only in part. */
#include "engine/runtime/random.h"
#include "tests/support/stochastic_generator.h"
#include "tests/support/support.h"
#include "verify/distribution/sequences.h"

/* Where the chains settle nothing, one short run leaves the verdict open. */
static const LanVerdict *in_law(const char *first, const char *second) {
    LanVerifyOptions options = {.preserve = LAN_DISTRIBUTION, .seeds = 1, .has_until = true, .until = 1};
    return verdict_with(parse(first), parse(second), options);
}

static void assert_refuted(const char *first, const char *second, const char *own, const char *other) {
    const LanVerdict *verdict = in_law(first, second);
    assert_int_equal(verdict->verdict, LAN_DIFFERENT);
    assert_contains(verdict->witness.first, own);
    assert_contains(verdict->witness.second, other);
}

static const char *source_with(const char *delay) {
    return text("activity t { servers 1; delay %s; finish { observe x = 1 } }", delay);
}

static const char machine[] = "place up initial 1; place down; watch working = count(up)\n"
                              "transition fail { from up; to down; rate 0.001 }\n"
                              "transition mend { from down; to up; rate %g }";

TEST(the_chance_of_a_witness_is_right) {
    const LanVerdict *verdict = in_law(source_with("exponential(1)"), source_with("exponential(2)"));
    double limit = strtod(strstr(verdict->witness.first, "within ") + strlen("within "), nullptr);
    assert_contains(verdict->witness.first, "[no entry at time 0; x = 1]");
    assert_contains(verdict->witness.first, text("chance of %.3g", 1 - exp(-limit)));
    assert_contains(verdict->witness.second, text("chance of %.3g", 1 - exp(-limit / 2)));
}

TEST(a_rare_state_counts_in_full) {
    assert_refuted(text(machine, 1.0), text(machine, 0.1), "working = 1 at time 0; working = 0; working = 1", "chance");

    const char *buffer = "queue line capacity %d; watch length = count(line)\n"
                         "transition in { to line; rate 1 }; transition out { from line; rate 10 }";
    assert_refuted(text(buffer, 400), text(buffer, 401), "with a chance of 0", "e-4");

    const char *masked = "transition t { rate 1; do { observe x = 1 } }; channel y: int; place armed\n"
                         "transition u { to armed; rate 1e-15; do { observe x = 1 } }\n"
                         "transition v { from armed; rate 1; do { observe y = %d } }";
    assert_refuted(text(masked, 1), text(masked, 2), "y = 1]", "a chance of 0");
}

TEST(counted_machines_need_a_repairer_each) {
    const char *each = "for i in 1..2 { place up[i] initial 1; place down[i]\n"
                       "transition fail[i] { from up[i]; to down[i]; rate 0.1 }\n"
                       "transition mend[i] { from down[i]; to up[i]; rate 1 } }\n"
                       "watch working = count(up[1]) + count(up[2])";
    const char *counted = "queue up initial 2; queue down; watch working = count(up)\n"
                          "transition fail { from up; to down; rate 0.1 * count(up) }\n"
                          "transition mend { from down; to up; rate %s }";
    assert_true(in_law(each, text(counted, "count(down)"))->proved);
    assert_refuted(each, text(counted, "1"), "working = 0; working = 1]", "chance");
}

TEST(other_chains_with_one_law_are_proved) {
    const char *const pairs[][2] = {
        {"exponential(1) + exponential(0.3) + exponential(7)", "exponential(7) + exponential(1) + exponential(0.3)"},
        {"exponential(1)", "exponential(0.25) + (if bernoulli(0.75) then exponential(1) else 0)"},
        {"exponential(1e-6) + exponential(1e6)", "exponential(1e6) + exponential(1e-6)"}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        assert_true(in_law(source_with(pairs[i][0]), source_with(pairs[i][1]))->proved);

    const char *drawn = "token { k: int }; activity t { servers 1; delay exponential(1); %s observe x = k } }";
    assert_true(
        in_law(text(drawn, "start { k = discrete(1, 2) }; finish {"), text(drawn, "finish { k = discrete(1, 2);"))
            ->proved);
    assert_refuted(source_with("erlang(20, 1)"), source_with("erlang(21, 1)"), "x = 1]", "chance");
}

/* The last of several queues in a row shows the same whatever their order, though no two of the chains lump. */
TEST(servers_in_a_row_may_change_places) {
    const char *row =
        "queue a initial 4; queue b; queue c; transition t { from a; to b; rate %.17g }\n"
        "transition u { from b; to c; rate %.17g }; transition v { from c; rate %.17g; do { observe x = 1 } }";
    for (uint64_t seed = 0, random = 0; seed < sample_count(40); seed++) {
        double rates[3];
        for (int i = 0; i < 3; i++) rates[i] = exp((double)(spawn_bits(&random) % 6000) / 1000 - 3);

        const char *first = text(row, rates[0], rates[1], rates[2]);
        assert_true(in_law(first, text(row, rates[2], rates[0], rates[1]))->proved);
        assert_int_equal(in_law(first, text(row, rates[2], rates[0] * 1.001, rates[1]))->verdict, LAN_DIFFERENT);
    }
}

/* Without the lumping, which would prove these first. */
static LanVerdictKind by_sequences(const Net *first, const Net *second, Arena *arena) {
    g_autoptr(LanError) error = nullptr;
    Verifier verifier = {&(LanVerifyOptions){.max_states = 300}, .pairing.nets = {first, second}};
    assert_true(pair_nets(&verifier.pairing, verifier.options, arena, &(LanWitness){}, &error));

    Vocabulary vocabulary = vocabulary_new(&verifier.pairing, arena);
    ReactionChain chains[2];
    for (int side = 0; side < 2; side++) chains[side] = reaction_chain(&verifier, side, vocabulary, arena);
    if (!chains[0].states.count || !chains[1].states.count) return LAN_INCONCLUSIVE;
    return compare_sequences(chains, 200000, &(Discrepancy){}, arena);
}

TEST(what_the_optimizer_makes_is_never_refuted) {
    unsigned proofs = 0, count = sample_count(100);
    for (uint64_t seed = first_sample(); seed < first_sample() + count; seed++) {
        Arena *arena = arena_new();
        g_autoptr(LanError) error = nullptr;
        Net *net = parse(generate_stochastic_net(arena, seed));
        EACH (channel, net->channels) channel->dropped = g_str_equal(channel->name, "stay");
        g_autoptr(LanOptimized) result = lan_optimize(net, &(LanOptimizeOptions){LAN_DISTRIBUTION}, &error);
        assert_no_error(error);

        LanVerdictKind verdict = by_sequences(net, result->net, arena);
        if (verdict == LAN_DIFFERENT) FAIL("seed %" G_GUINT64_FORMAT ":\n%s", seed, written(net));
        proofs += verdict == LAN_EQUIVALENT;
        arena_release(arena);
    }
    print_message("%u of %u are proved\n", proofs, count);
    assert_true(proofs >= count / 2);
}

TEST(rounding_refutes_nothing) {
    const char *source = "transition t { rate %s; do { observe x = %s } }";
    assert_int_equal(in_law(text(source, "1", "0.3"), text(source, "1", "0.1 + 0.2"))->verdict, LAN_INCONCLUSIVE);
    assert_int_equal(in_law(text(source, "1", "1"), text(source, "1.00000001", "1"))->verdict, LAN_INCONCLUSIVE);
}

TEST(a_tolerance_lets_close_chains_pass) {
    const Net *first = parse(source_with("exponential(1)")), *second = parse(source_with("exponential(1.01)"));
    LanVerifyOptions options = {.preserve = LAN_DISTRIBUTION, .has_until = true, .until = 1000};
    assert_int_equal(verdict_with(first, second, options)->verdict, LAN_DIFFERENT);

    options.tolerance = 0.1;
    const LanVerdict *verdict = verdict_with(first, second, options);
    assert_int_equal(verdict->verdict, LAN_EQUIVALENT);
    assert_false(verdict->proved);
}

TEST(the_attributes_at_an_output_count) {
    const char *source = "token { v: int }; output out; transition t { to %s; rate 1; do { v = %s } }";
    const char *one = text(source, "out", "1");
    assert_true(in_law(one, one)->proved);
    assert_refuted(one, text(source, "out", "100"), "a token at out, out.v = 1]", "a chance of 0");
    assert_refuted(text(source, "2 out", "1"), one, "out.v = 1, out.v = 1]", "a chance of 0");
    assert_true(in_law(text(source, "out", "0"), "output out; transition t { to out; rate 1 }")->proved);
}

TEST(what_no_channel_reads_does_not_block_the_chain) {
    const char *plain = "queue line capacity 3; transition in { to line; rate 1 }\n"
                        "transition out { from line; rate 2; do { observe x = 1 } }";
    const char *stamped = "token { born: time }; queue line capacity 3; register total: time = 0; queue log\n"
                          "transition in { to line; rate 1; do { born = now } }\n"
                          "transition out { from line; to log; rate %d; do { total += now - born; observe x = 1 } }\n"
                          "transition tidy { from log; after uniform(1, 2) }";
    const LanVerdict *verdict = in_law(text(stamped, 2), plain);
    assert_true(verdict->proved);
    assert_contains(verdict->reason, "was left out");
    assert_null(in_law(plain, plain)->reason);
    assert_int_equal(in_law(text(stamped, 3), plain)->verdict, LAN_DIFFERENT);
}

TEST(an_error_is_not_sliced_away) {
    const char *source = "register r = 0; transition t { rate 100; do { r = 1 % r; observe x = 1 } }";
    g_autoptr(LanError) error = nullptr;
    assert_null(lan_verify(parse(source), parse(source), &(LanVerifyOptions){.preserve = LAN_DISTRIBUTION}, &error));
    assert_true(error->in_run);
}

RUN_TESTS(T(the_chance_of_a_witness_is_right), T(a_rare_state_counts_in_full), T(counted_machines_need_a_repairer_each),
          T(other_chains_with_one_law_are_proved), T(servers_in_a_row_may_change_places),
          T(what_the_optimizer_makes_is_never_refuted), T(rounding_refutes_nothing),
          T(a_tolerance_lets_close_chains_pass), T(the_attributes_at_an_output_count),
          T(what_no_channel_reads_does_not_block_the_chain), T(an_error_is_not_sliced_away))
