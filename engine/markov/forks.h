/* Every way in which some code can go. The code is run once for each, and its choices follow the way in hand. */
#pragma once

#include "model/operators.h"

typedef struct {
    uint64_t chosen, count;
} Fork;

typedef struct {
    Arena *arena;
    VECTOR(Fork) way;
    uint32_t passed; /* forks, in this run */
    double chance;   /* of this run so far */
} Forks;

void begin_ways(Forks *forks);
/* Returns false after the last. */
bool next_way(Forks *forks);

/* An index whose weight is above zero. There must be one. */
uint32_t fork_by_weight(Forks *forks, const Value *weights, uint32_t count);
/* The draw is discrete. Returns false if its parameters allow no value, or too many. */
bool fork_by_draw(Forks *forks, Operator draw, const Value *parameters, uint32_t count, Value *value);
