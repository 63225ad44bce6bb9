/* Seeded changes to a net. Each returns the result as it is read back from its text, or null if that fails. */
#pragma once

#include "tests/support/support.h"

/* With one priority, order, capacity, server count, constant, comparison, arc or delay changed. */
const Net *mutant_of(const Net *net, uint64_t seed);
/* With one delay or observation changed where a counter, the clock or a draw reaches `depth`. */
const Net *deep_mutant_of(const Net *net, uint64_t seed, int64_t depth);
/* With other names, declarations in an order that cannot matter, or code that does the same. */
const Net *harmless_rewrite_of(const Net *net, uint64_t seed);
