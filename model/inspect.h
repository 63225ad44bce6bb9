/* Questions about one expression. */
#pragma once

#include "model/net.h"

bool expression_equal(const Expression *a, const Expression *b);
/* Equal expressions have the same. */
uint32_t expression_hash(const Expression *expression);
/* Whether evaluating it can end a run, other than by overflow. */
bool expression_can_fail(const Expression *expression);
/* Appends the operands of a chain of `and`. */
void collect_conjuncts(Arena *arena, const Expression *condition, Expressions *conjuncts);
/* For a comparison in which `now` stands once, within sums and differences: 1 if left minus right grows with time, -1
 * if it falls. For anything else 0. */
int comparison_slope(const Expression *comparison);
/* The mean of sums, products and mixtures of constants and of draws with constant parameters; else NAN. */
double expression_mean(const Expression *expression, Resolution resolution);
bool has_heavy_tail(const Expression *draw);
/* Whether its parameters are finite constants in their domains, so that it cannot fail. */
bool is_sure_draw(const Expression *draw);
/* Whether its form alone shows that it cannot be below zero. */
bool is_never_negative(const Expression *expression);
/* The branch that is left of `if`s whose conditions are constant; else the expression itself. */
const Expression *settled_branch(const Expression *expression);
