/* Markings as a few words. A place gets the bits that its bound needs. Places that together never hold more than one
 * token share a field that says which has it. Either way the code is linear in the marking, so a move adds a constant.
 */
#pragma once

#include "analyzer/linear/incidence.h"

typedef struct {
    uint32_t word, shift;
    uint64_t mask;
    Numbers places; /* one, or those that share the field */
} PackedField;

typedef struct {
    uint32_t word;
    uint64_t unit; /* what one token adds to that word */
    int64_t room;  /* the most tokens that the field can say; UNLIMITED if the bound is known to fit */
    uint32_t sharers;
} PackedPlace;

typedef struct {
    Arena *arena;
    uint32_t words;
    VECTOR(PackedField) fields;
    PackedPlace *places;
} Packing;

Packing packing_new(const Incidence *incidence, uint64_t most_states, Arena *arena);
/* Gives more bits to the places without a known bound, one of which must hold this many tokens. */
void packing_widen(Packing *packing, uint32_t place, int64_t tokens);
