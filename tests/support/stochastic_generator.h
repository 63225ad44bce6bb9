/* Small Markovian nets that are rich in what the level `distribution` must mind: conflicts, confusion, priorities,
 * timers that see a cascade, and copies that are nearly alike. */
#pragma once

#include "support/arena.h"

/* Nearly all have a few states. Some can fire without end at one instant. */
const char *generate_stochastic_net(Arena *arena, uint64_t seed);
