/* Rough bounds on numbers of every type, as they are along the ways of the tokens: enough to show that code cannot
 * fail, and that a delay is not negative or not zero. */
#pragma once

#include "analyzer/effects/effects.h"
#include "analyzer/effects/uses.h"

/* Times are in ticks. One whose `low` is minus infinity may be NaN too. */
typedef struct {
    double low, high;
} Span;

typedef struct Spans Spans;

/* A way through one phase's code. */
typedef struct {
    const Spans *spans;
    Span *attributes;
    VECTOR(struct LocalSpan) locals;
    bool can_fail;
    bool may_be_too_fine; /* it makes a time of reals whose mean is not known */
} SpanWalk;

const Spans *spans_new(const Net *net, const Uses *uses, Arena *arena);
/* With the attributes as the phase finds them. */
SpanWalk walk_from(const Spans *spans, Phase phase);
Span walk_value(SpanWalk *walk, const Expression *expression);
void walk_statements(SpanWalk *walk, Block block);
