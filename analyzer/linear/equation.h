/* The state equation: every reachable marking is the initial one plus a non-negative sum of moves. GLPK only proposes
 * a weighting of the places that no move increases; every answer rests on checking that in exact integers. */
#pragma once

#include "analyzer/linear/incidence.h"

typedef struct Equation Equation;

/* Lives as long as the arena, and belongs to this thread. Once its budget of work is spent, it establishes nothing. */
Equation *equation_new(const Incidence *incidence, double budget, Arena *arena);
bool equation_is_spent(const Equation *equation);

/* Whether no reachable marking has at least `least` everywhere and at most `most` everywhere. */
bool equation_rules_out(Equation *equation, Sparse least, Sparse most);

/* By place: a solution that kept the latest such question from being ruled out. It is only a hint. */
const double *equation_witness(const Equation *equation);

/* A weighted sum of places that never exceeds `limit`. Weights are positive. */
typedef struct {
    Sparse weights;
    int64_t limit;
} Ceiling;

/* The one that bounds the place best; false if none was found. */
bool equation_ceiling(Equation *equation, uint32_t bounded, Ceiling *ceiling);
