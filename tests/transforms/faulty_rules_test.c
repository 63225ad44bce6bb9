/* A faulty rule gives an internal error that names it, and never an endless loop. */
#include "tests/support/support.h"
#include "transforms/optimizer/optimizer.h"

static const char model[] = "register n = 0; queue q initial 3; queue spare; output o; watch w = n\n"
                            "transition t { from q; to o; when n < 9; do { n = n + 1 } }";

static Element *named(const Rewrite *rewrite, const char *name) { return net_find_element(rewrite->net, name); }

static const Expression *negated_twice(Rewrite *rewrite, Operator op, const Expression *value) {
    return make_unary(&rewrite->builder, op, make_unary(&rewrite->builder, op, value));
}

static bool claims_success([[maybe_unused]] Rewrite *rewrite, [[maybe_unused]] Element *subject) { return true; }

static bool changes_nothing(Rewrite *rewrite, Element *subject) {
    rewrite_changed(rewrite, subject);
    return true;
}

static bool changes_and_declines(Rewrite *rewrite, Element *subject) { return !changes_nothing(rewrite, subject); }

static bool grows_a_condition(Rewrite *rewrite, Element *subject) {
    subject->condition = negated_twice(rewrite, OP_NOT, subject->condition);
    return changes_nothing(rewrite, subject);
}

static bool shrinks_a_condition(Rewrite *rewrite, Element *subject) {
    if (subject->condition->op != OP_NOT) return false;

    subject->condition = subject->condition->operands[0]->operands[0];
    return changes_nothing(rewrite, subject);
}

static bool grows_a_watch(Rewrite *rewrite, [[maybe_unused]] Element *subject) {
    Channel *watch = net_find_channel(rewrite->net, "w");
    watch->watched = negated_twice(rewrite, OP_NEGATE, watch->watched);
    rewrite_changed_watches_or_stops(rewrite);
    return true;
}

static bool doubles_a_weight(Rewrite *rewrite, Element *subject) {
    subject->to.items[0].count = make_int(&rewrite->builder, 2 * subject->to.items[0].count->value.integer);
    return changes_nothing(rewrite, subject);
}

static bool swaps_a_queue(Rewrite *rewrite, [[maybe_unused]] Element *subject) {
    Element *last = LAST(rewrite->net->elements);
    rewrite_remove(rewrite, is_position(last) ? last : named(rewrite, "spare"));
    return changes_nothing(rewrite,
                           net_add_element(rewrite->net, ELEMENT_QUEUE, rewrite_fresh_name(rewrite, "s", ""), NOWHERE));
}

static bool adds_a_register(Rewrite *rewrite, [[maybe_unused]] Element *subject) {
    Element *added = net_add_element(rewrite->net, ELEMENT_REGISTER, rewrite_fresh_name(rewrite, "r", ""), NOWHERE);
    PUSH(rewrite->net->arena, added->values, make_int(&rewrite->builder, 0));
    return changes_nothing(rewrite, added);
}

/* The rest make progress, by taking the spare queue away, but do harm besides. */
static bool drops_the_spare(Rewrite *rewrite) {
    Element *spare = named(rewrite, "spare");
    if (spare) rewrite_remove(rewrite, spare);
    return spare;
}

static bool leaves_an_arc(Rewrite *rewrite, Element *subject) {
    if (!drops_the_spare(rewrite)) return false;

    rewrite_remove(rewrite, subject->from.items[0].position);
    return true;
}

static bool mistypes_a_condition(Rewrite *rewrite, Element *subject) {
    if (!drops_the_spare(rewrite)) return false;

    subject->condition = make_int(&rewrite->builder, 1);
    return changes_nothing(rewrite, subject);
}

static bool hides_a_change(Rewrite *rewrite, Element *subject) {
    subject->condition = nullptr;
    return drops_the_spare(rewrite);
}

static bool widens_a_register(Rewrite *rewrite, Element *subject) {
    if (!drops_the_spare(rewrite)) return false;

    adds_a_register(rewrite, subject);
    LAST(rewrite->net->elements)->length = 10;
    return true;
}

static Rule faulty(RuleFunction *apply, Measure lowers) {
    return (Rule){{"faulty", LAN_EXACT}, apply, AT_TRANSITIONS, .lowers = lowers, .may_raise_complexity = true};
}

/* The error's message, or "". */
static const char *outcome(const char *source, const Rule *table) {
    Rewrite *rewrite = rewrite_begin(parse(source));
    optimize_rewrite(rewrite, table, nullptr);
    assert_int_equal(rewrite->has_fault, rewrite->error != nullptr);

    const char *message = text("%s", rewrite->error ? rewrite->error->message : "");
    rewrite_abandon(rewrite);
    return message;
}

static void assert_blamed(Rule rule, const char *invariant) {
    const char *message = outcome(model, (Rule[]){rule, {{nullptr}}});
    assert_contains(message, "internal error after faulty: ");
    assert_contains(message, invariant);
}

static void assert_no_rule_runs_for_ever(void) {
    assert_blamed(faulty(claims_success, MEASURE_TERMS), "lowers the net's number of terms");
    assert_blamed(faulty(changes_nothing, MEASURE_WEIGHTS), "lowers the net's arc weights");
    assert_blamed(faulty(changes_nothing, MEASURE_TIMING), "lowers the net's timing");
    assert_blamed(faulty(changes_and_declines, MEASURE_TERMS), "a rule that declines changes nothing");
    assert_blamed(faulty(grows_a_condition, MEASURE_TERMS), "transition `t` breaks");
    assert_blamed(faulty(grows_a_watch, MEASURE_TERMS), "number of terms");
    assert_blamed(faulty(doubles_a_weight, MEASURE_WEIGHTS), "arc weights");
    assert_blamed(faulty(swaps_a_queue, MEASURE_ELEMENTS), "number of elements");
    assert_blamed(faulty(swaps_a_queue, MEASURE_TERMS), "number of terms");
    assert_blamed(faulty(adds_a_register, MEASURE_TERMS), "number of terms");

    Rule undoing = {{"sound", LAN_EXACT}, shrinks_a_condition, AT_TRANSITIONS, .lowers = MEASURE_TERMS};
    assert_contains(outcome(model, (Rule[]){undoing, faulty(grows_a_condition, MEASURE_TERMS), {{nullptr}}}),
                    "after faulty");
}

