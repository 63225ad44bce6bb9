/* Continuous registers. */
#include "tests/support/reference_state.h"

static bool is_continuous(const Element *element) { return element->kind == ELEMENT_REGISTER && element->flow; }

static bool reads(const Expression *node, const Element *element) {
    if (reads_element(node) && node->element == element) return true;
    if (node->op == OP_GATE) return reads(node->element->condition, element);
    for (uint32_t i = 0; i < node->count; i++)
        if (reads(node->operands[i], element)) return true;
    return false;
}

bool reference_flows_read(const Reference *run, const Element *element) {
    EACH (other, run->net->elements)
        if (is_continuous(other) && reads(other->flow, element)) return true;
    return false;
}

static bool assigns_to_flows(const Reference *run, Block block) {
    EACH_AT (statement, block) {
        const Expression *target = statement->target;
        if (target && reads_element(target) &&
            (is_continuous(target->element) || reference_flows_read(run, target->element)))
            return true;
        if (assigns_to_flows(run, statement->body) || assigns_to_flows(run, statement->otherwise)) return true;
    }
    return false;
}

static bool leads_to_flows(const Reference *run, Arcs arcs) {
    EACH (arc, arcs)
        if (reference_flows_read(run, arc.position)) return true;
    return false;
}

bool reference_disturbs_flows(const Reference *run, const Move *move) {
    const Element *event = move->event;
    return reference_flows_read(run, event) || (move->phase != PHASE_FINISH && leads_to_flows(run, event->from)) ||
           (move->phase != PHASE_START && leads_to_flows(run, event->to)) ||
           assigns_to_flows(run, move->phase == PHASE_START ? event->start : event->finish);
}

/* The derivatives, by element id, at the time `at` and the state `start + span * slopes`. */
static double *derivatives(Reference *run, int64_t at, const double *start, double span, const double *slopes) {
    Elements elements = run->net->elements;
    double *found = NEW_ARRAY(run->arena, double, elements.count);
    EACH (element, elements)
        if (slopes && is_continuous(element))
            state_of(run, element)->cells->real = start[element->id] + span * slopes[element->id];

    run->lag = run->now - at;
    EACH (element, elements)
        if (is_continuous(element)) found[element->id] = real_value(run, element->flow, nullptr);
    return found;
}

void reference_flow(Reference *run) {
    int64_t from = run->flowed_until, to = run->now, middle = from + (to - from) / 2;
    if (from == to) return;
    run->flowed_until = to;

    double *start = NEW_ARRAY(run->arena, double, run->net->elements.count);
    EACH (element, run->net->elements)
        if (is_continuous(element)) start[element->id] = state_of(run, element)->cells->real;

    double h = units_of((double)(to - from), run->net->resolution);
    const double *k1 = derivatives(run, from, start, 0, nullptr), *k2 = derivatives(run, middle, start, h / 2, k1);
    const double *k3 = derivatives(run, middle, start, h / 2, k2), *k4 = derivatives(run, to, start, h, k3);
    EACH (element, run->net->elements) {
        uint32_t i = element->id;
        if (is_continuous(element))
            state_of(run, element)->cells->real = start[i] + h / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
    }
}
