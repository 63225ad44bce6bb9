/* Seeded nets whose delays are all made of exponential phases, for `solve`. */
#pragma once

#include "model/net.h"

/* A few tokens go round, or come and go, through stations of many kinds. Most nets have a steady state that a run comes
 * to within a hundred units of time. The text lives in the arena. */
const char *generate_markov_net(Arena *arena, uint64_t seed);
