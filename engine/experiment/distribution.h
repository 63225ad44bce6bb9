/* The distribution of a channel's values in bounded memory. Values share a bucket if they agree in sign, exponent and
 * the first 8 bits of the fraction. Each bucket keeps its extremes, so a value that stands alone is kept exactly, and
 * the result does not depend on the order in which values or whole distributions are added. */
#pragma once

#include "support/diagnostic.h"

typedef struct {
    double count; /* of entries, or of ticks, whose sum over replications can exceed an integer */
    double least, most;
} Bucket;

/* With `of_time`, values are weighted by the ticks for which they held. */
LanDistribution *distribution_new(Arena *arena, bool of_time);
/* All of the bucket's values belong in one bucket. Passes over NaN. */
void distribution_add(LanDistribution *distribution, Bucket bucket);
/* Steps through the buckets that are not empty, in ascending order. `*cursor` starts at 0. Null at the end. */
const Bucket *distribution_next(const LanDistribution *distribution, size_t *cursor);
