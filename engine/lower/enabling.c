/* When an event is enabled. */
#include "engine/lower/lowering.h"
#include "model/inspect.h"
#include "model/walk.h"

enum { TAKEN, PUT };

/* Several arcs may reach one position, so their counts are summed in its plan. */
static void add_amount(Lowering *lowering, const Element *position, int side, Word count) {
    Word *amount = &plan_of(lowering, position)->amounts[side];
    *amount = *amount ? emit_snapshot(&lowering->emitter, emit_arithmetic(&lowering->emitter, DO_ADD, *amount, count))
                      : count;
}

Word lower_arc_count(Lowering *lowering, const Expression *count) {
    if (is_integer(count, 1)) return integer_word(&lowering->emitter, 1);

    /* The words of a candidate change with the arcs that follow. */
    Word word = emit_snapshot(&lowering->emitter, lower_value(lowering, count));
    if (count->traits & READS_TOKEN) word = COMPUTE(&lowering->emitter, DO_MOVE, .a = word);
    lowering->emitter.site = &count->location;
    if (!is_constant(count) || count->value.integer < 0) EMIT(&lowering->emitter, DO_CHECK_COUNT, .a = word);
    return word;
}

static void collect_through_gates(Arena *arena, const Expression *condition, Expressions *conjuncts) {
    if (condition->op == OP_GATE) collect_through_gates(arena, condition->element->condition, conjuncts);
    else if (condition->op != OP_AND) PUSH(arena, *conjuncts, condition);
    else
        for (uint32_t i = 0; i < condition->count; i++) collect_through_gates(arena, condition->operands[i], conjuncts);
}

Expressions conjuncts_of(const Lowering *lowering, const Expression *condition) {
    Expressions conjuncts = {};
    if (lowering->inquiring) collect_conjuncts(lowering->emitter.scratch, condition, &conjuncts);
    else if (condition) collect_through_gates(lowering->emitter.scratch, condition, &conjuncts);
    return conjuncts;
}

Test whole_test(const Lowering *lowering, const Element *event) {
    return (Test){.event = event,
                  .from = event->from,
                  .to = event->kind == ELEMENT_TRANSITION ? event->to : (Arcs){},
                  .conjuncts = conjuncts_of(lowering, event->condition),
                  .weight = event->weight,
                  .needs_server = event->capacity};
}

/* A test while it is being lowered. */
typedef struct {
    const Test *test;
    Firing firing;
    Label disabled;
    const Expression *dispatched; /* the conjunct that a selector listens to, along with the first position */
    CountTests counts;
} Testing;

static void require_count(Lowering *lowering, CountTests *counts, Hindrance hindrance, Word have, Word need) {
    if (lowering->inquiring) note_shortage(lowering, hindrance, have, need);
    else test_count(&lowering->emitter, counts, have, need);
}

static void end_counts(Lowering *lowering, Testing *testing) {
    end_count_tests(&lowering->emitter, &testing->counts);
    leave_if_hindered(lowering, testing->disabled);
}

static void listen_to_arc(Lowering *lowering, const Testing *testing, const Arc *arc, Word needed) {
    const Test *test = testing->test;
    if (testing->dispatched && arc == test->from.items) return;
    if (arc->where && listen_to_puts(lowering, test, arc)) return;

    /* A sentry is as quick as the selector that would stand in for it. */
    int64_t threshold = 0;
    bool only_counts = !arc->where && !test->event->match && is_known(&lowering->emitter, needed, &threshold);
    if (only_counts && !test->is_guard && listen_to_count(lowering, arc->position, threshold)) return;
    listen_for(&lowering->emitter, arc->position, GAIN);
}

static void test_arc(Lowering *lowering, Testing *testing, const Arc *arc, Word taken) {
    const Word *needed = &plan_of(lowering, arc->position)->amounts[TAKEN];
    add_amount(lowering, arc->position, TAKEN, taken);
    listen_to_arc(lowering, testing, arc, *needed);
    if (testing->test->event->match && !lowering->inquiring) return; /* lower_matching tests all positions at once */
    require_count(lowering, &testing->counts, (Hindrance){TOO_FEW_TOKENS, arc->position},
                  count_of(lowering, arc->position), *needed);
}

