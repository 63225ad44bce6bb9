/* Seeded nets whose state is only counts and registers, for vector lanes. */
#pragma once

#include "model/net.h"

/* Without `draws`, every delay is fixed, and many end together. The text lives in the arena. */
const char *generate_count_net(Arena *arena, uint64_t seed, bool draws);
