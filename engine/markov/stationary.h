/* The steady state of a set of states that all reach each other, with a bound on the error of each. */
#pragma once

#include "engine/markov/balance.h"

/* Both by state. The shares add up to 1. */
typedef struct {
    double *shares, *errors;
} Shares;

void shares_clear(Shares *shares);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Shares, shares_clear)

/* Tries for errors of at most `needed` times each share. They are infinite if nothing could be shown. The arrays are
 * null if the effort has ended. */
Shares steady_state(const Balance *balance, double needed, Effort *effort);

/* What an amount's error is measured against. The largest amount is near 1. */
static inline double size_of(double amount) { return amount + 1e-200; }

/* A way to solve, roughly: outflow * x - inflow(x) = excess, where the excesses add up to 0. */
typedef struct Corrector {
    /* Replaces the excesses by x. `amounts` are about those of the steady state, `pin` is a state with a large flow,
     * and `tolerance` is the residual that will do, as a share of a state's flow. Returns false if it gives up. */
    bool (*solve)(struct Corrector *corrector, double *excesses, const double *amounts, uint32_t pin, double tolerance);
    void (*free)(struct Corrector *corrector);
} Corrector;

/* iterative.c */
Corrector *iterative_corrector(const Balance *balance, unsigned most_iterations, Effort *effort);
/* A sweep of Gauss and Seidel, there and back. */
void smooth(const Balance *balance, double *amounts);
/* direct.c: null if it would take more than so many operations, or too much memory. */
Corrector *direct_corrector(const Balance *balance, double most_operations, const Effort *effort);
/* dense.c: by an elimination without subtraction, which no stiffness can spoil. */
Shares dense_steady_state(const Balance *balance);
