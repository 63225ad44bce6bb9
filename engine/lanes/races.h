/* A draw among racers, each of which wins in proportion to its speed: a rate or a weight. */
#pragma once

#include "engine/lanes/masking.h"

typedef struct {
    const void *entrant;
    Term speed;
    Term sum; /* of the speeds up to its own */
    Term wins;
} Racer;

typedef VECTOR(Racer) Race;

void enter_race(Terms *terms, Race *race, Racer racer);
/* Once all have entered. It may reorder them. Returns the total speed, at fault in the lanes where it is too high. */
Term line_up(Masker *masker, Race *race, Term lanes, double highest);
/* In each of the given lanes one must have some speed. */
void draw_winners(Masker *masker, Race *race, Term lanes);
