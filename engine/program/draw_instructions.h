/* The instructions that draw from streams. */
#pragma once

#include "engine/runtime/blocks.h"

/* The ranges of parameters. Lowering tries these on constants, and leaves out those that pass. */
#define PARAMETER_CHECKS(X) \
    X(CHECK_POSITIVE, REQUIRE(A.real > 0, FAULT_DRAW)) \
    X(CHECK_NOT_NEGATIVE, REQUIRE(A.real >= 0, FAULT_DRAW)) \
    X(CHECK_NUMBER, REQUIRE(!isnan(A.real), FAULT_DRAW)) \
    X(CHECK_CHANCE, REQUIRE(A.real >= 0 && A.real <= 1, FAULT_DRAW)) \
    X(CHECK_SHAPE, REQUIRE(A.real > 0 && isfinite(A.real), FAULT_DRAW)) \
    X(CHECK_STAGES, REQUIRE(A.real >= 1 && A.real == floor(A.real) && isfinite(A.real), FAULT_DRAW)) \
    X(CHECK_POISSON_MEAN, REQUIRE(A.real >= 0 && A.real < 1e12, FAULT_DRAW)) \
    X(CHECK_BOUNDS, REQUIRE(A.real <= B.real, FAULT_DRAW)) \
    X(CHECK_INT_BOUNDS, REQUIRE(A.integer <= B.integer, FAULT_DRAW)) \
    X(CHECK_WEIGHT, REQUIRE(A.real >= 0 && A.real < 1e300, FAULT_WEIGHT))

/* The first four move the stream A on by one. They give its value there, what the block B has made of that, or just
 * the position, which DRAW_VARIANT then gets in D. The steps of samplers.h do whatever is left. */
#define DRAW_INSTRUCTIONS(X) \
    X(DRAW, D.bits = stream_next(&A)) \
    X(DRAW_FROM_BLOCK, D = block_value(machine, &B, stream_advance(&A))) \
    X(DRAW_NEXT_OF_BLOCK, D = block_next(machine, &B, stream_advance(&A))) \
    X(DRAW_POSITION, D.bits = stream_advance(&A)) \
    X(DRAW_VARIANT, D = variant_value(machine, &A, D.bits, B, C)) \
    X(CHECK_TIME, REQUIRE(A.integer != NOT_A_TIME, FAULT_CLOCK)) \
    DRAW_STEPS(X) PARAMETER_CHECKS(X)