static void test_cases(Lowering *lowering, Testing *testing, const Route *route, Load load) {
    Emitter *emitter = &lowering->emitter;
    Label done = new_label(emitter);
    const Label *targets = branch_by_case(emitter, route, load, done);
    for (uint32_t i = 0; i < route->count; i++) {
        place_label(emitter, targets[i]);
        test_arc(lowering, testing, &route->arcs[i], load.copies);
        end_counts(lowering, testing);
        emit_jump(emitter, done);
    }
    place_label(emitter, done);
}

static void test_route(Lowering *lowering, Testing *testing, uint32_t index) {
    const Route *route = &testing->firing.from.items[index];
    bool may_fault = !always_takes(route->arcs) || plan_of(lowering, route->arcs->position)->amounts[TAKEN];
    if (may_fault) end_counts(lowering, testing);

    Load load = testing->firing.taken[index] = lower_load(lowering, route);
    if (route->count > 1) test_cases(lowering, testing, route, load);
    else test_arc(lowering, testing, route->arcs, load.copies);
}

/* In the order in which they are tested. A crowded position comes late, so that few get as far as listening to it. */
typedef enum { USUAL_ARCS, CROWDED_ARCS, COMPUTED_ARCS } ArcClass;

static ArcClass arc_class(const Lowering *lowering, const Arc *arc) {
    if (!is_constant(arc->count)) return COMPUTED_ARCS;
    return lowering->emitter.is_crowded[arc->position->id] && !lowering->inquiring ? CROWDED_ARCS : USUAL_ARCS;
}

static void test_arcs(Lowering *lowering, Testing *testing, ArcClass wanted) {
    Routes from = testing->firing.from;
    for (uint32_t i = 0; i < from.count; i++)
        if (arc_class(lowering, from.items[i].arcs) == wanted) test_route(lowering, testing, i);
    end_counts(lowering, testing);
}

static Token first_of_arc(Lowering *lowering, const Testing *testing, const Arc *arc) {
    const Store *store = &plan_of(lowering, arc->position)->store;
    Token picked = testing->firing.picked[arc - testing->test->from.items];
    if (picked.values) return picked;
    return always_takes(arc) ? store_first(lowering, store) : store_first_or_blank(lowering, store);
}

Token taken_token(Lowering *lowering, const Element *position) {
    const Firing *firing = lowering->firing;

    /* A change in any position of a match can bring other partners. */
    if (firing->event->match)
        EACH (arc, firing->event->from) listen_to_tokens(&lowering->emitter, arc.position);

    Token picked = firing->picked[arc_from(firing->event, position)];
    return picked.values ? picked : store_first(lowering, &plan_of(lowering, position)->store);
}

/* The working token, while it may yet come from a later arc. */
typedef struct {
    Token token;
    Word is_chosen;
} Candidate;

static void set_candidate(Lowering *lowering, Candidate candidate, Token token) {
    EACH (attribute, lowering->net->attributes)
        emit_move(&lowering->emitter, candidate.token.values[attribute->index], token.values[attribute->index]);
}

static void choose_if_first(Lowering *lowering, const Testing *testing, uint32_t index, Candidate candidate) {
    Emitter *emitter = &lowering->emitter;
    const Route *route = &testing->firing.from.items[index];
    Load load = testing->firing.taken[index];
    Label done = new_label(emitter);
    emit_jump_if(emitter, DO_JUMP_IF_UNEQUAL, candidate.is_chosen, integer_word(emitter, false), done);

    const Label *targets = route->count > 1 ? branch_by_case(emitter, route, load, done) : nullptr;
    for (uint32_t i = 0; i < route->count; i++) {
        if (targets) place_label(emitter, targets[i]);
        emit_jump_if_zero(emitter, load.copies, done);
        set_candidate(lowering, candidate, first_of_arc(lowering, testing, &route->arcs[i]));
        emit_move(emitter, candidate.is_chosen, integer_word(emitter, true));
        if (targets) emit_jump(emitter, done);
    }
    place_label(emitter, done);
}

