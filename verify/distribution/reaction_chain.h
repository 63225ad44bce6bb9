/* A net's Markov chain, in which each jump carries all the entries of its cascade. The chains of engine/markov keep
 * only their expected numbers, which do not settle the law. */
#pragma once

#include "verify/distribution/vocabulary.h"

typedef struct {
    uint32_t target, burst;
    double rate; /* from the start, a chance */
} Jump;

typedef VECTOR(Jump) Jumps;

typedef struct {
    uint32_t look;
    Jumps jumps;
} ChainState;

typedef struct {
    VECTOR(ChainState) states; /* the start, and then those in which time passes */
    bool is_sliced;            /* only what the channels depend on has a chain */
    bool is_cut;               /* a loop in which no time passes was not followed to its end */
} ReactionChain;

/* The most states that a chain may have. */
uint64_t most_chain_states(const LanVerifyOptions *options);
/* Of one of the verifier's nets. Empty if that has no such chain, or it is too large. */
ReactionChain reaction_chain(const Verifier *verifier, int side, Vocabulary vocabulary, Arena *arena);
/* Sorts them, and makes one of those with the same target and burst. */
void add_up_jumps(Jumps *jumps);
