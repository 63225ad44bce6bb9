/* A costly formula over arrays that never change, such as `log(median[kind])`, is worked out beforehand for each index.
 * That takes the same arithmetic as a run would, so it gives the same bits. */
#include "engine/lower/lowering.h"
#include "model/inspect.h"

enum {
    LARGEST_TABULATED_FORMULA = 64,
    MOST_CELLS = 1 << 18, /* if every element of the net had such a table */
};

static bool is_costly(const Expression *node) { return node->type == TYPE_REAL && operator_facts(node->op)->is_costly; }

static bool is_indexed(const Expression *node) {
    return node->op == OP_CELL || (node->op == OP_LOOKUP && node->count == 1);
}

static uint32_t length_of(const Expression *cell) {
    return cell->op == OP_CELL ? cell->element->length : cell->table->count;
}

/* Whether it reads only fixed arrays of one length, at one index. `first` becomes the cell that is read first. */
static bool follows_one_index(const Uses *uses, const Expression *node, const Expression **first) {
    if (is_indexed(node)) {
        if (!*first) *first = node;
        bool is_fixed = node->op == OP_LOOKUP || !use_count(uses, node->element, USE_WRITES);
        return is_fixed && length_of(node) == length_of(*first) &&
               expression_equal(node->operands[0], (*first)->operands[0]);
    }

    bool is_primitive = node->op > OP_AND && !is_form(node->op) && !is_extreme_index(node->op);
    if (!is_primitive) return is_constant(node);
    for (uint32_t i = 0; i < node->count; i++)
        if (!follows_one_index(uses, node->operands[i], first)) return false;
    return true;
}

static Fault evaluate_at(const Expression *node, uint32_t index, Resolution resolution, Value *result) {
    if (is_constant(node)) *result = node->value;
    if (node->op == OP_LOOKUP) *result = node->table->values[index];
    if (node->op == OP_CELL) *result = node->element->values.items[index % node->element->values.count]->value;
    if (is_constant(node) || is_indexed(node)) return FAULT_NONE;

    Value operands[2] = {};
    for (uint32_t i = 0; i < node->count; i++) {
        Fault fault = evaluate_at(node->operands[i], index, resolution, &operands[i]);
        if (fault) return fault;
    }
    return primitive_apply(operator_primitive(node->op, node->operands[0]->type), operands[0], operands[1], resolution,
                           result);
}

Word lower_from_table(Lowering *lowering, const Expression *formula) {
    if (lowering->options.plain || !is_costly(formula) || formula->size > LARGEST_TABULATED_FORMULA) return 0;

    const Expression *cell = nullptr;
    if (formula->traits & (DRAWS | CALLS) || !follows_one_index(lowering->uses, formula, &cell) || !cell) return 0;
    uint32_t length = length_of(cell);
    if ((uint64_t)length * lowering->net->elements.count > MOST_CELLS) return 0;

    /* A fault is left to the run that reaches it. */
    Emitter *emitter = &lowering->emitter;
    Value *values = NEW_ARRAY(emitter->scratch, Value, length);
    for (uint32_t i = 0; i < length; i++)
        if (evaluate_at(formula, i, lowering->net->resolution, &values[i])) return 0;

    Word table = new_state(emitter, length);
    memcpy(&emitter->program->words.items[table], values, length * sizeof *values);
    Word index = lower_value(lowering, cell->operands[0]);
    emitter->site = &cell->location;
    return COMPUTE(emitter, DO_LOAD_CELL, (int32_t)length, .a = table, .b = index);
}
