#include "analyzer/values/time_shift.h"

#include "analyzer/effects/liveness.h"
#include "model/walk.h"

typedef struct {
    TimeShift shift;
    GHashTable *locals; /* those that hold instants */
    bool changed;
} Inference;

/* By how many times d the value grows when the clock is later by d. */
static int drift(Inference *inference, const Expression *node) {
    TimeShift *shift = &inference->shift;
    int drifts[3] = {0};
    bool any = false;
    for (uint32_t i = 0; i < node->count; i++) any |= (drifts[MIN(i, 2)] = drift(inference, node->operands[i])) != 0;
    switch (node->op) {
    case OP_NOW: return 1;
    case OP_REGISTER:
    case OP_CELL: return shift->registers[node->element->id];
    case OP_TAKEN:
    case OP_ATTRIBUTE: return shift->attributes[node->attribute->index];
    case OP_LOCAL: return g_hash_table_contains(inference->locals, node->local);
    case OP_HEAD:
        shift->invariant &= !shift->attributes[node->attribute->index];
        return 0; /* zero if empty, at any time */
    case OP_ADD: return drifts[0] + drifts[1];
    case OP_SUBTRACT: return drifts[0] - drifts[1];
    case OP_NEGATE: return -drifts[0];

    case OP_IF: shift->invariant &= drifts[1] == drifts[2]; return drifts[1];
    case OP_MIN:
    case OP_MAX: shift->invariant &= drifts[0] == drifts[1]; return drifts[0];
    default: shift->invariant &= is_comparison(node->op) ? drifts[0] == drifts[1] : !any; return 0;
    }
}

static void store(Inference *inference, bool *is_instant, const Expression *value) {
    int found = drift(inference, value);
    inference->changed |= found == 1 && !*is_instant;
    *is_instant |= found == 1;
    inference->shift.invariant &= found == *is_instant;
}

static void infer_statement(void *context, Statement *statement) {
    Inference *inference = context;
    const Expression *target = statement->target;
    bool other = target && target->op == OP_LOCAL && g_hash_table_contains(inference->locals, target->local);
    bool *place = &other;
    if (statement->channel) place = &inference->shift.channels[statement->channel->id];
    else if (target && reads_element(target)) place = &inference->shift.registers[target->element->id];
    else if (target && target->op == OP_ATTRIBUTE) place = &inference->shift.attributes[target->attribute->index];

    store(inference, place, statement->value);
    if (other && target) g_hash_table_add(inference->locals, (void *)target->local);
    if (target) drift(inference, target);
    if (statement->last) drift(inference, statement->last);
}

static void infer_clause(void *context, Role role, const Expression **slot) {
    Inference *inference = context;
    if (drift(inference, *slot) && role != ROLE_KEY) inference->shift.invariant = false;
}

static void infer_once(Inference *inference, const Net *net) {
    EACH (element, net->elements) {
        visit_clauses(element, infer_clause, inference);
        visit_statements(element, infer_statement, inference);
        if (is_position(element) && element->key)
            inference->shift.keys[element->id] = drift(inference, element->key) == 1;
        if (is_position(element) && element->key)
            inference->shift.invariant &= drift(inference, element->key) == inference->shift.keys[element->id];
    }
    EACH (channel, net->channels)
        if (channel->watched) store(inference, &inference->shift.channels[channel->id], channel->watched);
    EACH (stop, net->stops) drift(inference, stop);
}

TimeShift time_shift_of(const Net *net, Arena *arena) {
    Inference inference = {{false, NEW_ARRAY(arena, bool, net->attributes.count),
                            NEW_ARRAY(arena, bool, net->elements.count), NEW_ARRAY(arena, bool, net->channels.count),
                            NEW_ARRAY(arena, bool, net->elements.count)},
                           arena_pointer_table(arena),
                           true};
    for (unsigned round = 0; inference.changed && round < 100; round++) {
        inference.changed = false;
        inference.shift.invariant = !net->step;
        infer_once(&inference, net);
    }
    inference.shift.invariant &= !inference.changed;
    /* A new token's attributes are zero at any time, so none that holds instants may be read before it is set. */
    const AttributeSet *live = live_attributes(net, uses_new(net, arena), arena);
    EACH (event, net->elements) {
        if (!is_event(event) || (event->from.count && is_constant(event->from.items[0].count) &&
                                 !is_integer(event->from.items[0].count, 0)))
            continue;
        AttributeSet needed = attributes_needed_by(event, live);
        EACH (attribute, net->attributes)
            inference.shift.invariant &=
                !(inference.shift.attributes[attribute->index] && has_attribute(&needed, attribute));
    }
    return inference.shift;
}
