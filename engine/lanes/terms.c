#include "engine/lanes/terms.h"

static guint hash_instruction(const void *key) {
    const LaneInstruction *instruction = key;
    return (((instruction->op * 31U + instruction->n) * 8191 + instruction->a) * 8191 + instruction->b) * 8191 +
           instruction->c;
}

static gboolean same_instruction(const void *a, const void *b) { return !memcmp(a, b, sizeof(LaneInstruction)); }

static bool is_never_below_zero(const Terms *terms, LaneInstruction instruction) {
    if (instruction.op == IN_LANES_CONSTANT) return terms->constants.items[instruction.n] >= 0;

    const bool *is_so = terms->never_negative.items;
    switch (instruction.op) {
    case IN_LANES_ADD:
    case IN_LANES_MULTIPLY: return is_so[instruction.a] && is_so[instruction.b];
    case IN_LANES_AND: return is_so[instruction.b];
    case IN_LANES_SELECT: return is_so[instruction.b] && is_so[instruction.c];
    default: return false;
    }
}

Term new_term(Terms *terms, LaneInstruction instruction) {
    void *known;
    if (g_hash_table_lookup_extended(terms->known, &instruction, nullptr, &known)) return GPOINTER_TO_UINT(known);

    Term term = terms->code.count;
    bool never_negative = is_never_below_zero(terms, instruction);
    PUSH(terms->arena, terms->code, instruction);
    PUSH(terms->arena, terms->never_negative, never_negative);
    PUSH(terms->arena, terms->counts, false);
    g_hash_table_insert(terms->known, arena_duplicate(terms->arena, &instruction, sizeof instruction),
                        GUINT_TO_POINTER(term));
    return term;
}

Term constant_term(Terms *terms, double value) {
    int64_t bits = (Value){.real = value}.integer;
    void *known;
    if (g_hash_table_lookup_extended(terms->known_constants, &bits, nullptr, &known)) return GPOINTER_TO_UINT(known);

    PUSH(terms->arena, terms->constants, value);
    Term term = new_term(terms, (LaneInstruction){IN_LANES_CONSTANT, terms->constants.count - 1});
    g_hash_table_insert(terms->known_constants, arena_duplicate(terms->arena, &bits, sizeof bits),
                        GUINT_TO_POINTER(term));
    return term;
}

bool is_constant_term(const Terms *terms, Term term, double *value) {
    LaneInstruction instruction = terms->code.items[term];
    *value = instruction.op == IN_LANES_CONSTANT ? terms->constants.items[instruction.n] : NAN;
    return instruction.op == IN_LANES_CONSTANT;
}

static double constant_or_nan(const Terms *terms, Term term) {
    double value;
    is_constant_term(terms, term, &value);
    return value;
}

Terms terms_start(Arena *arena) {
    GHashTable *known = g_hash_table_new(hash_instruction, same_instruction);
    Terms terms = {arena, .known = arena_own(arena, known, (GDestroyNotify)g_hash_table_unref),
                   .known_constants = arena_integer_table(arena)};
    constant_term(&terms, 0);
    constant_term(&terms, (Value){.bits = UINT64_MAX}.real);
    return terms;
}

/* ---- Logic ---- */

Term negation(Terms *terms, Term mask) {
    LaneInstruction made = terms->code.items[mask];
    if (mask <= ALL_LANES) return mask == NO_LANES ? ALL_LANES : NO_LANES;
    if (made.op == IN_LANES_NOT) return made.a;
    if (made.op == IN_LANES_EQUAL) return new_term(terms, (LaneInstruction){IN_LANES_UNEQUAL, 0, made.a, made.b});
    if (made.op == IN_LANES_UNEQUAL) return new_term(terms, (LaneInstruction){IN_LANES_EQUAL, 0, made.a, made.b});
    return new_term(terms, (LaneInstruction){IN_LANES_NOT, 0, mask});
}

Term both(Terms *terms, Term mask, Term other) {
    if (mask == NO_LANES || other == NO_LANES) return NO_LANES;
    if (mask == ALL_LANES || mask == other) return other;
    return other == ALL_LANES ? mask : new_term(terms, (LaneInstruction){IN_LANES_AND, 0, mask, other});
}

Term any_of(Terms *terms, Term a, Term b) {
    if (a == ALL_LANES || b == ALL_LANES) return ALL_LANES;
    if (a == NO_LANES || a == b) return b;
    return b == NO_LANES ? a : new_term(terms, (LaneInstruction){IN_LANES_OR, 0, a, b});
}

Term selection(Terms *terms, Term mask, Term then, Term otherwise) {
    if (mask == ALL_LANES || then == otherwise) return then;
    if (mask == NO_LANES) return otherwise;
    if (otherwise == NO_LANES) return both(terms, mask, then);
    if (then == NO_LANES) return both(terms, negation(terms, mask), otherwise);
    return new_term(terms, (LaneInstruction){IN_LANES_SELECT, 0, mask, then, otherwise});
}

