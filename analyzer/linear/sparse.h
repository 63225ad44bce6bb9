/* Vectors of ints that are mostly zero. */
#pragma once

#include "support/arena.h"

typedef struct {
    uint32_t index;
    int64_t value;
} Entry;

/* By ascending index, without zeroes. */
typedef VECTOR(Entry) Sparse;

/* Sorts a list of entries and adds up those of one index. Sums that overflow are cut to the ints. */
void sparse_tidy(Sparse *vector);
int64_t sparse_at(Sparse vector, uint32_t index);
/* a + factor * b, which must not overflow. */
Sparse sparse_sum(Arena *arena, Sparse a, int64_t factor, Sparse b);
/* For vectors without negative entries. */
bool sparse_at_most(Sparse a, Sparse b);
bool sparse_equal(Sparse a, Sparse b);
/* The hash of a sum is the sum of the hashes. */
uint64_t sparse_hash(Sparse vector);
int64_t greatest_divisor(int64_t a, int64_t b);
