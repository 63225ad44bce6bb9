/* Seeded nets for property tests. A seed always gives the same text, which lives in the arena. */
#pragma once

#include "model/net.h"

typedef struct {
    const char *source;
    const char *input; /* CSV, or null for a closed net */
} GeneratedNet;

/* Rich in ties, zero delays, priorities, blocking and shared registers, and made of the shapes that modellers write, so
 * that every rule finds work and near misses. Odd seeds give random delays. Two nets in three also have tables,
 * functions, computed arcs, keys, schedules, borrowing, groups, interruption or `never`. */
GeneratedNet generate_net(Arena *arena, uint64_t seed);
/* The same without those. */
GeneratedNet generate_plain_net(Arena *arena, uint64_t seed);
/* Anything that the language can say, errors in the run included. It may call the functions of TEST_PLUGIN. */
GeneratedNet generate_any_net(Arena *arena, uint64_t seed);
/* A row of the grammar that none of the first so many seeds of generate_any_net uses, or null. */
const char *unused_production(Arena *arena, uint64_t seeds);
/* A small place/transition net, with some weights, inhibitors, capacities and priorities, that observes each
 * transition. */
const char *generate_petri_net(Arena *arena, uint64_t seed);
/* The same, but made of state machines, and with a watch for each place and a few shared observations. */
const char *generate_process_net(Arena *arena, uint64_t seed);
