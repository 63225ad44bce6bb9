/* Arrivals for an open net. */
#pragma once

#include "verify/proof/proof.h"

typedef VECTOR(Value) Values;

/* What is by attribute goes by those of the first net. */
typedef struct {
    uint64_t seed;
    unsigned variant, count; /* the first picks the pattern of their times */
    Elements aims;           /* attributes lie around the constants of these, or else of both nets */
    const Doubt *doubt;      /* or null: most tokens have its attributes, and they come from its time on */
    const Values *safe;      /* or null; by attribute: if there are any, the values that it may have */
    const Value *token;      /* or null; by attribute: the one token that comes, to each input in turn */
} InputPlan;

/* As CSV. Each token satisfies what either net assumes. */
GString *generate_inputs(const Net *const *nets, const InputPlan *plan);
unsigned broken_assumptions(const Net *const *nets, const Value *token);
/* By attribute: some of the values that it would be given. */
Values *likely_values(const Net *const *nets, Arena *arena);
