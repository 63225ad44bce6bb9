#include "analyzer/values/time_shift.h"

#include "analyzer/effects/liveness.h"
#include "model/walk.h"

typedef struct {
    TimeShift shift;
    GHashTable *locals; /* those that hold instants */
    bool changed;
    Resolution resolution;
    bool adds_to_instants, has_far_times; /* together, they may reach `never`, which does not shift */
} Inference;

static int drift(Inference *inference, const Expression *node);

/* That of the operands from `first` on, which must all have the same. */
static int common_drift(Inference *inference, const Expression *node, uint32_t first) {
    int common = drift(inference, node->operands[first]);
    for (uint32_t i = first + 1; i < node->count; i++) {
        int other = drift(inference, node->operands[i]);
        inference->shift.invariant &= other == common;
    }
    return common;
}

static void require_no_drift(Inference *inference, const Expression *node) {
    if (drift(inference, node)) inference->shift.invariant = false;
}

static int drift_of_sum(Inference *inference, const Expression *node) {
    int left = drift(inference, node->operands[0]), right = drift(inference, node->operands[1]);
    int sum = node->op == OP_ADD ? left + right : left - right;
    inference->adds_to_instants |= sum != 0;
    return sum;
}

/* A register that is only ever added to, as the due time of a schedule is, shows in no other way what it holds. */
static void note_deadline(Inference *inference, const Expression *clock, const Expression *deadline) {
    if (clock->op != OP_NOW || deadline->op != OP_REGISTER) return;

    bool *is_instant = &inference->shift.registers[deadline->element->id];
    inference->changed |= !*is_instant;
    *is_instant = true;
}

static void note_far_time(Inference *inference, const Expression *node) {
    if ((!is_constant(node) && !has_table(node)) || node->type == TYPE_INT) return;

    double units = value_as_real(has_table(node) ? node->table->most : node->value, node->type, inference->resolution);
    inference->has_far_times |= exact_ticks(units, inference->resolution) >= 0x1p62;
}

/* By how many times d the value grows when the clock is later by d. */
static int drift(Inference *inference, const Expression *node) {
    TimeShift *shift = &inference->shift;
    const Expression *const *operands = node->operands;
    note_far_time(inference, node);
    if (is_comparison(node->op)) {
        note_deadline(inference, operands[0], operands[1]);
        note_deadline(inference, operands[1], operands[0]);
    }
    if (is_comparison(node->op) || is_extreme_index(node->op)) {
        common_drift(inference, node, 0);
        return 0;
    }

    switch (node->op) {
    case OP_NOW: return 1;
    case OP_REGISTER: return shift->registers[node->element->id];
    case OP_CELL: require_no_drift(inference, operands[0]); return shift->registers[node->element->id];
    case OP_TAKEN:
    case OP_ATTRIBUTE: return shift->attributes[node->attribute->index];
    case OP_LOCAL: return g_hash_table_contains(inference->locals, node->local);
    case OP_HEAD:
        shift->invariant &= !shift->attributes[node->attribute->index];
        return 0; /* zero if empty, at any time */
    case OP_ADD:
    case OP_SUBTRACT: return drift_of_sum(inference, node);
    case OP_NEGATE: return -drift(inference, operands[0]);
    case OP_IF:
    case OP_SELECT: require_no_drift(inference, operands[0]); return common_drift(inference, node, 1);
    case OP_MIN:
    case OP_MAX: return common_drift(inference, node, 0);
    case OP_RANKED: /* the keys of all tokens shift alike */
        require_no_drift(inference, operands[0]);
        drift(inference, operands[1]);
        return 0;
    default:
        for (uint32_t i = 0; i < node->count; i++) require_no_drift(inference, operands[i]);
        return 0;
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
                           true,
                           net->resolution};
    for (unsigned round = 0; inference.changed && round < 100; round++) {
        inference.changed = inference.adds_to_instants = false;
        inference.shift.invariant = !net->step;
        infer_once(&inference, net);
    }
    inference.shift.invariant &= !inference.changed && !(inference.adds_to_instants && inference.has_far_times);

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
