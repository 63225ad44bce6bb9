#include "engine/lanes/terms.h"

#include "engine/lanes/facts.h"

#include <assert.h>

/* ---- Terms and constants ---- */

static guint hash_instruction(const void *key) {
    const LaneInstruction *instruction = key;
    guint hash = (instruction->op * 7U + instruction->kind) * 31 + instruction->n;
    return ((hash * 8191 + instruction->a) * 8191 + instruction->b) * 8191 + instruction->c;
}

static gboolean same_instruction(const void *a, const void *b) { return !memcmp(a, b, sizeof(LaneInstruction)); }

Term new_term(Terms *terms, LaneInstruction instruction) {
    void *known;
    if (g_hash_table_lookup_extended(terms->known, &instruction, nullptr, &known)) return GPOINTER_TO_UINT(known);

    Term term = terms->code.count;
    Facts facts = facts_for(terms, instruction);
    PUSH(terms->arena, terms->code, instruction);
    PUSH(terms->arena, terms->facts, facts);
    g_hash_table_insert(terms->known, arena_duplicate(terms->arena, &instruction, sizeof instruction),
                        GUINT_TO_POINTER(term));
    return term;
}

static Term constant_of_kind(Terms *terms, double value, LaneKind kind) {
    int64_t bits = (Value){.real = value}.integer;
    void *number;
    if (!g_hash_table_lookup_extended(terms->known_constants, &bits, nullptr, &number)) {
        number = GUINT_TO_POINTER(terms->constants.count);
        PUSH(terms->arena, terms->constants, value);
        g_hash_table_insert(terms->known_constants, arena_duplicate(terms->arena, &bits, sizeof bits), number);
    }
    return new_term(terms, (LaneInstruction){IN_LANES_CONSTANT, kind, GPOINTER_TO_UINT(number)});
}

Term constant_term(Terms *terms, double value) {
    bool is_whole = value == floor(value) && fabs(value) <= INT32_MAX && !(value == 0 && signbit(value));
    return constant_of_kind(terms, value, is_whole ? KIND_INTEGER : KIND_DOUBLE);
}

static bool is_fixed(const Terms *terms, Term term) { return terms->code.items[term].op == IN_LANES_CONSTANT; }

Terms terms_start(Arena *arena) {
    GHashTable *known = g_hash_table_new(hash_instruction, same_instruction);
    Terms terms = {arena, .known = arena_own(arena, known, (GDestroyNotify)g_hash_table_unref),
                   .known_constants = arena_integer_table(arena)};
    constant_term(&terms, 0);
    constant_of_kind(&terms, -1, KIND_MASK);
    return terms;
}

/* ---- Kinds ---- */

static LaneKind mask_for(LaneKind kind) { return is_wide(kind) ? KIND_WIDE_MASK : KIND_MASK; }

static Term operation(Terms *terms, LaneOpcode op, LaneKind kind, Term a, Term b) {
    bool compares = op >= IN_LANES_LESS && op <= IN_LANES_UNEQUAL;
    Term first = as_kind(terms, a, op == IN_LANES_AND ? mask_for(kind) : kind), second = as_kind(terms, b, kind);
    return new_term(terms, (LaneInstruction){op, compares ? mask_for(kind) : kind, 0, first, second});
}

static Term blend(Terms *terms, LaneKind kind, Term mask, Term then, Term otherwise) {
    LaneInstruction instruction = {IN_LANES_SELECT, kind, .a = as_kind(terms, mask, mask_for(kind))};
    instruction.b = as_kind(terms, then, kind);
    instruction.c = as_kind(terms, otherwise, kind);
    return new_term(terms, instruction);
}

static Term conversion(Terms *terms, Term term, LaneKind kind) {
    static const LaneOpcode ops[][KIND_DOUBLE + 1] = {
        [KIND_MASK] = {[KIND_WIDE_MASK] = IN_LANES_WIDEN_MASK},
        [KIND_INTEGER] = {[KIND_SINGLE] = IN_LANES_INTEGER_TO_SINGLE, [KIND_DOUBLE] = IN_LANES_INTEGER_TO_DOUBLE},
        [KIND_SINGLE] = {[KIND_DOUBLE] = IN_LANES_SINGLE_TO_DOUBLE},
        [KIND_WIDE_MASK] = {[KIND_MASK] = IN_LANES_NARROW_MASK},
        [KIND_DOUBLE] = {[KIND_INTEGER] = IN_LANES_DOUBLE_TO_INTEGER, [KIND_SINGLE] = IN_LANES_DOUBLE_TO_SINGLE}};
    LaneKind from = kind_of(terms, term);
    assert(from <= KIND_DOUBLE && kind <= KIND_DOUBLE && ops[from][kind]);
    return new_term(terms, (LaneInstruction){ops[from][kind], kind, 0, term, is_wide(from) ? term : NO_LANES});
}

