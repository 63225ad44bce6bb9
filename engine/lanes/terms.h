/* Building a step: each term is made once, and in its simplest form. */
#pragma once

#include "engine/lanes/step.h"

typedef struct {
    Arena *arena;
    VECTOR(LaneInstruction) code;
    VECTOR(double) constants;
    VECTOR(bool) never_negative, counts; /* by term. The second are numbers of tokens */
    GHashTable *known, *known_constants;
} Terms;

/* No lane, which is also the number 0, and every lane. */
enum { NO_LANES, ALL_LANES };

Terms terms_start(Arena *arena);
/* Moves what the stores need into the step. */
void terms_finish(const Terms *terms, LaneStep *step);

Term new_term(Terms *terms, LaneInstruction instruction);
Term constant_term(Terms *terms, double value);
bool is_constant_term(const Terms *terms, Term term, double *value);

/* An instruction with two operands that is no logic. */
Term term_of(Terms *terms, LaneOpcode op, Term a, Term b);
Term negation(Terms *terms, Term mask);
/* Of a mask and a number, the number or else 0. */
Term both(Terms *terms, Term mask, Term other);
Term any_of(Terms *terms, Term a, Term b);
Term selection(Terms *terms, Term mask, Term then, Term otherwise);

/* The mask without its tests of whether a count is at least 1, where the number is 0 for a count of 0 anyway. */
Term without_idle_tests(Terms *terms, Term mask, Term number);

/* A second operand that is not a number is passed over. */
Term least_of(Terms *terms, Term a, Term b);
Term most_of(Terms *terms, Term a, Term b);
/* For a size under 2^51. */
Term floor_of(Terms *terms, Term real);
/* The nearest whole number of ticks, but at least one. */
Term whole_ticks(Terms *terms, Term positive);