/* Of the arc's position, or a blank one if there is no arc. */
static void propose_first_token(Lowering *lowering, const Testing *testing, const Arc *arc, Candidate candidate) {
    Emitter *emitter = &lowering->emitter;
    Label done = new_label(emitter);
    emit_jump_if(emitter, DO_JUMP_IF_UNEQUAL, candidate.is_chosen, integer_word(emitter, false), done);
    set_candidate(lowering, candidate, arc ? first_of_arc(lowering, testing, arc) : blank_token(lowering));
    place_label(emitter, done);
}

/* Where the first arc may take nothing, the working token comes from the first arc that does take. Until then, a count
 * reads the first token of its own position. */
static void test_computed_arcs_in_turn(Lowering *lowering, Testing *testing) {
    Emitter *emitter = &lowering->emitter;
    Candidate candidate = {blank_token(lowering), COMPUTE(emitter, DO_MOVE, .a = integer_word(emitter, false))};
    EACH (attribute, lowering->net->attributes) candidate.token.values[attribute->index] = new_temporary(emitter);
    lowering->token = candidate.token;

    for (uint32_t i = 0; i < testing->firing.from.count; i++) {
        const Arc *arc = testing->firing.from.items[i].arcs;
        if (arc->count->traits & READS_TOKEN) propose_first_token(lowering, testing, arc, candidate);
        if (arc_class(lowering, arc) == COMPUTED_ARCS) test_route(lowering, testing, i);
        end_counts(lowering, testing);
        choose_if_first(lowering, testing, i, candidate);
    }
    propose_first_token(lowering, testing, nullptr, candidate);
}

/* If the test fails after a search has found its token, the loss of that token has the search try more, and one of
 * those may be at fault. */
static bool loss_may_bring_fault(const Element *event, const Arc *arc) {
    bool may_fail_later = event->condition || event->weight || event->from.count > 1;
    EACH (output, event->to) may_fail_later |= element_capacity(output.position) != UNLIMITED;
    return may_fail_later && expression_can_fail(arc->where);
}

static void pick_tokens(Lowering *lowering, Testing *testing) {
    const Element *event = testing->test->event;
    Arcs from = testing->test->from;
    Token *picked = testing->firing.picked;
    if (event->match && from.count)
        lower_matching(lowering, event, picked, hindered(lowering, (Hindrance){NO_PARTNERS}, testing->disabled));
    for (uint32_t i = 0; i < from.count; i++) {
        const Element *position = from.items[i].position;
        if (!from.items[i].where) continue;

        Label none =
            hindered(lowering, (Hindrance){NO_TOKEN_PASSES, position, "where", from.items[i].where}, testing->disabled);
        picked[i] = lower_search(lowering, plan_of(lowering, event)->searches[arc_from(event, position)], none);
        if (lowering->emitter.hearing == TO_ALL || loss_may_bring_fault(event, &from.items[i]))
            listen_to(&lowering->emitter, element_signal(position, LOSS));
    }

    bool is_from_first = from.count && always_takes(from.items);
    lowering->token_sources = from;
    if (is_from_first && !event->match) lowering->token_sources.count = 1;

    if (from.count && !is_from_first && lowering->net->attributes.count) test_computed_arcs_in_turn(lowering, testing);
    else {
        lowering->token = is_from_first ? first_of_arc(lowering, testing, from.items) : blank_token(lowering);
        test_arcs(lowering, testing, COMPUTED_ARCS);
    }
    testing->firing.working = lowering->token;
    note_tokens(lowering, &testing->firing);
}

