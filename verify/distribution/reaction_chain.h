/* A net's Markov chain, in which each jump carries all the entries of its cascade. The chains of engine/markov keep
 * only their expected numbers, which do not settle the law. */
#pragma once

#include "engine/states/store.h"
#include "verify/verifier.h"

/* What the chains of two nets share, so that their numbers can be compared. */
typedef struct {
    RowSet *bursts; /* the entries of one instant: those of each channel in their order. The first has none */
    RowSet *looks;  /* of a state: whether it is the start or stopped, and the values of the watches */
} Vocabulary;

enum { NO_ENTRIES };

typedef struct {
    uint32_t target, burst;
    double rate; /* from the start, a chance */
} Jump;

typedef VECTOR(Jump) Jumps;

typedef struct {
    uint32_t look;
    Jumps jumps;
} ChainState;

/* The start, and then the states in which time passes. */
typedef VECTOR(ChainState) ReactionChain;

Vocabulary vocabulary_new(const Pairing *pairing, Arena *arena);
/* Of one of the verifier's nets. Empty if that has no such chain, or it is too large. */
ReactionChain reaction_chain(const Verifier *verifier, int side, Vocabulary vocabulary, Arena *arena);
/* Sorts them, and makes one of those with the same target and burst. */
void add_up_jumps(Jumps *jumps);
