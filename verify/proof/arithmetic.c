/* The operators, as model/arithmetic.h has them. Ints and times are exact. What the solver cannot work with in good
 * time is a function of which it knows only a little; that can cost a proof, but never gives a wrong one. */
#include "verify/proof/prover.h"

enum { LARGEST_SPELLED_TABLE = 64, HIGHEST_SPELLED_POWER = 4 };

void fail_if(Trace *trace, Term condition) {
    trace->fails = disjunction(trace->solver, trace->fails, conjunction(trace->solver, trace->path, condition));
}

void state_if(Trace *trace, Term premise, Term conclusion) {
    state_fact(trace->encoding, implication(trace->solver, premise, conclusion));
}

Term unknown_failure(Trace *trace, const char *name, const Term *arguments, uint32_t count) {
    g_autofree char *failure = g_strconcat(name, " fails", nullptr);
    return unknown(trace->solver, failure, trace->solver->truths, arguments, count);
}

Term apply_unknown(Trace *trace, const char *name, Type result, const Term *arguments, uint32_t count, bool may_fail) {
    if (may_fail) fail_if(trace, unknown_failure(trace, name, arguments, count));
    Term term = unknown(trace->solver, name, sort_of(trace->solver, result), arguments, count);
    return name_variable(trace->encoding, term, (Variable){.type = result});
}

static Term is_zero(Solver *solver, Term real_term) { return Z3(solver, mk_fpa_eq, real_term, real(solver, 0)); }

Term is_finite(Solver *solver, Term real_term) {
    return less(solver, Z3(solver, mk_fpa_abs, real_term), real(solver, INFINITY));
}

static Term is_number(Solver *solver, Term real_term) { return at_most(solver, real(solver, -INFINITY), real_term); }

/* ---- Ints and times ---- */

static Term checked(Trace *trace, Term exact) {
    Solver *solver = trace->solver;
    fail_if(trace, denial(solver, between(solver, integer(solver, INT64_MIN), exact, integer(solver, INT64_MAX))));
    return exact;
}

static Term saturated(Trace *trace, Term exact) {
    Solver *solver = trace->solver;
    Term never = integer(solver, NEVER);
    fail_if(trace, less(solver, exact, integer(solver, INT64_MIN)));
    return choice(solver, less(solver, never, exact), never, exact);
}

/* So that the order in which they are written makes no difference. */
static void sort_operands(Solver *solver, Term *operands) {
    Term first = operands[0], second = operands[1];
    if (Z3(solver, get_ast_id, first) <= Z3(solver, get_ast_id, second)) return;
    operands[0] = second;
    operands[1] = first;
}

static Term product(Solver *solver, Term first, Term second) {
    Term operands[] = {first, second};
    sort_operands(solver, operands);
    return Z3(solver, mk_mul, 2, operands);
}

static Term opposite(Solver *solver, Term term) { return Z3(solver, mk_unary_minus, term); }

/* Z3 rounds down only for a positive divisor. */
static Term divided(Trace *trace, bool gives_remainder, Term dividend, Term divisor) {
    Solver *solver = trace->solver;
    Term zero = integer(solver, 0), minus_dividend = opposite(solver, dividend),
         minus_divisor = opposite(solver, divisor);
    fail_if(trace, identical(solver, divisor, zero));

    Term is_positive = less(solver, zero, divisor);
    if (gives_remainder)
        return choice(solver, is_positive, Z3(solver, mk_mod, dividend, divisor),
                      opposite(solver, Z3(solver, mk_mod, minus_dividend, minus_divisor)));
    return checked(trace, choice(solver, is_positive, Z3(solver, mk_div, dividend, divisor),
                                 Z3(solver, mk_div, minus_dividend, minus_divisor)));
}

static Term power(Trace *trace, Term base, Term exponent) {
    const Value *known = value_of(trace->solver, exponent);
    if (!known || known->bits > HIGHEST_SPELLED_POWER)
        return apply_unknown(trace, "power", TYPE_INT, (Term[]){base, exponent}, 2, true);

    Term result = known->integer ? base : integer(trace->solver, 1);
    for (int64_t i = 1; i < known->integer; i++) result = product(trace->solver, result, base);
    return checked(trace, result);
}

/* ---- Conversions ---- */

