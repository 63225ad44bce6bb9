/* The values that ints and bools can take in any run. */
#pragma once

#include "model/net.h"

typedef struct {
    int64_t least, most;
} Interval;

typedef struct Ranges Ranges;

/* Bounds on the tokens in a position or an activity. */
typedef Interval TokenBound(void *context, const Element *holder);

/* Near linear in the net. */
const Ranges *ranges_new(const Net *net, TokenBound *tokens, void *context, Arena *arena);
/* All of the ints for an expression of another type. */
Interval range_of(const Ranges *ranges, const Expression *expression);
