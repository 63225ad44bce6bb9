#include "model/inspect.h"

bool expression_equal(const Expression *a, const Expression *b) {
    if (!a || !b) return a == b;
    if (a->op != b->op || a->type != b->type || a->count != b->count) return false;
    if (has_table(a) ? !tables_equal(a->table, b->table) : a->value.bits != b->value.bits) return false;
    if (is_draw(a->op) ? !g_str_equal(a->stream, b->stream) : !is_constant(a) && a->attribute != b->attribute)
        return false;
    for (uint32_t i = 0; i < a->count; i++)
        if (!expression_equal(a->operands[i], b->operands[i])) return false;
    return true;
}

uint32_t expression_hash(const Expression *expression) {
    uint64_t hash = expression->op + 31 * (has_table(expression) ? expression->table->count : expression->value.bits);
    for (uint32_t i = 0; i < expression->count; i++) hash = hash * 1000003 + expression_hash(expression->operands[i]);
    return (uint32_t)(hash ^ hash >> 32);
}

static double number_of(const Expression *node, Resolution resolution) {
    return is_constant(node) ? value_as_real(node->value, node->type, resolution) : NAN;
}

static bool node_can_fail(const Expression *node) {
    if (node->op == OP_GATE) return expression_can_fail(node->element->condition);
    if (node->op == OP_CELL)
        return !is_constant(node->operands[0]) || node->operands[0]->value.bits >= node->element->length;

    switch (operator_facts(node->op)->failure) {
    case FAILS_NEVER: return false;
    case FAILS_ON_ZERO_DIVISOR:
        return !is_constant(node->operands[1]) || number_of(node->operands[1], DEFAULT_RESOLUTION) == 0;
    case FAILS_ON_REALS: return node->type == TYPE_REAL;
    default: return true;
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

static void read_parameters(const Expression *draw, double *given) {
    for (uint32_t i = 0; i < MIN(draw->count, MOST_LAW_PARAMETERS); i++)
        given[i] = number_of(draw->operands[i], DEFAULT_RESOLUTION);
}

double expression_mean(const Expression *expression, Resolution resolution) {
    if (is_constant(expression)) return number_of(expression, resolution);
    const DrawLaw *law = &operator_facts(expression->op)->law;
    if (!law->mean) return operation_mean(expression, resolution);

    double given[MOST_LAW_PARAMETERS] = {};
    read_parameters(expression, given);
    return law->mean(given);
}

bool has_heavy_tail(const Expression *draw) {
    const DrawLaw *law = &operator_facts(draw->op)->law;
    double given[MOST_LAW_PARAMETERS] = {};
    read_parameters(draw, given);
    return law->has_heavy_tail && law->has_heavy_tail(given);
}

bool is_sure_draw(const Expression *draw) {
    const OperatorFacts *facts = operator_facts(draw->op);
    bool has_weight = facts->support != LIES_AMONG_INDICES;
    for (uint32_t i = 0; i < draw->count; i++) {
        Value value = draw->operands[i]->value;
        if (!is_constant(draw->operands[i]) || !is_in_domain(parameter_domain(draw->op, i), value, value)) return false;
        if (i && !is_in_domain(facts->law.order, draw->operands[i - 1]->value, value)) return false;
        if (!isfinite(number_of(draw->operands[i], DEFAULT_RESOLUTION))) return false;
        has_weight |= value.real > 0;
    }
    return has_weight;
}

bool is_never_negative(const Expression *expression) {
    const Expression *const *operands = expression->operands;
    if (is_constant(expression)) return number_of(expression, DEFAULT_RESOLUTION) >= 0;
    if (expression->op == OP_COUNT) return true;
    if (expression->op == OP_LOOKUP)
        return value_as_real(expression->table->least, expression->type, DEFAULT_RESOLUTION) >= 0;
    if (expression->op == OP_IF) return is_never_negative(operands[1]) && is_never_negative(operands[2]);

    switch (operator_facts(expression->op)->support) {
    case LIES_ANYWHERE: return false;
    case LIES_BETWEEN_OPERANDS: return is_never_negative(operands[0]);
    case LIES_FROM_ZERO_IF_ANY: return is_never_negative(operands[0]) || is_never_negative(operands[1]);
    case LIES_FROM_ZERO_IF_ALL:
        return is_never_negative(operands[0]) && (expression->count == 1 || is_never_negative(operands[1]));
    default: return true;
    }
}

const Expression *settled_branch(const Expression *expression) {
    while (expression->op == OP_IF && is_constant(expression->operands[0]))
        expression = expression->operands[expression->operands[0]->value.integer ? 1 : 2];
    return expression;
}