static void state_same_sign(Trace *trace, Term whole, Term real_term) {
    Solver *solver = trace->solver;
    Term zero = integer(solver, 0), real_zero = real(solver, 0);
    state_if(trace, less(solver, zero, whole), less(solver, real_zero, real_term));
    state_if(trace, less(solver, whole, zero), less(solver, real_term, real_zero));
    state_if(trace, identical(solver, whole, zero), identical(solver, real_term, real_zero));
}

static Term integer_to_real(Trace *trace, Term whole) {
    Term converted = apply_unknown(trace, "int to real", TYPE_REAL, &whole, 1, false);
    state_same_sign(trace, whole, converted);
    state_fact(trace->encoding,
               between(trace->solver, real(trace->solver, -0x1p63), converted, real(trace->solver, 0x1p63)));
    g_hash_table_insert(trace->solver->wholes, converted, whole);
    return converted;
}

static Term time_to_real(Trace *trace, Term ticks) {
    Solver *solver = trace->solver;
    Term converted = apply_unknown(trace, "time to real", TYPE_REAL, &ticks, 1, false);
    state_same_sign(trace, ticks, converted);
    state_if(trace, less(solver, ticks, integer(solver, NEVER)), is_finite(solver, converted));
    state_if(trace, identical(solver, ticks, integer(solver, NEVER)),
             identical(solver, converted, real(solver, INFINITY)));
    return converted;
}

static Term real_to_time(Trace *trace, Term units) {
    Solver *solver = trace->solver;
    Term ticks = apply_unknown(trace, "real to time", TYPE_TIME, &units, 1, false), zero = integer(solver, 0);
    Term is_negative = denial(solver, at_most(solver, real(solver, 0), units));
    fail_if(trace, conjunction(solver, is_negative, unknown_failure(trace, "real to time", &units, 1)));

    state_if(trace, less(solver, real(solver, 0), units), less(solver, zero, ticks));
    state_if(trace, is_zero(solver, units), identical(solver, ticks, zero));
    state_if(trace, is_negative, at_most(solver, ticks, zero));
    return ticks;
}

static Term integer_to_time(Trace *trace, Term units) {
    Resolution resolution = trace->net->resolution;
    if (resolution.numerator != 1) return real_to_time(trace, integer_to_real(trace, units));
    return saturated(trace, product(trace->solver, units, integer(trace->solver, resolution.denominator)));
}

static Term real_to_integer(Trace *trace, const char *name, Term real_term) {
    Solver *solver = trace->solver;
    Term whole = apply_unknown(trace, name, TYPE_INT, &real_term, 1, false);
    fail_if(trace, denial(solver, less(solver, Z3(solver, mk_fpa_abs, real_term), real(solver, 0x1p63))));
    state_if(trace, at_most(solver, real(solver, 0), real_term), at_most(solver, integer(solver, 0), whole));
    return whole;
}

/* ---- Reals ---- */

/* An int that has become a real is compared with a small constant as an int. */
static Term real_at_most(Solver *solver, Term first, Term second, bool is_strict) {
    const Value *low = value_of(solver, first), *high = value_of(solver, second);
    Term left = g_hash_table_lookup(solver->wholes, first), right = g_hash_table_lookup(solver->wholes, second);
    if (left && high && fabs(high->real) < 0x1p52)
        right = integer(solver, (int64_t)(is_strict ? ceil : floor)(high->real));
    else if (right && low && fabs(low->real) < 0x1p52)
        left = integer(solver, (int64_t)(is_strict ? floor : ceil)(low->real));
    else return (is_strict ? less : at_most)(solver, first, second);
    return (is_strict ? less : at_most)(solver, left, right);
}

static Term reals_equal(Solver *solver, Term first, Term second) {
    return conjunction(solver, real_at_most(solver, first, second, false), real_at_most(solver, second, first, false));
}

static Term rounded_sum(Trace *trace, Term first, Term second) {
    Solver *solver = trace->solver;
    Term operands[] = {first, second}, zero = real(solver, 0);
    sort_operands(solver, operands);
    trace->encoding->uses_reals = true;
    if (trace->encoding->has_exact_reals)
        return Z3(solver, mk_fpa_add, Z3(solver, mk_fpa_rne), operands[0], operands[1]);

    Term sum = apply_unknown(trace, "sum", TYPE_REAL, operands, 2, false);
    for (int i = 0; i < 2; i++) {
        Term own = operands[i], other = operands[!i];
        state_if(trace, conjunction(solver, is_finite(solver, own), is_number(solver, other)), is_number(solver, sum));
        state_if(trace, conjunction(solver, at_most(solver, zero, own), at_most(solver, zero, other)),
                 at_most(solver, own, sum));
    }
    return sum;
}

