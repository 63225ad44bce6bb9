/* When an event is enabled, and what its firing does. */
#include "analyzer/flows.h"
#include "engine/lower/lowering.h"

enum { TAKEN, PUT };

/* Several arcs may reach one position, so their counts are summed in its plan. */
static void add_amount(Lowering *lowering, const Element *position, int side, Word count) {
    Word *amount = &plan_of(lowering, position)->amounts[side];
    *amount = *amount ? emit_snapshot(&lowering->emitter, emit_arithmetic(&lowering->emitter, DO_ADD, *amount, count))
                      : count;
}

static Word lower_arc_count(Lowering *lowering, const Expression *count) {
    Word word = emit_snapshot(&lowering->emitter, lower_value(lowering, count));
    lowering->emitter.site = &count->location;
    if (!is_constant(count) || count->value.integer < 0) EMIT(&lowering->emitter, DO_CHECK_COUNT, .a = word);
    return word;
}

static void test_tokens(Lowering *lowering, Firing *firing, bool constant, Label disabled) {
    for (uint32_t i = 0; i < firing->event->from.count; i++) {
        const Arc *arc = &firing->event->from.items[i];
        if (is_constant(arc->count) != constant) continue;
        firing->taken[i] = lower_arc_count(lowering, arc->count);
        add_amount(lowering, arc->position, TAKEN, firing->taken[i]);
        listen_for(&lowering->emitter, arc->position, GAIN);
        if (firing->event->match) continue; /* lower_matching tests all positions at once */
        emit_jump_if(&lowering->emitter, DO_JUMP_IF_LESS, count_of(lowering, arc->position),
                     plan_of(lowering, arc->position)->amounts[TAKEN], disabled);
    }
}

static bool always_takes(const Arc *arc) { return is_constant(arc->count) && arc->count->value.integer > 0; }

static Token first_of_arc(Lowering *lowering, const Firing *firing, uint32_t index) {
    const Arc *arc = &firing->event->from.items[index];
    const Store *store = &plan_of(lowering, arc->position)->store;
    if (firing->picked[index].values) return firing->picked[index];
    return always_takes(arc) ? store_first(lowering, store) : store_first_or_blank(lowering, store);
}

/* Where the first arc may take nothing, the working token comes from the first arc that does take. */
static Token first_taken(Lowering *lowering, const Firing *firing) {
    Emitter *emitter = &lowering->emitter;
    Token working = blank_token(lowering);
    EACH (attribute, lowering->net->attributes)
        working.values[attribute->index] = COMPUTE(emitter, DO_MOVE, .a = working.values[attribute->index]);
    Label done = new_label(emitter);
    for (uint32_t i = 0; i < firing->event->from.count && lowering->net->attributes.count; i++) {
        Label next = new_label(emitter);
        emit_jump_if_zero(emitter, firing->taken[i], next);
        Token token = first_of_arc(lowering, firing, i);
        EACH (attribute, lowering->net->attributes)
            emit_move(emitter, working.values[attribute->index], token.values[attribute->index]);
        emit_jump(emitter, done);
        place_label(emitter, next);
    }
    place_label(emitter, done);
    return working;
}

static bool reads_token(const Expression *expression) { return expression && expression->traits & READS_TOKEN; }

/* Then the loss of a token can enable the event, by bringing another to the front. */
static bool test_reads_token(const Element *event) {
    EACH (arc, event->from)
        if (reads_token(arc.count)) return true;
    EACH (arc, event->to)
        if (reads_token(arc.count)) return true;
    return reads_token(event->condition) || reads_token(event->weight);
}

static void pick_tokens(Lowering *lowering, Firing *firing, Label disabled) {
    const Element *event = firing->event;
    const Plan *plan = plan_of(lowering, event);
    bool choosy = test_reads_token(event);
    if (plan->matching) lower_matching(lowering, plan->matching, firing->picked, disabled);
    for (uint32_t i = 0; i < event->from.count; i++) {
        if (event->from.items[i].where) firing->picked[i] = lower_search(lowering, plan->searches[i], disabled);
        if (choosy) listen_to_tokens(&lowering->emitter, event->from.items[i].position);
    }
    lowering->token = event->from.count ? first_of_arc(lowering, firing, 0) : blank_token(lowering);
    test_tokens(lowering, firing, false, disabled);
    if (event->from.count && !always_takes(event->from.items)) lowering->token = first_taken(lowering, firing);
    firing->working = lowering->token;
}

