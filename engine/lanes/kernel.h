/* Taking a turn of steps: by the interpreter or in native code, on vectors of any width, and always to the same bits.
 */
#pragma once

#include "engine/backends/compiler.h"
#include "engine/lanes/step.h"
#include "engine/runtime/vectors.h"

/* Each array is of rows of PACK_LANES reals, and is aligned for the widest vector. */
typedef struct {
    double *columns;
    double *draws;     /* by draw and step */
    double *supplies;  /* by ring and place in it */
    double *constants; /* these rows have only GROUP_LANES */
    double *terms;     /* for the interpreter */
    uint64_t *generators;
    size_t lanes; /* in use: whole groups */
} Pack;

enum { GENERATOR_WORDS = 4, PORTABLE_WIDTH = 2 };

Pack pack_new(const LaneStep *step, size_t lanes, Arena *arena);

/* draws.c */
void seed_lane(const Pack *pack, size_t lane, uint64_t seed, uint64_t replication);
void draw_for_turn(const Pack *pack, uint32_t draws, Vectors vectors);

void interpret_turn(const LaneStep *step, const Pack *pack);

typedef void NativeTurn(double *columns, const double *constants, const double *draws, const double *supplies,
                        size_t lanes);
/* The source of a NativeTurn. */
void print_turn(const LaneStep *step, Vectors vectors, GString *out);
