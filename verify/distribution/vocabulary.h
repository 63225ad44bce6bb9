/* What the chains of two nets share, so that their numbers can be compared. */
#pragma once

#include "engine/states/store.h"
#include "verify/verifier.h"

typedef struct {
    RowSet *bursts; /* the entries of one instant: those of each track in their order. The first has none */
    RowSet *looks;  /* of a state: whether it is the start or stopped, and by pair the values of the watches */
} Vocabulary;

enum { NO_ENTRIES };

/* A burst is an earlier one and one more entry. Its entries are sorted by track. */
enum { BURST_BEFORE, BURST_LENGTH, BURST_TRACK, BURST_VALUE, BURST_WORDS };
enum { LOOK_OF_START = 1, LOOK_OF_STOP };

/* What a jump shows: its entries, and the look of its target. */
typedef struct {
    uint32_t burst, look;
} Sign;

typedef VECTOR(Sign) Signs;

Vocabulary vocabulary_new(const Pairing *pairing, Arena *arena);
/* Whether two values of a track are so close that rounding may be all that parts them. */
bool has_close_values(Vocabulary vocabulary, Arena *arena);
/* Like "w = 0 at time 0; x = 1, w = 1". */
const char *signs_text(const Pairing *pairing, Vocabulary vocabulary, Signs signs, Arena *arena);
