/* The firing rule for a net whose tokens are only counted, in pieces that have no timers and wake nobody. Vector lanes
 * put them together into one step. */
#pragma once

#include "engine/lower/emit.h"

/* Instructions with labels. Those before `tested` are a test, which fails by a jump to `disabled`. */
typedef struct {
    const Instruction *code;
    uint32_t count, tested;
    const uint32_t *labels; /* where each stands */
    Label disabled;
    Word result; /* or 0 */
} Fragment;

enum { SUPPLY_BATCH = 16 };

/* A routine of the program that leaves a batch of fresh random values in the words from `supplied` on. A fragment takes
 * one by the instruction ASK, with the supply's number. */
typedef struct {
    uint32_t routine;
    Type type;
    bool is_delay;
} Supply;

typedef struct {
    const Element *event;
    Fragment taking;    /* a test, which gives the weight or the rate if there is one, and then the firing */
    Fragment finishing; /* of an activity */
    Fragment pause;
    Fragment delay; /* gives ticks, unless the delay has a rate */
    double rate;    /* of a delay that is exponential; else 0 */
    Word count, ripe;
} EventFragments;

typedef struct {
    Program *program;
    VECTOR(EventFragments) events; /* in order */
    Fragment stop;
    Fragment *watches; /* by channel id */
    VECTOR(Supply) supplies;
    Word supplied;
} Fragments;

/* The arena owns the result, but for its program. Returns null, or what is in the way, and then there is none. */
const char *lower_fragments(const Net *net, Arena *arena, Fragments *fragments);
