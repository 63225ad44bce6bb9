/* Building a step: each term is made once, in its simplest form, and in the narrowest kind that holds it exactly.
 * Operands may be of any kind. Only a single, which must be asked for, makes a result single. */
#pragma once

#include "engine/lanes/step.h"

/* What holds of a number in every lane that is not at fault. */
typedef struct {
    double least; /* its size, unless it is 0, is no less */
    double most;  /* nor is it more; infinite if it may be no number at all */
    bool never_negative;
    bool is_count; /* of tokens */
} Facts;

typedef struct {
    Arena *arena;
    VECTOR(LaneInstruction) code;
    VECTOR(Facts) facts; /* by term */
    VECTOR(double) constants;
    GHashTable *known, *known_constants;
} Terms;

/* No lane, which is also the number 0, and every lane. */
enum { NO_LANES, ALL_LANES };

static inline LaneKind kind_of(const Terms *terms, Term term) { return terms->code.items[term].kind; }

static inline Facts *facts_of(const Terms *terms, Term term) { return &terms->facts.items[term]; }

static inline double constant_or_nan(const Terms *terms, Term term) {
    LaneInstruction instruction = terms->code.items[term];
    return instruction.op == IN_LANES_CONSTANT ? terms->constants.items[instruction.n] : NAN;
}

static inline bool is_constant_term(const Terms *terms, Term term, double *value) {
    *value = constant_or_nan(terms, term);
    return terms->code.items[term].op == IN_LANES_CONSTANT;
}

Terms terms_start(Arena *arena);
/* finishing.c: moves what the stores need into the step. */
void terms_finish(Terms *terms, LaneStep *step);

/* The instruction as it is. */
Term new_term(Terms *terms, LaneInstruction instruction);
Term constant_term(Terms *terms, double value);
/* As an int, a number loses its fraction, and must fit. */
Term as_kind(Terms *terms, Term term, LaneKind kind);

/* Arithmetic, or a comparison. */
Term term_of(Terms *terms, LaneOpcode op, Term a, Term b);
Term negation(Terms *terms, Term mask);
/* Of a mask and a number, the number or else 0. */
Term both(Terms *terms, Term mask, Term other);
Term any_of(Terms *terms, Term a, Term b);
Term only_one_of(Terms *terms, Term a, Term b);
Term selection(Terms *terms, Term mask, Term then, Term otherwise);
/* The same mask, for work among wide ones. Logic on a wide and a narrow mask is narrow. */
Term widened(Terms *terms, Term mask);
/* Of a real: no number in the other lanes. */
Term only_in(Terms *terms, Term lanes, Term real);

/* The mask without its tests of whether a count is at least 1, where the number is 0 for a count of 0 anyway. */
Term without_idle_tests(Terms *terms, Term mask, Term number);

/* A second operand that is no number is passed over. So is -1, among ints that are otherwise never negative. */
Term least_of(Terms *terms, Term a, Term b);
Term most_of(Terms *terms, Term a, Term b);
/* For a size under 2^51. */
Term floor_of(Terms *terms, Term real);
/* The nearest whole number of ticks, but at least one. */
Term whole_ticks(Terms *terms, Term positive);