/* Whether it is as good to seven digits if its operands are rounded first. */
static bool works_in_singles(const Terms *terms, LaneInstruction made) {
    bool scales = made.op == IN_LANES_MULTIPLY || made.op == IN_LANES_DIVIDE;
    bool never_cancels = facts_of(terms, made.a)->never_negative && facts_of(terms, made.b)->never_negative;
    bool combines = made.op == IN_LANES_LEAST || made.op == IN_LANES_MOST || (made.op == IN_LANES_ADD && never_cancels);
    return (scales || (combines && made.kind == KIND_DOUBLE)) && fits_single(terms, made.a) &&
           fits_single(terms, made.b);
}

Term as_kind(Terms *terms, Term term, LaneKind kind) {
    LaneInstruction made = terms->code.items[term];
    if (made.kind == kind) return term;

    bool narrows = is_wide(made.kind) && kind == KIND_SINGLE;
    switch (made.op) {
    case IN_LANES_CONSTANT: return constant_of_kind(terms, terms->constants.items[made.n], kind);
    case IN_LANES_WIDEN_MASK:
    case IN_LANES_NARROW_MASK:
    case IN_LANES_INTEGER_TO_DOUBLE:
    case IN_LANES_SINGLE_TO_DOUBLE: return as_kind(terms, made.a, kind);
    case IN_LANES_AND:
        if (narrows || is_fixed(terms, made.b)) return operation(terms, IN_LANES_AND, kind, made.a, made.b);
        break;
    case IN_LANES_SELECT:
        if (narrows || (is_fixed(terms, made.b) && is_fixed(terms, made.c)))
            return blend(terms, kind, made.a, made.b, made.c);
        break;
    default:
        if (kind == KIND_SINGLE && works_in_singles(terms, made))
            return operation(terms, made.op, kind, made.a, made.b);
    }
    return conversion(terms, term, kind);
}

/* A constant goes along with the other operand, if that can hold it. */
static LaneKind common_kind(const Terms *terms, Term a, Term b) {
    LaneKind first = kind_of(terms, a), second = kind_of(terms, b);
    if (a <= ALL_LANES && is_mask(second)) return second;
    if (b <= ALL_LANES && is_mask(first)) return first;
    if (is_mask(first)) return MIN(first, second);

    if (first == KIND_SINGLE && is_fixed(terms, b)) return first;
    return second == KIND_SINGLE && is_fixed(terms, a) ? second : MAX(first, second);
}

/* ---- Logic ---- */

Term negation(Terms *terms, Term mask) {
    LaneInstruction made = terms->code.items[mask];
    if (mask <= ALL_LANES) return mask == NO_LANES ? ALL_LANES : NO_LANES;
    if (made.op == IN_LANES_NOT) return made.a;
    if (made.op != IN_LANES_EQUAL && made.op != IN_LANES_UNEQUAL)
        return new_term(terms, (LaneInstruction){IN_LANES_NOT, made.kind, .a = mask});

    made.op = made.op == IN_LANES_EQUAL ? IN_LANES_UNEQUAL : IN_LANES_EQUAL;
    return new_term(terms, made);
}

Term both(Terms *terms, Term mask, Term other) {
    if (mask == NO_LANES || other == NO_LANES) return NO_LANES;
    if (mask == ALL_LANES || mask == other) return other;
    if (other == ALL_LANES) return mask;

    LaneKind kind = kind_of(terms, other);
    return operation(terms, IN_LANES_AND, is_mask(kind) ? common_kind(terms, mask, other) : kind, mask, other);
}

Term any_of(Terms *terms, Term a, Term b) {
    if (a == ALL_LANES || b == ALL_LANES) return ALL_LANES;
    if (a == NO_LANES || a == b) return b;
    return b == NO_LANES ? a : operation(terms, IN_LANES_OR, common_kind(terms, a, b), a, b);
}

Term only_one_of(Terms *terms, Term a, Term b) {
    if (a == b) return NO_LANES;
    if (a <= ALL_LANES) return a == NO_LANES ? b : negation(terms, b);
    return b <= ALL_LANES ? only_one_of(terms, b, a) : operation(terms, IN_LANES_XOR, common_kind(terms, a, b), a, b);
}

Term selection(Terms *terms, Term mask, Term then, Term otherwise) {
    if (mask == ALL_LANES || then == otherwise) return then;
    if (mask == NO_LANES) return otherwise;
    if (otherwise == NO_LANES) return both(terms, mask, then);
    if (then == NO_LANES) return both(terms, negation(terms, mask), otherwise);
    return blend(terms, common_kind(terms, then, otherwise), mask, then, otherwise);
}

Term widened(Terms *terms, Term mask) { return mask <= ALL_LANES ? mask : as_kind(terms, mask, KIND_WIDE_MASK); }

Term only_in(Terms *terms, Term lanes, Term real) {
    if (lanes == ALL_LANES) return real;

    LaneKind kind = kind_of(terms, real);
    Term others = negation(terms, as_kind(terms, lanes, mask_for(kind)));
    return new_term(terms, (LaneInstruction){IN_LANES_OR, kind, 0, real, others});
}

/* ---- Numbers ---- */

