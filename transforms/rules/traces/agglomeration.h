/* Joining each transition that feeds a place with each that takes from it, for the rules that show this to be sound. */
#pragma once

#include "transforms/rules/traces/token_vectors.h"

/* The silent ones of the two sides are the `helpers`, which must all move one weight through the place. Each of the
 * `leaders` gets as many firings of a helper as its own weight there calls for, and keeps its condition and
 * observations. Declines unless the net gets smaller. */
bool agglomerate(Rewrite *rewrite, Element *place, Transfers leaders, Transfers helpers);