TEST(steps_without_progress_are_caught_in_any_run) {
    g_unsetenv("LANFOLD_VALIDATE");
    assert_no_rule_runs_for_ever();
    g_setenv("LANFOLD_VALIDATE", "1", true);
    assert_no_rule_runs_for_ever();
}

TEST(a_rule_is_held_to_the_measure_of_its_row) {
    const char *source = "register n = 0; transition t { when not not n < 9; after 1 }";
    assert_string_equal(outcome(source, (Rule[]){faulty(shrinks_a_condition, MEASURE_TERMS), {{nullptr}}}), "");
    assert_contains(outcome(source, (Rule[]){faulty(shrinks_a_condition, MEASURE_ELEMENTS), {{nullptr}}}),
                    "number of elements");
}

TEST(validation_catches_what_a_rule_breaks) {
    g_setenv("LANFOLD_VALIDATE", "1", true);
    assert_blamed(faulty(leaves_an_arc, MEASURE_ELEMENTS), "queue `q` breaks the invariant that nothing uses");
    assert_blamed(faulty(mistypes_a_condition, MEASURE_ELEMENTS), "the type that its place needs");
    assert_blamed(faulty(hides_a_change, MEASURE_ELEMENTS), "equal fresh ones");

    Rule raising = faulty(widens_a_register, MEASURE_ELEMENTS);
    assert_string_equal(outcome(model, (Rule[]){raising, {{nullptr}}}), "");
    raising.may_raise_complexity = false;
    assert_blamed(raising, "S rises only by a rule whose row allows it");
}

/* Takes each transition away, and at one of them harms a queue without saying so. */
static bool does_harm_late(Rewrite *rewrite, Element *subject) {
    if (g_str_equal(subject->name, "t[300]")) named(rewrite, "q")->capacity = make_int(&rewrite->builder, -1);
    rewrite_remove(rewrite, subject);
    return true;
}

TEST(an_unreported_change_in_a_large_net_is_caught_later) {
    g_setenv("LANFOLD_VALIDATE", "1", true);
    const Rule table[] = {faulty(does_harm_late, MEASURE_ELEMENTS), {{nullptr}}};
    assert_contains(outcome("queue q; for i in 1..600 { transition t[i] { after 1 } }", table),
                    "after faulty or one of the 255 steps before it: queue `q`");
    assert_contains(outcome("queue q; for i in 1..400 { transition t[i] { after 1 } }", table),
                    "after faulty or one of the 143 steps before it: queue `q`");
}

TEST(a_refusal_to_forget_timing_leaves_the_net_as_it_was) {
    const Net *net = parse("register n = 0; watch w = n; transition t { after 1; do { n = n + 1 } }");
    LanRewriter *rewriter = lan_rewriter_new(net);
    g_autoptr(LanError) error = nullptr;
    assert_false(lan_rewriter_apply(rewriter, "forget-timing", nullptr, &error));
    assert_contains(error->message, "only counts of tokens");

    Net *result = lan_rewriter_finish(rewriter);
    assert_string_equal(written(result), written(net));
    lan_net_free(result);
}

TEST(no_rule_is_tried_at_what_went_with_the_timing) {
    LanRewriter *rewriter = lan_rewriter_new(parse("untimed; register n = 0; transition t { rate 1 }"));
    g_autoptr(LanError) error = nullptr;
    assert_false(lan_rewriter_apply(rewriter, "fold-constants", "n", &error));
    assert_contains(error->message, "went with the timing");
    lan_net_free(lan_rewriter_finish(rewriter));
}

TEST(the_readers_of_a_simplified_gate_let_go_of_what_it_read) {
    const Net *net = parse("register never = false; register busy = 0; queue q initial 3; output o\n"
                           "activity work { from q; to o; servers 1; delay 1; when open }\n"
                           "gate open = not (never and busy > 0) and now < 2\n"
                           "transition tick { after 1; do { busy = busy + 1 } }");
    assert_lacks(written(optimized(net)->net), "busy");
}

TEST(a_place_that_is_never_full_stays_a_place) {
    const Net *net = parse("place a initial 1; place b; watch w = count(b)\n"
                           "transition go { from a; to b; after 1 }; transition back { from b; to a; after 2 }");
    assert_contains(written(optimized(net)->net), "place b");

    LanRewriter *rewriter = lan_rewriter_new(net);
    g_autoptr(LanError) error = nullptr;
    assert_false(lan_rewriter_apply(rewriter, "join-delays", "b", &error));
    assert_contains(error->message, "not a rule for place `b`");
    lan_net_free(lan_rewriter_finish(rewriter));
}

RUN_TESTS(T(steps_without_progress_are_caught_in_any_run), T(a_rule_is_held_to_the_measure_of_its_row),
          T(validation_catches_what_a_rule_breaks), T(an_unreported_change_in_a_large_net_is_caught_later),
          T(a_refusal_to_forget_timing_leaves_the_net_as_it_was), T(no_rule_is_tried_at_what_went_with_the_timing),
          T(the_readers_of_a_simplified_gate_let_go_of_what_it_read), T(a_place_that_is_never_full_stays_a_place))
