/* The instructions that draw from streams. */
#pragma once

#include "engine/runtime/blocks.h"

/* The first four move the stream A on by one. They give its value there, what the block B has made of that, or just
 * the position, which DRAW_VARIANT then gets in D. The steps of samplers.h do whatever is left. */
#define DRAW_INSTRUCTIONS(X) \
    X(DRAW, D.bits = stream_next(&A)) \
    X(DRAW_FROM_BLOCK, D = block_value(machine, &B, stream_advance(&A))) \
    X(DRAW_NEXT_OF_BLOCK, D = block_next(machine, &B, stream_advance(&A))) \
    X(DRAW_POSITION, D.bits = stream_advance(&A)) \
    X(DRAW_VARIANT, D = variant_value(machine, &A, D.bits, B, C)) \
    X(CHECK_TIME, REQUIRE(A.integer != NOT_A_TIME, FAULT_CLOCK)) \
    DRAW_STEPS(X)
