/* Seeded lines and loops, for the rules that fold them. */
#pragma once

#include "model/net.h"

/* Most delays are small whole numbers, so that much happens at once. Some nets have something that must stop a fold, or
 * limit it. The text lives in the arena. */
const char *generate_line(Arena *arena, uint64_t seed);
