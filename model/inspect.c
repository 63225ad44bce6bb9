#include "model/inspect.h"

bool expression_equal(const Expression *a, const Expression *b) {
    if (!a || !b) return a == b;
    if (a->op != b->op || a->type != b->type || a->count != b->count || a->value.bits != b->value.bits) return false;
    if (is_draw(a->op) ? !g_str_equal(a->stream, b->stream) : !is_constant(a) && a->attribute != b->attribute)
        return false;
    for (uint32_t i = 0; i < a->count; i++)
        if (!expression_equal(a->operands[i], b->operands[i])) return false;
    return true;
}

uint32_t expression_hash(const Expression *expression) {
    uint64_t hash = expression->op + 31 * expression->value.bits;
    for (uint32_t i = 0; i < expression->count; i++) hash = hash * 1000003 + expression_hash(expression->operands[i]);
    return (uint32_t)(hash ^ hash >> 32);
}

static bool node_can_fail(const Expression *node) {
    switch (node->op) {
    case OP_GATE: return expression_can_fail(node->element->condition);
    case OP_CELL: return !is_constant(node->operands[0]) || node->operands[0]->value.bits >= node->element->length;
    case OP_DIVIDE:
    case OP_REMAINDER:
    case OP_QUOTIENT:
        return !is_constant(node->operands[1]) ||
               value_as_real(node->operands[1]->value, node->operands[1]->type, DEFAULT_RESOLUTION) == 0;
    case OP_POWER: return node->type == TYPE_REAL;
    default: return is_draw(node->op);
    }
}

bool expression_can_fail(const Expression *expression) {
    for (uint32_t i = 0; i < expression->count; i++)
        if (expression_can_fail(expression->operands[i])) return true;
    return node_can_fail(expression);
}

void collect_conjuncts(Arena *arena, const Expression *condition, Expressions *conjuncts) {
    if (!condition) return;
    if (condition->op != OP_AND) {
        PUSH(arena, *conjuncts, condition);
        return;
    }
    collect_conjuncts(arena, condition->operands[0], conjuncts);
    collect_conjuncts(arena, condition->operands[1], conjuncts);
}

/* The coefficient of `now` in a sum, a difference or (as left minus right) a comparison. */
static int slope(const Expression *node) {
    if (node->op == OP_NOW) return 1;
    if (node->op == OP_NEGATE) return -slope(node->operands[0]);
    if (node->op != OP_ADD && node->op != OP_SUBTRACT && !is_comparison(node->op)) return 0;
    bool left = node->operands[0]->traits & READS_NOW, right = node->operands[1]->traits & READS_NOW;
    if (left == right) return 0;
    if (left) return slope(node->operands[0]);
    return node->op == OP_ADD ? slope(node->operands[1]) : -slope(node->operands[1]);
}

int comparison_slope(const Expression *comparison) {
    return is_comparison(comparison->op) && comparison->operands[0]->type == TYPE_TIME ? slope(comparison) : 0;
}

/* Different draws are independent, so means multiply too. */
static double operation_mean(const Expression *node, Resolution resolution) {
    const Expression *const *operands = node->operands;
    switch (node->op) {
    case OP_TO_REAL:
    case OP_TO_TIME: return expression_mean(operands[0], resolution);
    case OP_ADD: return expression_mean(operands[0], resolution) + expression_mean(operands[1], resolution);
    case OP_SUBTRACT: return expression_mean(operands[0], resolution) - expression_mean(operands[1], resolution);
    case OP_MULTIPLY: return expression_mean(operands[0], resolution) * expression_mean(operands[1], resolution);
    case OP_DIVIDE:
        return is_constant(operands[1]) ? expression_mean(operands[0], resolution) / operands[1]->value.real : NAN;
    case OP_IF: break;
    default: return NAN;
    }
    double chance = expression_mean(operands[0], resolution);
    return (chance != 0 ? chance * expression_mean(operands[1], resolution) : 0) +
           (chance != 1 ? (1 - chance) * expression_mean(operands[2], resolution) : 0);
}

double expression_mean(const Expression *expression, Resolution resolution) {
    if (is_constant(expression)) return value_as_real(expression->value, expression->type, resolution);
    if (!is_draw(expression->op) || expression->op == OP_DISCRETE) return operation_mean(expression, resolution);
    double given[3] = {0};
    for (uint32_t i = 0; i < expression->count; i++)
        given[i] = is_constant(expression->operands[i]) ? expression_mean(expression->operands[i], resolution) : NAN;
    switch (expression->op) {
    case OP_UNIFORM:
    case OP_UNIFORM_INT: return (given[0] + given[1]) / 2;
    case OP_ERLANG: return given[1];
    case OP_LOGNORMAL: return exp(given[0] + given[1] * given[1] / 2);
    case OP_GAMMA: return given[0] * given[1];
    case OP_WEIBULL: return given[1] * tgamma(1 + 1 / given[0]);
    case OP_TRIANGULAR: return (given[0] + given[1] + given[2]) / 3;
    case OP_PARETO: return given[0] <= 1 ? INFINITY : given[0] * given[1] / (given[0] - 1);
    default: return given[0];
    }
}

bool is_never_negative(const Expression *expression) {
    const Expression *const *operands = expression->operands;
    switch (expression->op) {
    case OP_CONSTANT: return value_as_real(expression->value, expression->type, DEFAULT_RESOLUTION) >= 0;
    case OP_COUNT:
    case OP_ABS:
    case OP_EXP: return true;
    case OP_TO_REAL:
    case OP_TO_TIME: return is_never_negative(operands[0]);
    case OP_MAX: return is_never_negative(operands[0]) || is_never_negative(operands[1]);
    case OP_IF: return is_never_negative(operands[1]) && is_never_negative(operands[2]);
    case OP_ADD:
    case OP_MULTIPLY:
    case OP_DIVIDE:
    case OP_QUOTIENT:
    case OP_MIN: return is_never_negative(operands[0]) && is_never_negative(operands[1]);
    default: return false;
    }
}

const Expression *settled_branch(const Expression *expression) {
    while (expression->op == OP_IF && is_constant(expression->operands[0]))
        expression = expression->operands[expression->operands[0]->value.integer ? 1 : 2];
    return expression;
}