static void test_room(Lowering *lowering, const Element *position, Label full) {
    Emitter *emitter = &lowering->emitter;
    Word *amounts = plan_of(lowering, position)->amounts;
    if (!amounts[PUT]) return;
    Word gain = amounts[TAKEN] ? emit_arithmetic(emitter, DO_SUBTRACT, amounts[PUT], amounts[TAKEN]) : amounts[PUT];
    amounts[PUT] = 0;
    int64_t known = 0;
    if (is_known(emitter, gain, &known) && known <= 0) return;
    listen_for(emitter, position, LOSS);
    Word most_before = emit_arithmetic(emitter, DO_SUBTRACT, integer_word(emitter, element_capacity(position)), gain);
    emit_jump_if(emitter, DO_JUMP_IF_LESS, most_before, count_of(lowering, position), full);
}

void lower_room(Lowering *lowering, Firing *firing, Label full) {
    Arcs arcs = firing->event->to;
    firing->put = NEW_ARRAY(lowering->emitter.scratch, Word, arcs.count);
    lowering->token = firing->working;
    for (uint32_t i = 0; i < arcs.count; i++) {
        firing->put[i] = lower_arc_count(lowering, arcs.items[i].count);
        if (element_capacity(arcs.items[i].position) != UNLIMITED)
            add_amount(lowering, arcs.items[i].position, PUT, firing->put[i]);
    }
    EACH (arc, arcs) test_room(lowering, arc.position, full);
}

static void test_weight(Lowering *lowering, Firing *firing, Label disabled) {
    Emitter *emitter = &lowering->emitter;
    const Expression *weight = firing->event->weight;
    firing->weight = lower_value(lowering, weight);
    emitter->site = &weight->location;
    if (is_constant(weight) && weight->value.real > 0 && weight->value.real < 1e300) return;
    EMIT(emitter, DO_CHECK_WEIGHT, .a = firing->weight);
    emit_jump_if(emitter, DO_JUMP_IF_SAME_REAL, firing->weight, integer_word(emitter, 0), disabled);
}

Firing lower_test(Lowering *lowering, const Element *event, Label disabled) {
    Emitter *emitter = &lowering->emitter;
    Firing firing = {.event = event,
                     .picked = NEW_ARRAY(emitter->scratch, Token, event->from.count),
                     .taken = NEW_ARRAY(emitter->scratch, Word, event->from.count)};
    emitter->site = &event->location;
    if (event->capacity) {
        listen_for(emitter, event, LOSS);
        emit_jump_if(emitter, DO_JUMP_IF_AT_LEAST, count_of(lowering, event),
                     integer_word(emitter, element_capacity(event)), disabled);
    }
    test_tokens(lowering, &firing, true, disabled);
    pick_tokens(lowering, &firing, disabled);
    if (event->condition) lower_branch(lowering, event->condition, false, disabled);
    if (event->kind == ELEMENT_TRANSITION) lower_room(lowering, &firing, disabled);
    EACH (arc, event->from) plan_of(lowering, arc.position)->amounts[TAKEN] = 0;
    if (event->weight) test_weight(lowering, &firing, disabled);
    return firing;
}

static void run_statements(Lowering *lowering, const Firing *firing, bool start) {
    Emitter *emitter = &lowering->emitter;
    emitter->hearing = DEAF;
    emitter->site = &firing->event->location;
    EMIT(emitter, DO_COUNT_FIRING);
    lowering->event = firing->event;
    lower_mark(lowering, firing->event->kind == ELEMENT_TRANSITION ? "" : start ? ".start" : ".finish", 0);
    if (advances_flows(lowering->flow_inputs, firing->event, start)) advance_flows(lowering);
    lowering->token = firing->working;
    lower_statements(lowering, start ? firing->event->start : firing->event->finish);
    if (lowering->options.trace) lower_trace(lowering, firing->event, start);
}

static void take_tokens(Lowering *lowering, const Firing *firing) {
    for (uint32_t i = 0; i < firing->event->from.count; i++) {
        const Store *store = &plan_of(lowering, firing->event->from.items[i].position)->store;
        if (firing->picked[i].values) store_remove(lowering, store, firing->picked[i]);
        else store_take(lowering, store, firing->taken[i]);
    }
}

static void put_tokens(Lowering *lowering, const Firing *firing) {
    for (uint32_t i = 0; i < firing->event->to.count; i++)
        store_put(lowering, &plan_of(lowering, firing->event->to.items[i].position)->store, lowering->token,
                  firing->put[i]);
}

void lower_effect(Lowering *lowering, const Firing *firing) {
    const Element *event = firing->event;
    bool start = event->kind == ELEMENT_ACTIVITY;
    run_statements(lowering, firing, start);
    Word due = start ? lower_stay_due(lowering, event) : 0;
    take_tokens(lowering, firing);
    if (start) lower_stay(lowering, event, due);
    else put_tokens(lowering, firing);
}

void lower_finish(Lowering *lowering, const Firing *firing) {
    run_statements(lowering, firing, false);
    emit_add(&lowering->emitter, count_of(lowering, firing->event), -1);
    raise_signal(&lowering->emitter, element_signal(firing->event, LOSS));
    put_tokens(lowering, firing);
}
