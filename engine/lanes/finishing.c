/* From terms to the code of a step. */
#include "engine/lanes/terms.h"

/* As an int, a mask is -1 or 0 already. */
static void count_by_masks(Terms *terms) {
    EACH_AT (sum, terms->code) {
        LaneInstruction amount = terms->code.items[sum->b];
        if (sum->kind != KIND_INTEGER || (sum->op != IN_LANES_ADD && sum->op != IN_LANES_SUBTRACT)) continue;
        if (amount.op != IN_LANES_AND || constant_or_nan(terms, amount.b) != 1) continue;

        sum->op = sum->op == IN_LANES_ADD ? IN_LANES_SUBTRACT : IN_LANES_ADD;
        sum->b = amount.a;
    }
}

static uint64_t bits_of(double value, LaneKind kind) {
    if (kind == KIND_DOUBLE) return (Value){.real = value}.bits;

    union {
        float single;
        int32_t integer;
        uint32_t bits;
    } narrow;
    if (kind == KIND_SINGLE) narrow.single = (float)value;
    else narrow.integer = (int32_t)CLAMP(value, INT32_MIN, INT32_MAX);
    return (uint64_t)narrow.bits << 32 | narrow.bits;
}

static bool *needed_terms(const Terms *terms) {
    bool *is_needed = NEW_ARRAY(terms->arena, bool, terms->code.count);
    for (Term term = terms->code.count; term-- > 0;) {
        LaneInstruction instruction = terms->code.items[term];
        is_needed[term] |= instruction.op == IN_LANES_STORE;
        EACH_OPERAND(operand, instruction) is_needed[operand] |= is_needed[term];
    }
    return is_needed;
}

/* By term, the stores that follow it: each as early as it can be, once its column has been read for the last time. */
static Numbers *place_stores(const Terms *terms, const bool *is_needed, uint32_t columns) {
    const LaneInstruction *code = terms->code.items;
    Term *last_readers = NEW_ARRAY(terms->arena, Term, columns);
    for (Term term = 0; term < terms->code.count; term++) EACH_OPERAND(operand, code[term])
    if (is_needed[term] && code[operand].op == IN_LANES_LOAD) last_readers[code[operand].n] = term;

    Numbers *stores = NEW_ARRAY(terms->arena, Numbers, terms->code.count);
    for (Term term = 0; term < terms->code.count; term++)
        if (code[term].op == IN_LANES_STORE)
            PUSH(terms->arena, stores[MAX(code[term].a, last_readers[code[term].n])], term);
    return stores;
}

static void move_term(const Terms *terms, Term term, Term *numbers, LaneStep *step) {
    LaneInstruction old = terms->code.items[term];
    LaneInstruction instruction = {old.op, old.kind, old.n, numbers[old.a], numbers[old.b], numbers[old.c]};
    if (old.op == IN_LANES_CONSTANT) {
        instruction.n = step->constants.count;
        PUSH(terms->arena, step->constants, bits_of(terms->constants.items[old.n], old.kind));
    }
    numbers[term] = step->code.count;
    PUSH(terms->arena, step->code, instruction);
}

void terms_finish(Terms *terms, LaneStep *step) {
    count_by_masks(terms);
    const bool *is_needed = needed_terms(terms);
    const Numbers *stores = place_stores(terms, is_needed, step->columns.count);
    Term *numbers = NEW_ARRAY(terms->arena, Term, terms->code.count);
    for (Term term = 0; term < terms->code.count; term++) {
        if (is_needed[term] && terms->code.items[term].op != IN_LANES_STORE) move_term(terms, term, numbers, step);
        EACH (store, stores[term]) move_term(terms, store, numbers, step);
    }
}
