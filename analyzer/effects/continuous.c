#include "analyzer/effects/continuous.h"

#include "analyzer/effects/effects.h"

static void mark_input(void *context, const Effect *effect) {
    bool *inputs = context;
    if (effect->element) inputs[effect->element->id] = true;
}

const bool *flow_inputs(const Net *net, Arena *arena) {
    if (!net_has_flows(net)) return nullptr;

    bool *inputs = NEW_ARRAY(arena, bool, net->elements.count);
    EACH_PRESENT (element, net)
        if (element->kind == ELEMENT_REGISTER)
            visit_effects(element, (EffectVisitor){mark_input, inputs, .enters_gates = true});
    return inputs;
}

typedef struct {
    const bool *inputs;
    bool start, changes_input;
} Query;

static void note_change(void *context, const Effect *effect) {
    Query *query = context;
    bool changes = effect->element && effect->access != ACCESS_READ && effect->origin.at_start == query->start;
    query->changes_input |= changes && query->inputs[effect->element->id];
}

bool advances_flows(const bool *inputs, const Element *event, bool start) {
    Query query = {inputs, start && event->kind == ELEMENT_ACTIVITY, false};
    if (inputs) visit_effects(event, (EffectVisitor){note_change, &query});
    return query.changes_input;
}
