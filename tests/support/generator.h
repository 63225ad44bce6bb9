/* Seeded nets that use the whole language and are rich in ties, zero delays, priorities, blocking and shared registers.
 * They are pieced together from the shapes that modellers write, so that every rule finds work and near misses. */
#pragma once

#include "model/net.h"

typedef struct {
    const char *source;
    const char *input; /* CSV, or NULL for a closed net */
} GeneratedNet;

/* Odd seeds give random delays. The text lives in the arena. */
GeneratedNet generate_net(Arena *arena, uint64_t seed);
/* A small place/transition net, with some weights, inhibitors, capacities and priorities, that observes each
 * transition. */
const char *generate_petri_net(Arena *arena, uint64_t seed);
/* The same, but made of state machines, and with a watch for each place and a few shared observations. */
const char *generate_process_net(Arena *arena, uint64_t seed);