static Term rounded_product(Trace *trace, Term first, Term second) {
    Solver *solver = trace->solver;
    Term operands[] = {first, second}, zero = real(solver, 0);
    for (int i = 0; i < 2; i++) {
        if (operands[i] == real(solver, 1)) return operands[!i];
        if (operands[i] == real(solver, 2)) return rounded_sum(trace, operands[!i], operands[!i]);
    }

    sort_operands(solver, operands);
    trace->encoding->uses_reals = true;
    if (trace->encoding->has_exact_reals)
        return Z3(solver, mk_fpa_mul, Z3(solver, mk_fpa_rne), operands[0], operands[1]);

    Term result = apply_unknown(trace, "product", TYPE_REAL, operands, 2, false);
    Term both_finite = conjunction(solver, is_finite(solver, first), is_finite(solver, second)),
         is_defined = both_finite;
    for (int i = 0; i < 2; i++) {
        Term scales = conjunction(solver, is_finite(solver, operands[i]), denial(solver, is_zero(solver, operands[i])));
        is_defined = disjunction(solver, is_defined, conjunction(solver, scales, is_number(solver, operands[!i])));
    }
    Term has_no_sign = conjunction(solver, at_most(solver, zero, first), at_most(solver, zero, second));
    state_if(trace, is_defined, is_number(solver, result));
    state_if(trace, conjunction(solver, is_defined, has_no_sign), at_most(solver, zero, result));
    return result;
}

/* The inverse of a power of two is exact. */
static Term rounded_quotient(Trace *trace, Term dividend, Term divisor) {
    Solver *solver = trace->solver;
    const Value *known = value_of(solver, divisor);
    if (known && isnormal(known->real) && isnormal(1 / known->real) && fabs(frexp(known->real, &(int){0})) == 0.5)
        return rounded_product(trace, dividend, real(solver, 1 / known->real));

    fail_if(trace, is_zero(solver, divisor));
    trace->encoding->uses_reals = true;
    if (trace->encoding->has_exact_reals) return Z3(solver, mk_fpa_div, Z3(solver, mk_fpa_rne), dividend, divisor);

    Term result = apply_unknown(trace, "quotient", TYPE_REAL, (Term[]){dividend, divisor}, 2, false),
         zero = real(solver, 0);
    Term divides = conjunction(solver, is_finite(solver, divisor), denial(solver, is_zero(solver, divisor)));
    Term has_no_sign = conjunction(solver, at_most(solver, zero, dividend), less(solver, zero, divisor));
    state_if(trace, conjunction(solver, divides, is_number(solver, dividend)), is_number(solver, result));
    state_if(trace, conjunction(solver, divides, has_no_sign), at_most(solver, zero, result));
    return result;
}

/* ---- All primitives ---- */

static Term compared(Solver *solver, Primitive primitive, Term a, Term b) {
    switch (primitive) {
    case PRIMITIVE_NOT: return denial(solver, as_condition(solver, a));
    case PRIMITIVE_EQUAL: return identical(solver, a, b);
    case PRIMITIVE_UNEQUAL: return denial(solver, identical(solver, a, b));
    case PRIMITIVE_LESS: return less(solver, a, b);
    case PRIMITIVE_AT_MOST: return at_most(solver, a, b);
    case PRIMITIVE_GREATER: return less(solver, b, a);
    case PRIMITIVE_AT_LEAST: return at_most(solver, b, a);
    case PRIMITIVE_EQUAL_REAL: return reals_equal(solver, a, b);
    case PRIMITIVE_UNEQUAL_REAL: return denial(solver, reals_equal(solver, a, b));
    case PRIMITIVE_LESS_REAL: return real_at_most(solver, a, b, true);
    case PRIMITIVE_AT_MOST_REAL: return real_at_most(solver, a, b, false);
    case PRIMITIVE_GREATER_REAL: return real_at_most(solver, b, a, true);
    case PRIMITIVE_AT_LEAST_REAL: return real_at_most(solver, b, a, false);
    default: return nullptr;
    }
}

static Term not_negative(Trace *trace, Term value, Term zero) {
    fail_if(trace, denial(trace->solver, at_most(trace->solver, zero, value)));
    return value;
}

