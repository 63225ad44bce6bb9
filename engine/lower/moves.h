/* The firing rule for a net in which only counts of tokens matter, and time does not: every token in an activity is
 * ripe. Each move is lowered like any firing. As far as its instructions compare counts with constants and add
 * constants to them, they are then read back as tables, which a search can apply to packed markings. */
#pragma once

#include "analyzer/linear/incidence.h"
#include "engine/program/program.h"

/* The place must hold between `least` and `least + span` tokens. */
typedef struct {
    uint32_t place;
    uint64_t least, span;
} Range;

typedef struct {
    VECTOR(Range) ranges;
    bool has_more_tests; /* than the ranges, or an intensity that varies */
    bool varies;         /* its effect does */
    Sparse effect;       /* unless it varies */
    double intensity;    /* its rate or its weight, or 1; unless it has more tests */
    uint32_t routine;    /* an item of the program, if either flag is set */
} LoweredMove;

/* A routine makes its move's test on the marking. If that passes it sets `intensity`, and fires if `fires` is set. */
typedef struct {
    Program *program;
    Word marking; /* the first of a word for each place */
    Word intensity, fires;
} MoveWords;

typedef struct {
    MoveWords words;
    LoweredMove *moves; /* by move of the incidence matrix; those without an event are never enabled */
} LoweredMoves;

/* The arena owns the result. */
LoweredMoves lower_moves(const Net *net, const Incidence *incidence, Arena *arena);
