#include "analyzer/effects/flows.h"

#include "model/walk.h"

static void mark_input(void *context, const Expression *node) {
    bool *inputs = context;
    if (reads_element(node)) inputs[node->element->id] = true;
}

const bool *flow_inputs(const Net *net, Arena *arena) {
    if (!net_has_flows(net)) return NULL;
    bool *inputs = NEW_ARRAY(arena, bool, net->elements.count);
    EACH (element, net->elements) {
        if (element->kind != ELEMENT_REGISTER || !element->flow || element->removed) continue;
        inputs[element->id] = true;
        visit_nodes_and_gates(element->flow, mark_input, inputs);
    }
    return inputs;
}

static bool writes_input(const bool *inputs, Block block) {
    EACH (statement, block)
        if ((statement.target && reads_element(statement.target) && inputs[statement.target->element->id]) ||
            writes_input(inputs, statement.body) || writes_input(inputs, statement.otherwise))
            return true;
    return false;
}

static bool reaches_input(const bool *inputs, Arcs arcs) {
    EACH (arc, arcs)
        if (inputs[arc.position->id]) return true;
    return false;
}

bool advances_flows(const bool *inputs, const Element *event, bool start) {
    if (!inputs) return false;
    if (inputs[event->id] || writes_input(inputs, start ? event->start : event->finish)) return true;
    return ((start || event->kind == ELEMENT_TRANSITION) && reaches_input(inputs, event->from)) ||
           (!start && reaches_input(inputs, event->to));
}
