/* What the firing of an event does. */
#include "analyzer/effects/continuous.h"
#include "engine/lower/lowering.h"

static void run_statements(Lowering *lowering, const Firing *firing, bool start) {
    lowering->firing = firing;
    lowering->token = firing->working;
    if (lowering->omits_statements) return;

    Emitter *emitter = &lowering->emitter;
    emitter->hearing = DEAF;
    emitter->is_wide |= is_wide(firing->from, firing->to);
    emitter->site = &firing->event->location;
    EMIT(emitter, !start && plan_of(lowering, firing->event)->trail ? DO_COUNT_PAST_FIRING : DO_COUNT_FIRING);
    lowering->event = firing->event;
    lower_mark(lowering, phase_suffix((Phase){(Element *)firing->event, start}), 0);
    if (advances_flows(lowering->flow_inputs, firing->event, start)) advance_flows(lowering);
    lowering->token = firing->working;
    lower_statements(lowering, start ? firing->event->start : firing->event->finish);
    if (lowering->options.trace) lower_trace(lowering, firing->event, start);
}

static void take_by_case(Lowering *lowering, const Route *route, Load load) {
    Emitter *emitter = &lowering->emitter;
    Label done = new_label(emitter);
    const Label *targets = branch_by_case(emitter, route, load, done);
    for (uint32_t i = 0; i < route->count; i++) {
        place_label(emitter, targets[i]);
        store_take(lowering, &plan_of(lowering, route->arcs[i].position)->store, load.copies);
        emit_jump(emitter, done);
    }
    place_label(emitter, done);
}

static void take_tokens(Lowering *lowering, const Firing *firing) {
    for (uint32_t i = 0; i < firing->from.count; i++) {
        const Route *route = &firing->from.items[i];
        const Store *store = &plan_of(lowering, route->arcs->position)->store;
        Token picked = firing->picked[route->arcs - firing->from.items->arcs];
        if (route->count > 1) take_by_case(lowering, route, firing->taken[i]);
        else if (picked.values) store_remove(lowering, store, picked);
        else store_take(lowering, store, firing->taken[i].copies);
    }
}

void lower_effect(Lowering *lowering, const Firing *firing) {
    const Element *event = firing->event;
    bool start = event->kind == ELEMENT_ACTIVITY;
    run_statements(lowering, firing, start);
    Word due = start ? lower_stay_due(lowering, event) : 0;
    take_tokens(lowering, firing);
    if (start) lower_stay(lowering, event, due);
    else put_tokens(lowering, firing->to, firing->put);
}

void lower_finish(Lowering *lowering, const Firing *firing) {
    run_statements(lowering, firing, false);
    emit_add(&lowering->emitter, count_of(lowering, firing->event), -1);
    raise_signal(&lowering->emitter, element_signal(firing->event, LOSS));
    put_tokens(lowering, firing->to, firing->put);
}
