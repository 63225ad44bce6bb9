/* Who can be expected to listen to what. */
#include "engine/lower/lowering.h"

static uint32_t count_listeners(const Uses *uses, const Element *element) {
    uint32_t listeners = use_count(uses, element, USE_TAKES) + use_count(uses, element, USE_TESTS);
    bool is_bounded = is_position(element) && element_capacity(element) != UNLIMITED;
    return listeners + (is_bounded ? use_count(uses, element, USE_PUTS) : 0);
}

bool never_waits(const Element *event) {
    if (is_timed_transition(event) || event->capacity || event->from.count != 1) return false;
    const Arc *arc = event->from.items;
    if (arc->where || !is_integer(arc->count, 1)) return false;

    if (event->kind == ELEMENT_TRANSITION)
        EACH (output, event->to)
            if (element_capacity(output.position) != UNLIMITED) return false;
    return true;
}

/* Several conditions are taken to cover all cases. A wrong guess only costs time. */
static bool is_passage(const Uses *uses, const Element *position) {
    uint32_t conditions = 0;
    EACH_USE (use, uses, position, USE_TAKES) {
        if (!never_waits(use->user)) continue;
        if (!use->user->condition || ++conditions > 1) return true;
    }
    return false;
}

void plan_listening(Lowering *lowering) {
    bool *is_crowded = NEW_ARRAY(lowering->emitter.scratch, bool, lowering->net->elements.count);
    lowering->emitter.is_crowded = is_crowded;
    if (lowering->options.plain) return;

    EACH (element, lowering->net->elements) {
        Plan *plan = plan_of(lowering, element);
        is_crowded[element->id] = count_listeners(lowering->uses, element) >= CROWD;
        plan->is_passage = is_position(element) && is_passage(lowering->uses, element);
        if (element->kind == ELEMENT_REGISTER && element->length) plan->cells = NEW(lowering->emitter.scratch, Keys);
    }
}

/* A write to an unknown cell wakes all who read some known one, unless they are many. */
static bool wakes_by_index(const Lowering *lowering, const Element *array) {
    return lowering->emitter.is_crowded[array->id] ||
           (array->length >= CROWD && lowering->net->channels.count >= CROWD);
}

static void listen_to_cell(Lowering *lowering, const Expression *cell) {
    Emitter *emitter = &lowering->emitter;
    const Element *array = cell->element;
    Keys *cells = plan_of(lowering, array)->cells;
    if (emitter->hearing == DEAF || !use_count(lowering->uses, array, USE_WRITES)) return;

    if (!cells || !is_constant(cell->operands[0])) {
        listen_to(emitter, element_signal(array, GAIN));
        return;
    }
    listen_to_value(emitter, cells, cell->operands[0]->value.integer);
    if (!wakes_by_index(lowering, array)) listen_to(emitter, element_signal(array, OWN));
}

static void raise_cell(Lowering *lowering, const Expression *cell, Word index) {
    Emitter *emitter = &lowering->emitter;
    const Element *array = cell->element;
    Keys *cells = plan_of(lowering, array)->cells;
    if (!cells) return;

    if (is_constant(cell->operands[0])) raise_value(emitter, cells, cell->operands[0]->value.integer);
    else if (wakes_by_index(lowering, array)) emit_raise_keys(emitter, cells, index, index);
    else raise_signal(emitter, element_signal(array, OWN));
}

static void listen_to_register(Lowering *lowering, const Effect *read) {
    const Element *variable = read->element;
    if (variable->length) listen_to_cell(lowering, read->node);
    else if (use_count(lowering->uses, variable, USE_WRITES))
        listen_to(&lowering->emitter, element_signal(variable, GAIN));
    if (variable->flow) listen_to(&lowering->emitter, lowering->flow_signal);
}

void listen_to_read(Lowering *lowering, Effect read) {
    Emitter *emitter = &lowering->emitter;
    switch (read.subject) {
    case OF_TOKENS: listen_to_tokens(emitter, read.element); break;
    case OF_RIPE_TOKENS:
        listen_to(emitter, element_signal(read.element, OWN));
        listen_to(emitter, element_signal(read.element, LOSS));
        break;
    case OF_REGISTER: listen_to_register(lowering, &read); break;
    case OF_GRID: listen_to(emitter, lowering->flow_signal); break;
    case OF_ATTRIBUTE: /* the loss of a token brings another to the front */
        EACH (arc, lowering->token_sources) listen_to_tokens(emitter, arc.position);
        break;
    case OF_CLOCK: /* the comparison around it sets an alarm */
    case OF_GATE:  /* it is written out */
    case OF_LOCAL:
    case OF_STREAM:
    case OF_CHANNEL:
    case OF_NOTHING: break;
    }
}

void raise_write(Lowering *lowering, Effect write, Word index) {
    if (write.subject != OF_REGISTER) return;

    if (write.element->length) raise_cell(lowering, write.node, index);
    raise_signal(&lowering->emitter, element_signal(write.element, GAIN));
}
