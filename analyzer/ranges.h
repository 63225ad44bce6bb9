/* The values that ints and bools can take in any run. */
#pragma once

#include "model/net.h"

typedef struct {
    int64_t least, most;
} Interval;

typedef struct Ranges Ranges;

/* `most_tokens` holds a bound for each position and activity, by element id. Near linear in the net. */
const Ranges *ranges_new(const Net *net, const int64_t *most_tokens, Arena *arena);
/* All of the ints for an expression of another type. */
Interval range_of(const Ranges *ranges, const Expression *expression);
