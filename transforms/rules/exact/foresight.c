#include "transforms/rules/exact/foresight.h"

#include "model/inspect.h"
#include "model/walk.h"

/* Only for comparing with zero and with its like; NAN unless it is a constant. */
static double number_of(const Expression *node) {
    return is_constant(node) ? value_as_real(node->value, node->type, DEFAULT_RESOLUTION) : NAN;
}

/* Whether it can be computed ahead of time without a fault. Only an attribute can make it negative. A time that
 * is too late becomes `never`, but one that is too early is an error, so at most one term of it may be an attribute. */
static bool is_foreseeable(GHashTable *barred, const Expression *node) {
    const Expression *const *operands = node->operands;
    if (is_draw(node->op) && barred && g_hash_table_contains(barred, node->stream)) return false;
    switch (node->op) {
    case OP_NOW:
    case OP_ATTRIBUTE: return true;
    case OP_CONSTANT: return number_of(node) >= 0;
    case OP_TO_TIME: return !(node->traits & READS_TOKEN) && is_foreseeable(barred, operands[0]);
    case OP_ADD:
        if (node->type == TYPE_TIME && operands[0]->traits & operands[1]->traits & READS_TOKEN) return false;
        return node->type != TYPE_INT && is_foreseeable(barred, operands[0]) && is_foreseeable(barred, operands[1]);
    default: return is_draw(node->op) && is_sure_draw(node) && is_never_negative(node);
    }
}

static bool is_coarse_enough(const Expression *span, Resolution resolution) {
    return exact_ticks(expression_mean(span, resolution), resolution) >= FINEST_DELAY;
}

typedef struct {
    Resolution resolution;
    bool found;
} FineTimes;

/* A run refuses a time that is made of reals whose mean is too fine for the clock. */
static void note_fine_time(void *context, const Expression *node) {
    FineTimes *fine = context;
    if (node->op != OP_TO_TIME || node->operands[0]->type != TYPE_REAL) return;
    fine->found |= !is_coarse_enough(node->operands[0], fine->resolution);
}

static bool may_make_fine_time(const Expression *value, Resolution resolution) {
    FineTimes fine = {resolution, false};
    visit_nodes(value, note_fine_time, &fine);
    return fine.found;
}

bool only_sets_attributes(GHashTable *barred, Block block, Resolution resolution) {
    EACH (statement, block)
        if (statement.kind != STATEMENT_ASSIGN || statement.target->op != OP_ATTRIBUTE ||
            !is_foreseeable(barred, statement.value) || may_make_fine_time(statement.value, resolution))
            return false;
    return true;
}

bool is_in_whole_ticks(const Expression *delay, Resolution resolution) {
    return delay->type == TYPE_TIME || (delay->type == TYPE_INT && resolution.numerator == 1);
}

/* A delay that is too fine for the clock stays, so that a run still refuses it. */
bool has_foreseeable_delay(GHashTable *barred, const Element *stage, Resolution resolution) {
    const Expression *delay = stage->delay;
    if (!delay || !is_foreseeable(barred, delay) || delay->traits & (READS_TOKEN | READS_NOW)) return false;
    return is_in_whole_ticks(delay, resolution) ? !may_make_fine_time(delay, resolution)
                                                : is_coarse_enough(delay, resolution);
}

bool is_above_zero(const Expression *delay) {
    if (is_constant(delay)) return number_of(delay) > 0;
    if (delay->op == OP_ADD) return is_above_zero(delay->operands[0]) || is_above_zero(delay->operands[1]);

    Support support = operator_facts(delay->op)->support;
    if (delay->op == OP_TO_TIME || support == LIES_BETWEEN_OPERANDS) return is_above_zero(delay->operands[0]);
    return support == LIES_ABOVE_ZERO && expression_mean(delay, DEFAULT_RESOLUTION) > 0;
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
