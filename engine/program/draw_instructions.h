/* The instructions that draw from streams. */
#pragma once

#include "engine/runtime/machine.h"

/* DRAW takes a stream's next value. The others shape that value, which they get in D, by the parameters A, B and C. */
#define DRAW_INSTRUCTIONS(X) \
    X(DRAW, D.bits = stream_next((Stream *)&A)) \
    X(DRAW_EXPONENTIAL, D.real = exponential_of(stream_next((Stream *)&A))) \
    X(DRAW_FROM_BLOCK, D = stream_next_of_block(machine, (BlockStream *)&A)) \
    X(COARSEN_EXPONENTIAL, if (UNLIKELY(A.bits)) D.real = coarsened(D.real, A.real)) \
    X(COARSEN_BITS, if (UNLIKELY(A.bits)) D.bits = distorted(D.bits, (Distortion)A.real)) \
    X(EXPONENTIAL, REQUIRE(A.real >= 0, FAULT_DRAW); D.real = A.real > 0 ? positive(D.real * A.real) : 0) \
    X(UNIFORM, REQUIRE(A.real <= B.real, FAULT_DRAW); D.real = A.real + unit_of(D.bits) * (B.real - A.real)) \
    X(UNIFORM_INT, REQUIRE(A.integer <= B.integer, FAULT_DRAW); \
      D.integer = integer_between(D.bits, A.integer, B.integer)) \
    X(BERNOULLI, REQUIRE(A.real >= 0 && A.real <= 1, FAULT_DRAW); D.integer = unit_of(D.bits) < A.real) \
    X(ERLANG, REQUIRE(A.real >= 1 && A.real == floor(A.real) && isfinite(A.real) && B.real > 0, FAULT_DRAW); \
      D.real = positive(standard_gamma(D.bits, A.real) * (B.real / A.real))) \
    X(NORMAL, REQUIRE(B.real >= 0, FAULT_DRAW); uint64_t taken = D.bits; \
      D.real = A.real + B.real * standard_normal(&taken)) \
    X(LOGNORMAL, REQUIRE(B.real >= 0 && !isnan(A.real), FAULT_DRAW); uint64_t taken = D.bits; \
      D.real = positive(portable_exp(A.real + B.real * standard_normal(&taken)))) \
    X(GAMMA, REQUIRE(A.real > 0 && isfinite(A.real) && B.real > 0, FAULT_DRAW); \
      D.real = positive(standard_gamma(D.bits, A.real) * B.real)) \
    X(WEIBULL, REQUIRE(A.real > 0 && B.real > 0, FAULT_DRAW); \
      D.real = positive(B.real * portable_exp(portable_log(exponential_of(D.bits)) / A.real))) \
    X(TRIANGULAR, REQUIRE(A.real <= B.real && B.real <= C.real, FAULT_DRAW); \
      D.real = triangular_of(D.bits, A.real, B.real, C.real)) \
    X(PARETO, REQUIRE(A.real > 0 && B.real > 0, FAULT_DRAW); \
      D.real = B.real * portable_exp(exponential_of(D.bits) / A.real)) \
    X(POISSON, REQUIRE(A.real >= 0 && A.real < 1e12, FAULT_DRAW); D.integer = poisson_of(D.bits, A.real)) \
    X(CHECK_WEIGHT, REQUIRE(A.real >= 0 && A.real < 1e300, FAULT_WEIGHT)) \
    X(POINT_BELOW, REQUIRE(A.real > 0, FAULT_DRAW); D.real = point_below(D.real, A.real)) \
    X(UNIT, D.real = unit_of(D.bits))
