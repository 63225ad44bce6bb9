/* Taking a turn of steps: by the interpreter or in native code, on vectors of any width, and always to the same bits.
 */
#pragma once

#include "engine/lanes/step.h"
#include "engine/runtime/vectors.h"

enum { GENERATOR_WORDS = 4, PORTABLE_LANES = 4 };

static inline size_t vector_lanes(Vectors vectors) { return (size_t)PORTABLE_LANES << vectors; }

typedef union {
    uint32_t bits;
    int32_t integer;
    float single;
} Cell;

/* One narrow number for each lane. Wide ones take two rows. */
typedef struct {
    alignas(64) Cell cells[PACK_LANES];
} Row;

typedef struct {
    Row *columns;
    Row *draws;       /* by draw and step */
    double *supplies; /* by ring, lane and place */
    Row *constants;   /* MOST_PARTS rows for each */
    Row *terms;       /* room for all of them */
    Row *generators;
    size_t lanes;                           /* in use: whole groups, and whole vectors */
    const struct LaneOperation *operations; /* for the interpreter */
} Pack;

/* pack.c */
Pack pack_new(const LaneStep *step, size_t lanes, Arena *arena);
/* Puts the lanes at fault whose state has outgrown a narrow int. */
void check_narrow_integers(const LaneStep *step, const Pack *pack);

static inline Cell *narrow_cell(const Pack *pack, const Column *column, size_t lane) {
    return &pack->columns[column->row].cells[lane];
}

static inline double *wide_cell(const Pack *pack, const Column *column, size_t lane) {
    return (double *)&pack->columns[column->row] + lane;
}

static inline bool is_set_in(const Pack *pack, const Column *mask, size_t lane) {
    return is_wide(mask->kind) ? isnan(*wide_cell(pack, mask, lane)) : narrow_cell(pack, mask, lane)->bits != 0;
}

/* draws.c */
void seed_lane(const Pack *pack, size_t lane, uint64_t seed, uint64_t replication);
void draw_for_turn(const Pack *pack, uint32_t draws, Vectors vectors);

/* interpreting.c */
void prepare_operations(const LaneStep *step, Pack *pack, Arena *arena);
void interpret_turn(const LaneStep *step, const Pack *pack, Vectors vectors);

/* stages.c */
typedef struct {
    uint32_t stage; /* from 1; 0 for a term that only reads */
    bool is_kept;   /* for a later stage */
    uint32_t row;
} Staging;

/* By term. */
Staging *plan_stages(const LaneStep *step, Arena *arena);

/* printing.c: the source of a NativeTurn. */
typedef void NativeTurn(Row *columns, const Row *constants, const Row *draws, const double *supplies, Row *kept,
                        size_t lanes);
void print_turn(const LaneStep *step, Vectors vectors, GString *out);
