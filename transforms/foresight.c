#include "transforms/foresight.h"

#include "model/inspect.h"
#include "model/walk.h"

/* Only for comparing with zero and with its like; NAN unless it is a constant. */
static double number_of(const Expression *node) {
    return is_constant(node) ? value_as_real(node->value, node->type, DEFAULT_RESOLUTION) : NAN;
}

/* Whether it can be computed ahead of time without a fault. Only an attribute can make it negative. */
static bool is_foreseeable(GHashTable *barred, const Expression *node) {
    const Expression *const *operands = node->operands;
    if (is_draw(node->op) && barred && g_hash_table_contains(barred, node->stream)) return false;
    switch (node->op) {
    case OP_NOW:
    case OP_ATTRIBUTE: return true;
    case OP_CONSTANT: return number_of(node) >= 0;
    case OP_TO_TIME: return is_foreseeable(barred, operands[0]);
    case OP_ADD:
        return node->type != TYPE_INT && is_foreseeable(barred, operands[0]) && is_foreseeable(barred, operands[1]);
    case OP_EXPONENTIAL: return number_of(operands[0]) > 0;
    case OP_ERLANG:
        return number_of(operands[0]) >= 1 && fmod(number_of(operands[0]), 1) == 0 && number_of(operands[1]) > 0;
    case OP_LOGNORMAL: return isfinite(number_of(operands[0])) && number_of(operands[1]) >= 0;
    case OP_TRIANGULAR:
        return number_of(operands[0]) >= 0 && number_of(operands[1]) >= number_of(operands[0]) &&
               number_of(operands[2]) >= number_of(operands[1]);
    case OP_WEIBULL:
    case OP_GAMMA: return number_of(operands[0]) > 0 && number_of(operands[1]) > 0;
    case OP_UNIFORM:
    case OP_UNIFORM_INT: return number_of(operands[0]) >= 0 && number_of(operands[1]) >= number_of(operands[0]);
    default: return false;
    }
}

bool only_sets_attributes(GHashTable *barred, Block block) {
    EACH (statement, block)
        if (statement.kind != STATEMENT_ASSIGN || statement.target->op != OP_ATTRIBUTE ||
            !is_foreseeable(barred, statement.value))
            return false;
    return true;
}

/* A delay that is too fine for the clock stays, so that a run still refuses it. */
bool has_foreseeable_delay(GHashTable *barred, const Element *stage, Resolution resolution) {
    const Expression *delay = stage->delay;
    return delay && is_foreseeable(barred, delay) && !(delay->traits & (READS_TOKEN | READS_NOW)) &&
           (delay->type != TYPE_REAL || exact_ticks(expression_mean(delay, resolution), resolution) >= FINEST_DELAY);
}

bool is_above_zero(const Expression *delay) {
    switch (delay->op) {
    case OP_CONSTANT: return number_of(delay) > 0;
    case OP_ADD: return is_above_zero(delay->operands[0]) || is_above_zero(delay->operands[1]);
    case OP_TO_TIME:
    case OP_UNIFORM:
    case OP_UNIFORM_INT:
    case OP_TRIANGULAR: return is_above_zero(delay->operands[0]);
    default: return true; /* the other draws are never zero */
    }
}

static const Expression *replace_now(void *context, const Expression *node) {
    return node->op == OP_NOW ? context : node;
}

void append_as_of(Builder *builder, Block *block, Block statements, const Expression *time) {
    EACH (statement, statements) {
        statement.value = map_expression(builder, statement.value, replace_now, (void *)time);
        PUSH(builder->net->arena, *block, statement);
    }
}
