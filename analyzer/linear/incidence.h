/* A net's token flow as a matrix. Its places are the positions and the insides of activities; its moves are the
 * transitions, the starts and finishes, and whatever else can change a count. Conditions are left out, so every run of
 * the net is a run of this matrix, but not the other way round. */
#pragma once

#include "analyzer/effects/footprint.h"
#include "analyzer/linear/sparse.h"

typedef struct {
    Phase phase; /* its event is null for an arrival, and for an arc whose count varies */
    const Element *input;
    bool varies;  /* it has arcs whose counts vary, which stand as moves of their own */
    Sparse needs; /* the tokens that it takes, by place */
    Sparse effect;
} Move;

enum { NO_PLACE = -1 };

typedef struct {
    Elements places;
    int32_t *place_of; /* by element id */
    int64_t *initial, *capacities;
    VECTOR(Move) moves; /* in order of declaration */
    Sparse *rows;       /* by place: what each move does to it */
    Sparse *takers;     /* by place: what each move needs of it */
} Incidence;

const Incidence *incidence_new(const Net *net, Arena *arena);
const char *move_name(Arena *arena, const Move *move);
/* By place: whether it can ever hold a token. The others form the largest siphon that is never marked. */
const bool *markable_places(const Incidence *incidence, Arena *arena);
