/* The form in which a net goes into its reaction chain. */
#pragma once

#include "verify/verifier.h"

/* A *track* is a sequence of values that both nets have: first one for each pair of channels, and then one for each
 * of those and each attribute, which only outputs use. */
typedef struct {
    Net *net;       /* null if there is no such form */
    Numbers tracks; /* by channel id */
} ChainForm;

/* A copy of one of the nets, in which outputs and their attributes are observations. */
ChainForm chain_form(const Pairing *pairing, int side, Arena *arena);
/* Takes out what no channel and no `stop` depends on. Returns whether there was any. */
bool slice_form(ChainForm *form, Arena *arena);
/* By its place among the paired attributes. */
const char *attribute_name(const Pairing *pairing, uint32_t index);
const char *track_name(const Pairing *pairing, uint32_t track, Arena *arena);
