/* Delays that are drawn again until they are not negative, as ProM and pm4py draw them. */
#pragma once

#include "model/net.h"

/* `shift` plus OP_NORMAL, OP_LOGNORMAL or OP_GAMMA of the two parameters. */
typedef struct {
    Operator op;
    double first, second, shift;
} Redrawn;

/* Null for a normal or lognormal delay that is negative more often than not, and for a gamma delay that can be. */
const Expression *make_redrawn(Builder *builder, Redrawn law, const char *stream);