/* ---- Numbers ---- */

static bool compares_so(LaneOpcode op, double a, double b) {
    if (op == IN_LANES_LESS) return a < b;
    return op == IN_LANES_AT_MOST ? a <= b : (a == b) == (op == IN_LANES_EQUAL);
}

static Term comparison(Terms *terms, LaneOpcode op, Term a, Term b) {
    double first, second;
    bool first_is_known = is_constant_term(terms, a, &first), second_is_known = is_constant_term(terms, b, &second);
    if (first_is_known && second_is_known) return compares_so(op, first, second) ? ALL_LANES : NO_LANES;

    /* A truth that was made a number, and is now tested. */
    LaneInstruction made = terms->code.items[a];
    if (op >= IN_LANES_EQUAL && second == 0 && made.op == IN_LANES_AND && constant_or_nan(terms, made.b) == 1)
        return op == IN_LANES_UNEQUAL ? made.a : negation(terms, made.a);
    return new_term(terms, (LaneInstruction){op, 0, a, b});
}

Term term_of(Terms *terms, LaneOpcode op, Term a, Term b) {
    if (op >= IN_LANES_LESS && op <= IN_LANES_UNEQUAL) return comparison(terms, op, a, b);

    double first = constant_or_nan(terms, a), second = constant_or_nan(terms, b);
    bool scales = op == IN_LANES_MULTIPLY || op == IN_LANES_DIVIDE;
    if (scales ? second == 1 : b == NO_LANES) return a;
    if (op == IN_LANES_MULTIPLY && first == 1) return b;
    if (op == IN_LANES_ADD && a == NO_LANES) return b;
    return new_term(terms, (LaneInstruction){op, 0, a, b});
}

Term least_of(Terms *terms, Term a, Term b) { return selection(terms, term_of(terms, IN_LANES_LESS, b, a), b, a); }

Term most_of(Terms *terms, Term a, Term b) { return selection(terms, term_of(terms, IN_LANES_LESS, a, b), b, a); }

static bool vanishes_with(const Terms *terms, Term number, Term count) {
    if (number == count) return true;

    LaneInstruction made = terms->code.items[number];
    if (made.op != IN_LANES_MULTIPLY) return false;
    return isfinite(constant_or_nan(terms, made.a))
               ? vanishes_with(terms, made.b, count)
               : isfinite(constant_or_nan(terms, made.b)) && vanishes_with(terms, made.a, count);
}

Term without_idle_tests(Terms *terms, Term mask, Term number) {
    LaneInstruction made = terms->code.items[mask];
    if (made.op == IN_LANES_AND) {
        Term first = without_idle_tests(terms, made.a, number);
        return both(terms, first, without_idle_tests(terms, made.b, number));
    }

    bool is_count = made.op == IN_LANES_AT_MOST && terms->counts.items[made.b];
    return is_count && constant_or_nan(terms, made.a) == 1 && vanishes_with(terms, number, made.b) ? ALL_LANES : mask;
}

/* Adding a large number rounds off the fraction. */
static Term rounded_by(Terms *terms, Term real, double large) {
    Term shift = constant_term(terms, large);
    return term_of(terms, IN_LANES_SUBTRACT, term_of(terms, IN_LANES_ADD, real, shift), shift);
}

Term floor_of(Terms *terms, Term real) {
    Term nearest = rounded_by(terms, real, 0x1.8p52), went_up = term_of(terms, IN_LANES_LESS, real, nearest);
    return term_of(terms, IN_LANES_SUBTRACT, nearest, both(terms, went_up, constant_term(terms, 1)));
}

Term whole_ticks(Terms *terms, Term positive) {
    return most_of(terms, constant_term(terms, 1), rounded_by(terms, positive, 0x1p52));
}

/* ---- The end ---- */

void terms_finish(const Terms *terms, LaneStep *step) {
    Arena *arena = terms->arena;
    bool *is_needed = NEW_ARRAY(arena, bool, terms->code.count);
    for (Term term = terms->code.count; term-- > 0;) {
        LaneInstruction instruction = terms->code.items[term];
        is_needed[term] |= instruction.op == IN_LANES_STORE;
        if (is_needed[term]) is_needed[instruction.a] = is_needed[instruction.b] = is_needed[instruction.c] = true;
    }

    Term *numbers = NEW_ARRAY(arena, Term, terms->code.count);
    for (Term term = 0; term < terms->code.count; term++) {
        if (!is_needed[term]) continue;

        LaneInstruction old = terms->code.items[term];
        LaneInstruction instruction = {old.op, old.n, numbers[old.a], numbers[old.b], numbers[old.c]};
        if (old.op == IN_LANES_CONSTANT) {
            instruction.n = step->constants.count;
            PUSH(arena, step->constants, terms->constants.items[old.n]);
        }
        numbers[term] = step->code.count;
        PUSH(arena, step->code, instruction);
    }
}
