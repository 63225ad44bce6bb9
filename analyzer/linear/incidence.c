#include "analyzer/linear/incidence.h"

typedef struct {
    Incidence *incidence;
    Arena *arena;
} Maker;

static void add_entry(Maker maker, Move *move, const Element *holder, int64_t change) {
    int32_t place = maker.incidence->place_of[holder->id];
    if (place == NO_PLACE || !change) return;
    PUSH(maker.arena, move->effect, (Entry){(uint32_t)place, change});
    if (change < 0) PUSH(maker.arena, move->needs, (Entry){(uint32_t)place, -change});
}

static void add_move(Maker maker, Move move) {
    sparse_tidy(&move.needs);
    sparse_tidy(&move.effect);
    PUSH(maker.arena, maker.incidence->moves, move);
}

static void add_free_move(Maker maker, const Element *position, int64_t change, const Element *input) {
    Move move = {.input = input};
    add_entry(maker, &move, position, change);
    add_move(maker, move);
}

static void add_arcs(Maker maker, Move *move, Arcs arcs, int64_t sign) {
    EACH (arc, arcs) {
        move->varies |= !is_constant(arc.count);
        if (is_constant(arc.count)) add_entry(maker, move, arc.position, sign * arc.count->value.integer);
        else add_free_move(maker, arc.position, sign, nullptr);
    }
}

static void add_phase(Maker maker, Phase phase) {
    Move move = {.phase = phase};
    if (takes_tokens(phase)) add_arcs(maker, &move, phase.event->from, -1);
    if (!phase.start) add_arcs(maker, &move, phase.event->to, 1);
    add_entry(maker, &move, phase.event, phase.start ? 1 : -1);
    add_move(maker, move);
}

static void add_places(Maker maker, const Net *net) {
    Incidence *incidence = maker.incidence;
    incidence->place_of = NEW_ARRAY(maker.arena, int32_t, net->elements.count);
    EACH (element, net->elements) {
        bool holds = is_present(net, element) &&
                     (is_position(element) ? element->port != PORT_OUTPUT : element->kind == ELEMENT_ACTIVITY);
        incidence->place_of[element->id] = holds ? (int32_t)incidence->places.count : NO_PLACE;
        if (holds) PUSH(maker.arena, incidence->places, element);
    }
    incidence->initial = NEW_ARRAY(maker.arena, int64_t, incidence->places.count);
    incidence->capacities = NEW_ARRAY(maker.arena, int64_t, incidence->places.count);
    for (uint32_t place = 0; place < incidence->places.count; place++) {
        incidence->initial[place] = marking_size(&incidence->places.items[place]->initial);
        incidence->capacities[place] = element_capacity(incidence->places.items[place]);
    }
}

const Incidence *incidence_new(const Net *net, Arena *arena) {
    Incidence *incidence = NEW(arena, Incidence);
    Maker maker = {incidence, arena};
    add_places(maker, net);
    EACH_PRESENT (element, net) {
        if (is_input(element)) add_free_move(maker, element, 1, element);
        if (element->kind == ELEMENT_ACTIVITY) add_phase(maker, taking_phase(element));
        if (is_event(element)) add_phase(maker, putting_phase(element));
    }
    incidence->rows = NEW_ARRAY(arena, Sparse, incidence->places.count);
    incidence->takers = NEW_ARRAY(arena, Sparse, incidence->places.count);
    for (uint32_t index = 0; index < incidence->moves.count; index++) {
        EACH (entry, incidence->moves.items[index].effect)
            PUSH(arena, incidence->rows[entry.index], (Entry){index, entry.value});
        EACH (entry, incidence->moves.items[index].needs)
            PUSH(arena, incidence->takers[entry.index], (Entry){index, entry.value});
    }
    return incidence;
}

const char *move_name(Arena *arena, const Move *move) {
    const Element *event = move->phase.event;
    if (!event) return move->input ? move->input->name : "";
    return event->kind == ELEMENT_TRANSITION ? event->name : arena_join(arena, event->name, phase_suffix(move->phase));
}

const bool *markable_places(const Incidence *incidence, Arena *arena) {
    bool *markable = NEW_ARRAY(arena, bool, incidence->places.count);
    uint32_t *missing = NEW_ARRAY(arena, uint32_t, incidence->moves.count);
    Numbers ready = {};
    for (uint32_t place = 0; place < incidence->places.count; place++) markable[place] = incidence->initial[place];
    for (uint32_t index = 0; index < incidence->moves.count; index++) {
        EACH (need, incidence->moves.items[index].needs) missing[index] += !markable[need.index];
        if (!missing[index]) PUSH(arena, ready, index);
    }
    while (ready.count) {
        const Move *move = &incidence->moves.items[ready.items[--ready.count]];
        EACH (change, move->effect) {
            if (change.value < 0 || markable[change.index]) continue;
            markable[change.index] = true;
            EACH (taker, incidence->takers[change.index])
                if (!--missing[taker.index]) PUSH(arena, ready, taker.index);
        }
    }
    return markable;
}
