/* What the firing of an event does. */
#include "analyzer/effects/continuous.h"
#include "engine/lower/lowering.h"

#include <assert.h>

static void run_statements(Lowering *lowering, const Firing *firing, bool start) {
    if (lowering->options.counts_only) return;

    Emitter *emitter = &lowering->emitter;
    emitter->hearing = DEAF;
    emitter->is_wide |= has_many_arcs(firing->event->from) || has_many_arcs(firing->event->to);
    emitter->site = &firing->event->location;
    EMIT(emitter, DO_COUNT_FIRING);
    lowering->event = firing->event;
    lowering->firing = firing;
    lower_mark(lowering, phase_suffix((Phase){(Element *)firing->event, start}), 0);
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

void put_token(Lowering *lowering, const Element *position, Word copies) {
    store_put(lowering, &plan_of(lowering, position)->store, lowering->token, copies);
    announce_token(lowering, position);
}

/* If the arc carries some tokens just where a variable has one value: that comparison. */
static const Expression *case_of(const Arc *arc) {
    const Expression *count = arc->count;
    if (count->op != OP_IF || !is_integer(count->operands[2], 0)) return NULL;

    const Expression *test = count->operands[0], *carried = count->operands[1];
    bool is_case = test->op == OP_EQUAL && test->operands[0]->op == OP_LOCAL && test->operands[0]->type == TYPE_INT &&
                   is_constant(test->operands[1]);
    return is_case && is_constant(carried) && carried->value.integer >= 0 ? test : NULL;
}

/* How many arcs from this one on are the cases of one variable, with values that rise by one. */
static uint32_t count_cases(Arcs arcs, uint32_t first) {
    const Expression *start = case_of(&arcs.items[first]);
    uint32_t count = 0;
    for (; start && first + count < arcs.count; count++) {
        const Expression *next = case_of(&arcs.items[first + count]);
        if (!next || next->operands[0]->local != start->operands[0]->local) break;
        if (next->operands[1]->value.bits - start->operands[1]->value.bits != count) break;
    }
    return count;
}

/* Only the chosen position's listeners are woken. */
static void put_by_case(Lowering *lowering, const Arc *arcs, uint32_t count) {
    Emitter *emitter = &lowering->emitter;
    const Expression *first = case_of(arcs);
    Word index = COMPUTE(emitter, DO_MINUS, .a = lower_value(lowering, first->operands[0]),
                         .b = lower_value(lowering, first->operands[1]));
    Label *targets = NEW_ARRAY(emitter->scratch, Label, count), done = new_label(emitter);
    for (uint32_t i = 0; i < count; i++) targets[i] = new_label(emitter);
    emit_jump_if(emitter, DO_JUMP_IF_LESS, index, integer_word(emitter, 0), done);
    emit_jump_if(emitter, DO_JUMP_IF_AT_LEAST, index, integer_word(emitter, count), done);
    emit_switch(emitter, index, targets, count);

    Signal *signals = NEW_ARRAY(emitter->scratch, Signal, count);
    for (uint32_t i = 0; i < count; i++) {
        place_label(emitter, targets[i]);
        uint32_t raised = emitter->raised.count;
        put_token(lowering, arcs[i].position, lower_arc_count(lowering, arcs[i].count->operands[1]));
        signals[i] = element_signal(arcs[i].position, GAIN);
        assert(emitter->raised.count == raised ||
               (emitter->raised.count == raised + 1 && LAST(emitter->raised) == signals[i]));
        emitter->raised.count = raised;
        emit_jump(emitter, done);
    }
    place_label(emitter, done);
    raise_one_of(emitter, index, signals, count);
}

static void put_tokens(Lowering *lowering, const Firing *firing) {
    Arcs to = firing->event->to;
    for (uint32_t i = 0; i < to.count; i++) {
        uint32_t cases = lowering->options.plain ? 0 : count_cases(to, i);
        if (cases > 1) {
            put_by_case(lowering, &to.items[i], cases);
            i += cases - 1;
        } else
            put_token(lowering, to.items[i].position,
                      is_late(&to.items[i]) ? lower_arc_count(lowering, to.items[i].count) : firing->put[i]);
    }
}

void lower_effect(Lowering *lowering, const Firing *firing) {
    const Element *event = firing->event;
    bool start = event->kind == ELEMENT_ACTIVITY;
    run_statements(lowering, firing, start);
    Word due = start && !lowering->options.counts_only ? lower_stay_due(lowering, event) : 0;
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
