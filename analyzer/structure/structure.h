/* Components, loops, what channels depend on, and the largest shares of S. */
#pragma once

#include "analyzer/structure/loads.h"

/* Takes over the arena, and releases it after an error. */
LanStructure *structure_of(const Net *net, const LanWeights *weights, Loads loads, Arena *arena, LanError **error);
