/* A costly formula over arrays that never change, such as `log(median[kind])`, is worked out beforehand for each index.
 * That takes the same arithmetic as a run would, so it gives the same bits. */
#include "engine/lower/lowering.h"
#include "model/inspect.h"

enum {
    LARGEST_TABULATED_FORMULA = 64,
    MOST_CELLS = 1 << 18, /* if every element of the net had such a table */
};

static bool is_costly(const Expression *node) { return node->type == TYPE_REAL && operator_facts(node->op)->is_costly; }

/* Whether it reads only fixed arrays of one length, at one index. `first` becomes the cell that is read first. */
static bool follows_one_index(const Uses *uses, const Expression *node, const Expression **first) {
    if (node->op == OP_CELL) {
        if (!*first) *first = node;
        return !use_count(uses, node->element, USE_WRITES) && node->element->length == (*first)->element->length &&
               expression_equal(node->operands[0], (*first)->operands[0]);
    }

    bool reads_every_operand = node->op > OP_AND;
    if (!reads_every_operand) return is_constant(node);
    for (uint32_t i = 0; i < node->count; i++)
        if (!follows_one_index(uses, node->operands[i], first)) return false;
    return true;
}

static Value initial_cell(const void *index, const Expression *cell) {
    Expressions values = cell->element->values;
    return values.items[*(const uint32_t *)index % values.count]->value;
}

Word lower_from_table(Lowering *lowering, const Expression *formula) {
    if (lowering->options.plain || !is_costly(formula) || formula->size > LARGEST_TABULATED_FORMULA) return 0;

    const Expression *cell = NULL;
    if (formula->traits & (DRAWS | CALLS) || !follows_one_index(lowering->uses, formula, &cell) || !cell) return 0;
    uint32_t length = cell->element->length;
    if ((uint64_t)length * lowering->net->elements.count > MOST_CELLS) return 0;

    /* A fault is left to the run that reaches it. */
    Emitter *emitter = &lowering->emitter;
    Value *values = NEW_ARRAY(emitter->scratch, Value, length);
    for (uint32_t i = 0; i < length; i++)
        if (expression_evaluate(formula, &(Evaluation){lowering->net->resolution, initial_cell, &i}, &values[i]))
            return 0;

    Word table = new_state(emitter, length);
    memcpy(&emitter->program->words.items[table], values, length * sizeof *values);
    Word index = lower_value(lowering, cell->operands[0]);
    emitter->site = &cell->location;
    return COMPUTE(emitter, DO_LOAD_CELL, (int32_t)length, .a = table, .b = index);
}