static Term comparison(Terms *terms, LaneOpcode op, Term a, Term b) {
    if (surely_holds(terms, op, a, b)) return ALL_LANES;
    if (surely_fails(terms, op, a, b)) return NO_LANES;

    /* A truth that was made a number, and is now tested. */
    LaneInstruction made = terms->code.items[a];
    if (op >= IN_LANES_EQUAL && b == NO_LANES && made.op == IN_LANES_AND && constant_or_nan(terms, made.b) == 1)
        return op == IN_LANES_UNEQUAL ? made.a : negation(terms, made.a);

    /* Processors compare ints only for less and for equal. */
    LaneKind kind = common_kind(terms, a, b);
    if (kind != KIND_INTEGER || op != IN_LANES_AT_MOST) return operation(terms, op, kind, a, b);
    if (is_fixed(terms, a))
        return comparison(terms, IN_LANES_LESS, constant_term(terms, constant_or_nan(terms, a) - 1), b);
    if (is_fixed(terms, b))
        return comparison(terms, IN_LANES_LESS, a, constant_term(terms, constant_or_nan(terms, b) + 1));
    return negation(terms, comparison(terms, IN_LANES_LESS, b, a));
}

Term term_of(Terms *terms, LaneOpcode op, Term a, Term b) {
    if (op >= IN_LANES_LESS && op <= IN_LANES_UNEQUAL) return comparison(terms, op, a, b);

    double first = constant_or_nan(terms, a), second = constant_or_nan(terms, b);
    bool scales = op == IN_LANES_MULTIPLY || op == IN_LANES_DIVIDE;
    if (scales ? second == 1 : b == NO_LANES) return a;
    if (op == IN_LANES_MULTIPLY && first == 1) return b;
    if (op == IN_LANES_ADD && a == NO_LANES) return b;

    LaneKind kind = common_kind(terms, a, b);
    bool fits_integer =
        op != IN_LANES_DIVIDE && arithmetic_facts(op, *facts_of(terms, a), *facts_of(terms, b)).most <= INT32_MAX;
    return operation(terms, op, kind == KIND_INTEGER && !fits_integer ? KIND_DOUBLE : kind, a, b);
}

Term least_of(Terms *terms, Term a, Term b) {
    LaneKind kind = common_kind(terms, a, b);
    bool is_unsigned = kind == KIND_INTEGER && facts_of(terms, a)->never_negative && facts_of(terms, b)->never_negative;
    return operation(terms, is_unsigned ? IN_LANES_LEAST_UNSIGNED : IN_LANES_LEAST, kind, a, b);
}

Term most_of(Terms *terms, Term a, Term b) { return operation(terms, IN_LANES_MOST, common_kind(terms, a, b), a, b); }

static bool vanishes_with(const Terms *terms, Term number, Term count) {
    if (number == count) return true;

    LaneInstruction made = terms->code.items[number];
    Facts a = *facts_of(terms, made.a), b = *facts_of(terms, made.b);
    switch (made.op) {
    case IN_LANES_INTEGER_TO_DOUBLE: return vanishes_with(terms, made.a, count);
    case IN_LANES_MULTIPLY:
        return (isfinite(a.most) && vanishes_with(terms, made.b, count)) ||
               (isfinite(b.most) && vanishes_with(terms, made.a, count));
    case IN_LANES_LEAST_UNSIGNED: return vanishes_with(terms, made.a, count) || vanishes_with(terms, made.b, count);
    default: return false;
    }
}

Term without_idle_tests(Terms *terms, Term mask, Term number) {
    LaneInstruction made = terms->code.items[mask];
    if (made.op == IN_LANES_AND) {
        Term first = without_idle_tests(terms, made.a, number);
        return both(terms, first, without_idle_tests(terms, made.b, number));
    }

    double bound = constant_or_nan(terms, made.a);
    bool seeks_one = (made.op == IN_LANES_AT_MOST && bound == 1) || (made.op == IN_LANES_LESS && bound == 0);
    return seeks_one && facts_of(terms, made.b)->is_count && vanishes_with(terms, number, made.b) ? ALL_LANES : mask;
}

/* Adding a large number rounds off the fraction. */
static Term rounded_by(Terms *terms, Term real, double large) {
    Term shift = constant_of_kind(terms, large, KIND_DOUBLE);
    return term_of(terms, IN_LANES_SUBTRACT, term_of(terms, IN_LANES_ADD, real, shift), shift);
}

Term floor_of(Terms *terms, Term real) {
    Facts facts = *facts_of(terms, real);
    if (kind_of(terms, real) == KIND_INTEGER) return real;
    if (is_fixed(terms, real)) return constant_term(terms, floor(constant_or_nan(terms, real)));
    if (facts.never_negative && facts.most < INT32_MAX) return conversion(terms, real, KIND_INTEGER);

    Term nearest = rounded_by(terms, real, 0x1.8p52), went_up = term_of(terms, IN_LANES_LESS, real, nearest);
    return term_of(terms, IN_LANES_SUBTRACT, nearest, both(terms, went_up, constant_term(terms, 1)));
}

Term whole_ticks(Terms *terms, Term positive) {
    double first_without_fraction = kind_of(terms, positive) == KIND_SINGLE ? 0x1p23 : 0x1p52;
    return most_of(terms, constant_term(terms, 1), rounded_by(terms, positive, first_without_fraction));
}
