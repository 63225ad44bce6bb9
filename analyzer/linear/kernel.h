/* Integer combinations of sparse rows that sum to zero. All arithmetic is exact, and an overflow is an error. */
#pragma once

#include "analyzer/linear/incidence.h"

typedef struct {
    VECTOR(Sparse) vectors;
    Numbers own; /* for each vector, an index at which it is positive and all the others are zero */
} Basis;

/* Rows that `skipped` (which may be null) marks take no part. */
bool kernel_basis(const Sparse *rows, uint32_t count, uint32_t columns, const bool *skipped, Arena *arena, Basis *basis,
                  LanError **error);

/* `a` times `first` plus `b` times `second`, divided by its greatest divisor, in memory for g_free. */
bool sparse_combine(int64_t a, Sparse first, int64_t b, Sparse second, Sparse *result);

/* The non-negative combinations with minimal supports, from a basis. Returns false if the budget runs out. */
bool minimal_semiflows(const Basis *basis, uint32_t count, Arena *arena, Basis *semiflows);