static void test_room(Lowering *lowering, const Element *position, Label full) {
    Emitter *emitter = &lowering->emitter;
    Word *amounts = plan_of(lowering, position)->amounts;
    if (!amounts[PUT]) return;
    Word gain = amounts[TAKEN] ? emit_arithmetic(emitter, DO_SUBTRACT, amounts[PUT], amounts[TAKEN]) : amounts[PUT];
    amounts[PUT] = 0;
    int64_t known = 0;
    if (is_known(emitter, gain, &known) && known <= 0) return;

    Word most_before = emit_arithmetic(emitter, DO_SUBTRACT, integer_word(emitter, element_capacity(position)), gain);
    bool is_selected = is_known(emitter, most_before, &known) && listen_to_count(lowering, position, known + 1);
    if (!is_selected) listen_for(emitter, position, LOSS);
    if (lowering->inquiring)
        note_shortage(lowering, (Hindrance){NO_ROOM, position}, most_before, count_of(lowering, position));
    else emit_jump_if(emitter, DO_JUMP_IF_LESS, most_before, count_of(lowering, position), full);
}

static void add_put(Lowering *lowering, const Element *position, Word copies) {
    if (element_capacity(position) != UNLIMITED) add_amount(lowering, position, PUT, copies);
}

static void test_room_by_case(Lowering *lowering, const Route *route, Load load, Label full) {
    bool may_be_full = false;
    for (uint32_t i = 0; i < route->count; i++) may_be_full |= element_capacity(route->arcs[i].position) != UNLIMITED;
    if (!may_be_full) return;

    Emitter *emitter = &lowering->emitter;
    Label done = new_label(emitter);
    const Label *targets = branch_by_case(emitter, route, load, done);
    for (uint32_t i = 0; i < route->count; i++) {
        place_label(emitter, targets[i]);
        add_put(lowering, route->arcs[i].position, load.copies);
        test_room(lowering, route->arcs[i].position, full);
        emit_jump(emitter, done);
    }
    place_label(emitter, done);
}

void lower_room(Lowering *lowering, Firing *firing, Arcs to, Label full) {
    Routes routes = firing->to = routes_to(lowering, to);
    Load *loads = firing->put = NEW_ARRAY(lowering->emitter.scratch, Load, routes.count);
    lowering->token = firing->working;
    for (uint32_t i = 0; i < routes.count; i++) {
        const Route *route = &routes.items[i];
        if (is_late(route->arcs)) continue;

        loads[i] = lower_load(lowering, route);
        if (route->count == 1) add_put(lowering, route->arcs->position, loads[i].copies);
    }

    for (uint32_t i = 0; i < routes.count; i++) {
        const Route *route = &routes.items[i];
        if (route->count == 1) test_room(lowering, route->arcs->position, full);
        else test_room_by_case(lowering, route, loads[i], full);
    }
    leave_if_hindered(lowering, full);
}

static void test_weight(Lowering *lowering, Firing *firing, Label disabled) {
    Emitter *emitter = &lowering->emitter;
    const Expression *weight = firing->event->weight;
    firing->weight = lower_value(lowering, weight);
    emitter->site = &weight->location;
    if (is_fixed_weight(weight)) return;
    EMIT(emitter, DO_CHECK_WEIGHT, .a = firing->weight);
    emit_jump_if(emitter, DO_JUMP_IF_SAME_REAL, firing->weight, integer_word(emitter, 0),
                 hindered(lowering, (Hindrance){CLAUSE_IS_ZERO, nullptr, "weight", weight}, disabled));
}

static void test_conjuncts(Lowering *lowering, const Testing *testing) {
    Emitter *emitter = &lowering->emitter;
    Hearing hearing = emitter->hearing;
    EACH (conjunct, testing->test->conjuncts) {
        emitter->hearing = conjunct == testing->dispatched ? DEAF : hearing;
        lower_branch(lowering, conjunct, false,
                     hindered(lowering, (Hindrance){CLAUSE_IS_ZERO, nullptr, "when", conjunct}, testing->disabled));

        emitter->hearing = hearing;
        if (conjunct == testing->dispatched && hearing == TO_ALL)
            lower_branch(lowering, conjunct, false, testing->disabled);
    }
}

void test_server(Lowering *lowering, const Element *activity, CountTests *counts) {
    Emitter *emitter = &lowering->emitter;
    int64_t others = element_capacity(activity) - 1;
    Word most_busy =
        plan_of(lowering, activity)->single ? integer_word(emitter, others) : given_integer(emitter, others);
    require_count(lowering, counts, (Hindrance){NO_SERVER, activity}, most_busy, count_of(lowering, activity));
}

