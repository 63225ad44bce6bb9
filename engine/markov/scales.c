/* A constant factor of a rate or a delay changes no state, so it is set apart. What is left is plainer too: any scaled
 * exponential delay becomes `exponential(1)`, which the lowering needs no plan for. */
#include "engine/markov/markov.h"
#include "model/inspect.h"

static bool is_factor(const Expression *node) {
    return is_constant(node) && node->type == TYPE_REAL && node->value.real > 1e-100 && node->value.real < 1e100;
}

static const Expression *unscaled(Builder *builder, const Expression *node, double *factor) {
    node = settled_branch(node);
    if (is_factor(node)) {
        *factor *= node->value.real;
        return make_real(builder, 1);
    }

    const Expression *const *operands = node->operands;
    bool is_real =
        node->type == TYPE_REAL && node->count == 2 && operands[0]->type == TYPE_REAL && operands[1]->type == TYPE_REAL;
    if (is_real && node->op == OP_MULTIPLY && (is_factor(operands[0]) || is_factor(operands[1]))) {
        bool is_first = is_factor(operands[0]);
        *factor *= operands[!is_first]->value.real;
        return unscaled(builder, operands[is_first], factor);
    }

    if (!is_real || node->op != OP_DIVIDE || !is_factor(operands[1])) return node;
    *factor /= operands[1]->value.real;
    return unscaled(builder, operands[0], factor);
}

/* Only a delay that is one draw, so that a fixed part still shows its own length. */
static const Expression *unscaled_delay(Builder *builder, const Expression *delay, double *factor) {
    const Expression *draw = settled_branch(delay);
    double outer = 1;
    while (draw->op == OP_TO_TIME || draw->op == OP_DURATION) draw = settled_branch(draw->operands[0]);
    draw = unscaled(builder, draw, &outer);
    if (draw->op != OP_EXPONENTIAL && draw->op != OP_ERLANG && draw->op != OP_GAMMA) return delay;

    const Expression *parameters[] = {draw->operands[0], draw->operands[draw->count - 1]};
    *factor = outer;
    parameters[draw->count - 1] = unscaled(builder, parameters[1], factor);
    return make_like(builder, draw, parameters);
}

const double *take_out_scales(Net *net, Arena *arena) {
    double *scales = NEW_ARRAY(arena, double, net->elements.count);
    LanError *ignored = nullptr;
    EACH (event, net->elements) {
        if (!is_event(event)) continue;

        Builder builder = {net, &ignored, event->location};
        double of_rate = 1, of_delay = 1;
        if (event->rate) event->rate = unscaled(&builder, event->rate, &of_rate);
        if (event->delay) event->delay = unscaled_delay(&builder, event->delay, &of_delay);
        scales[event->id] = of_rate / of_delay;
    }

    lan_error_free(ignored);
    return scales;
}