static Term opaque_primitive(Trace *trace, Primitive primitive, Type result, Term a, Term b) {
    Solver *solver = trace->solver;
    bool is_total = primitive >= PRIMITIVE_SQRT && primitive <= PRIMITIVE_COS;
    g_autofree char *name = g_strdup_printf("primitive %d", primitive);
    Term term = apply_unknown(trace, name, result, (Term[]){a, b}, b ? 2 : 1, !is_total);

    Term zero = constant(solver, result, (Value){});
    if (primitive == PRIMITIVE_WAIT_AT) state_fact(trace->encoding, less(solver, zero, term));
    if (primitive == PRIMITIVE_EXP) state_if(trace, is_number(solver, a), at_most(solver, zero, term));
    if (primitive == PRIMITIVE_SQRT) state_if(trace, at_most(solver, zero, a), at_most(solver, zero, term));
    return term;
}

static Term computed(Trace *trace, Primitive primitive, Type result, Term a, Term b) {
    Solver *solver = trace->solver;
    switch (primitive) {
    case PRIMITIVE_MOVE: return a;
    case PRIMITIVE_ADD: return checked(trace, plus(solver, a, b));
    case PRIMITIVE_SUBTRACT: return checked(trace, minus(solver, a, b));
    case PRIMITIVE_ADD_TIME: return saturated(trace, plus(solver, a, b));
    case PRIMITIVE_SUBTRACT_TIME: return saturated(trace, minus(solver, a, b));
    case PRIMITIVE_MULTIPLY: return checked(trace, product(solver, a, b));
    case PRIMITIVE_QUOTIENT:
    case PRIMITIVE_REMAINDER: return divided(trace, primitive == PRIMITIVE_REMAINDER, a, b);
    case PRIMITIVE_POWER: return power(trace, a, b);
    case PRIMITIVE_NEGATE: return checked(trace, opposite(solver, a));
    case PRIMITIVE_ABS:
        return checked(trace, choice(solver, less(solver, a, integer(solver, 0)), opposite(solver, a), a));
    case PRIMITIVE_MIN:
    case PRIMITIVE_MIN_REAL: return choice(solver, less(solver, b, a), b, a);
    case PRIMITIVE_MAX:
    case PRIMITIVE_MAX_REAL: return choice(solver, less(solver, a, b), b, a);
    case PRIMITIVE_ADD_REAL: return rounded_sum(trace, a, b);
    case PRIMITIVE_SUBTRACT_REAL:
        return rounded_sum(trace, a, apply_primitive(trace, PRIMITIVE_NEGATE_REAL, result, b, nullptr));
    case PRIMITIVE_MULTIPLY_REAL: return rounded_product(trace, a, b);
    case PRIMITIVE_DIVIDE_REAL: return rounded_quotient(trace, a, b);
    case PRIMITIVE_NEGATE_REAL: return Z3(solver, mk_fpa_neg, a);
    case PRIMITIVE_ABS_REAL: return Z3(solver, mk_fpa_abs, a);
    case PRIMITIVE_FLOOR: return real_to_integer(trace, "floor", a);
    case PRIMITIVE_CEIL: return real_to_integer(trace, "ceil", a);
    case PRIMITIVE_ROUND: return real_to_integer(trace, "round", a);
    case PRIMITIVE_DURATION: return not_negative(trace, a, integer(solver, 0));
    case PRIMITIVE_DURATION_REAL: return not_negative(trace, a, real(solver, 0));
    case PRIMITIVE_INT_TO_REAL: return integer_to_real(trace, a);
    case PRIMITIVE_TIME_TO_REAL: return time_to_real(trace, a);
    case PRIMITIVE_INT_TO_TIME: return integer_to_time(trace, a);
    case PRIMITIVE_REAL_TO_TIME: return real_to_time(trace, a);
    default: return opaque_primitive(trace, primitive, result, a, b);
    }
}

/* On each of the constants that one operand is chosen from. */
static Term apply_to_fork(Trace *trace, Primitive primitive, Type result, Term *operands, int forked) {
    Solver *solver = trace->solver;
    const Fork *fork = g_hash_table_lookup(solver->forks, operands[forked]);
    Term path = trace->path, values[2];
    for (int branch = 0; branch < 2; branch++) {
        trace->path = conjunction(solver, path, branch ? denial(solver, fork->condition) : fork->condition);
        operands[forked] = branch ? fork->otherwise : fork->then;
        values[branch] = apply_primitive(trace, primitive, result, operands[0], operands[1]);
    }
    trace->path = path;
    return choice(solver, fork->condition, values[0], values[1]);
}

