/* Whether two reaction chains that do not lump to the same have one law all the same. */
#pragma once

#include "verify/distribution/reaction_chain.h"

/* Something that happens with one chance in the first net and with another in the second: the reaction begins with
 * these signs, of which the first is that of time 0, and each of the others comes within `limit` of the one before. */
typedef struct {
    Signs signs;
    double limit;
    double decades[2]; /* the chances' logarithms, as they can be too small for a double */
} Discrepancy;

/* The budget is in jumps looked at. Fills the discrepancy if the laws are different. */
LanVerdictKind compare_sequences(const ReactionChain *chains, int64_t budget, Discrepancy *found, Arena *arena);
