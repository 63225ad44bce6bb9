/* Solving one Markovian net. chain.h has the steps. */
#pragma once

#include "engine/markov/occupancy.h"

/* The states of a net, for the next point of a sweep. */
typedef struct KnownStates KnownStates;

KnownStates *known_states_new(void);
void known_states_free(KnownStates *known);

typedef struct {
    Figures figures; /* only while the effort goes on */
    bool has_reused_states;
    Names cut_off; /* the elements that were */
    bool is_unstable;
} Answer;

/* Changes the net, which has no outputs and no dropped channels. `known` may be null. The arena owns the result. */
bool solve_chain(Net *net, KnownStates *known, Effort *effort, Arena *arena, Answer *answer, LanError **error);

/* scales.c: takes the constant factor out of each rate and each delay. Returns those of the rates, by element id. */
const double *take_out_scales(Net *net, Arena *arena);