Term apply_primitive(Trace *trace, Primitive primitive, Type result, Term first, Term second) {
    Solver *solver = trace->solver;
    const Value *a = value_of(solver, first), *b = second ? value_of(solver, second) : a;
    if (a && b) {
        Value value = {};
        if (primitive_apply(primitive, *a, *b, trace->net->resolution, &value)) fail_if(trace, solver->yes);
        return constant(solver, result, value);
    }

    if (g_hash_table_contains(solver->forks, first) && (b || !second))
        return apply_to_fork(trace, primitive, result, (Term[]){first, second}, 0);
    if (a && g_hash_table_contains(solver->forks, second))
        return apply_to_fork(trace, primitive, result, (Term[]){first, second}, 1);

    Term condition = compared(solver, primitive, first, second);
    return condition ? as_number(solver, condition) : computed(trace, primitive, result, first, second);
}

static bool is_whole(Type type) { return type == TYPE_INT || type == TYPE_BOOL; }

/* From 2^53 on, two that are equal as reals may be told apart. */
static Term is_exact_as_real(Trace *trace, Type type, Term value, Term converted) {
    Solver *solver = trace->solver;
    const int64_t limit = INT64_C(1) << 52;
    if (is_whole(type)) return between(solver, integer(solver, -limit), value, integer(solver, limit));

    bool is_clock_short = units_of(0x1p63, trace->net->resolution) < (double)limit;
    return is_clock_short ? solver->yes : less(solver, Z3(solver, mk_fpa_abs, converted), real(solver, (double)limit));
}

Term as_reported(Trace *trace, const Channel *channel, Term value) {
    Solver *solver = trace->solver;
    const Channel *partner = trace->encoding->prover->counterparts->channels[trace->side][channel->id];
    Type type = channel->type;
    if (!partner || partner->type == type || type == TYPE_REAL || (is_whole(type) && is_whole(partner->type)))
        return value;

    Term converted = apply_primitive(trace, operator_primitive(OP_TO_REAL, type), TYPE_REAL, value, nullptr);
    return choice(solver, is_exact_as_real(trace, type, value, converted), converted,
                  unknown(solver, type_name(type), solver->reals, &value, 1));
}

/* ---- Tables ---- */

static uint32_t cells_of(const Table *table) {
    uint32_t cells = table->rows ? 0 : table->count;
    for (uint32_t i = 0; table->rows && i < table->count && cells <= LARGEST_SPELLED_TABLE; i++)
        cells += cells_of(table->rows[i]);
    return cells;
}

static Term look_up_unknown(Trace *trace, const Table *table, const Term *indices, uint32_t count) {
    Solver *solver = trace->solver;
    const char *name = table_digest(legend_of(trace), table);
    Term cell = apply_unknown(trace, name, table->type, indices, count, table->rows);
    if (table->type != TYPE_REAL)
        state_fact(trace->encoding,
                   between(solver, integer(solver, table->least.integer), cell, integer(solver, table->most.integer)));
    return cell;
}

static Term entry_at(Trace *trace, const Table *table, uint32_t index, const Term *indices, uint32_t count) {
    return table->rows ? look_up(trace, table->rows[index], indices + 1, count - 1)
                       : constant(trace->solver, table->type, table->values[index]);
}

Term look_up(Trace *trace, const Table *table, const Term *indices, uint32_t count) {
    Solver *solver = trace->solver;
    const Value *known = value_of(solver, indices[0]);
    fail_if(trace, denial(solver, between(solver, integer(solver, 0), indices[0], integer(solver, table->count - 1))));
    if (known) return entry_at(trace, table, known->bits < table->count ? (uint32_t)known->bits : 0, indices, count);
    if (cells_of(table) > LARGEST_SPELLED_TABLE) return look_up_unknown(trace, table, indices, count);

    Term path = trace->path, cell = nullptr;
    for (uint32_t i = 0; i < table->count; i++) {
        Term is_this = identical(solver, indices[0], integer(solver, i));
        trace->path = conjunction(solver, path, is_this);
        Term entry = entry_at(trace, table, i, indices, count);
        cell = cell ? choice(solver, is_this, entry, cell) : entry;
    }
    trace->path = path;
    return cell;
}