static bool has_constant_counts(Arcs arcs) {
    EACH (arc, arcs)
        if (!always_takes(&arc)) return false;
    return true;
}

static Firing lower_clauses(Lowering *lowering, const Test *test, Label disabled) {
    Emitter *emitter = &lowering->emitter;
    const Element *event = test->event;

    /* An inquiry tells of room whatever else has failed, unless that needs the token. */
    bool goes_on_to_room = lowering->inquiring && has_constant_counts(test->from) && has_constant_counts(test->to);
    Label failed = goes_on_to_room ? new_label(emitter) : disabled;
    Routes from = routes_from(lowering, test->from, test->to);
    Testing testing = {.test = test,
                       .firing = {.event = event,
                                  .picked = NEW_ARRAY(emitter->scratch, Token, test->from.count),
                                  .from = from,
                                  .taken = NEW_ARRAY(emitter->scratch, Load, from.count)},
                       .disabled = failed,
                       .dispatched = listen_to_dispatch(lowering, test),
                       .counts = {failed, .is_listed = has_many(from) && !lowering->options.plain}};
    lowering->firing = &testing.firing;
    emitter->site = &event->location;

    if (test->needs_server) {
        listen_for(emitter, event, LOSS);
        test_server(lowering, event, &testing.counts);
    }
    test_arcs(lowering, &testing, USUAL_ARCS);
    test_arcs(lowering, &testing, CROWDED_ARCS);
    pick_tokens(lowering, &testing);
    test_conjuncts(lowering, &testing);

    if (goes_on_to_room) place_label(emitter, failed);
    lower_room(lowering, &testing.firing, test->to, disabled);
    emitter->is_wide |= is_wide(from, testing.firing.to);
    if (test->weight) test_weight(lowering, &testing.firing, disabled);

    EACH (arc, test->from) plan_of(lowering, arc.position)->amounts[TAKEN] = 0;
    testing.firing.sources = lowering->token_sources;
    lowering->token_sources = (Arcs){};
    lowering->firing = nullptr;
    return testing.firing;
}

Firing lower_test(Lowering *lowering, const Element *event, Label disabled) {
    Test test = whole_test(lowering, event);
    return lower_clauses(lowering, &test, disabled);
}

Firing lower_early_test(Lowering *lowering, const Test *test, Label disabled, Label failed) {
    Emitter *emitter = &lowering->emitter;
    Label passed = new_label(emitter);
    emitter->rescue = failed ? failed : passed;
    Firing firing = lower_clauses(lowering, test, disabled);
    emitter->rescue = 0;
    place_label(emitter, passed);
    return firing;
}

Firing lower_finish_test(Lowering *lowering, const Element *activity, Arcs to, Label blocked) {
    const Plan *plan = plan_of(lowering, activity);
    emit_jump_if_zero(&lowering->emitter, plan->store.header, hindered(lowering, (Hindrance){NO_RIPE_TOKEN}, blocked));

    Firing firing = {.event = activity};
    if (!plan->until) firing.working = store_first(lowering, &plan->store);
    else
        firing.working =
            lower_search(lowering, plan->until,
                         hindered(lowering, (Hindrance){NO_TOKEN_PASSES, activity, "until", activity->until}, blocked));
    lower_room(lowering, &firing, to, blocked);
    return firing;
}

Word lower_rate(Lowering *lowering, const Firing *firing, Label disabled) {
    Emitter *emitter = &lowering->emitter;
    const Expression *rate = firing->event->rate;
    lowering->token_sources = firing->sources;
    lowering->firing = firing;
    Word value = emit_snapshot(emitter, lower_value(lowering, rate));
    lowering->token_sources = (Arcs){};

    emitter->site = &rate->location;
    if (is_fixed_weight(rate)) return value;
    emit_jump_if(emitter, DO_JUMP_IF_SAME_REAL, value, integer_word(emitter, 0),
                 hindered(lowering, (Hindrance){CLAUSE_IS_ZERO, nullptr, "rate", rate}, disabled));
    return value;
}
