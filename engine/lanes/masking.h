/* From fragments to terms: every branch becomes a mask. */
#pragma once

#include "engine/lanes/terms.h"

/* Ints that may not fit 32 bits are held as reals. One that outgrows this is a fault, so sums and floors stay exact. */
static constexpr double LARGEST_LANE_INTEGER = 0x1p48;

typedef struct {
    Terms terms;
    const Fragments *fragments;
    LaneStep *step;
    LaneNumbers numbers;
    VECTOR(Term) values; /* by column: as the step so far has left it */
    uint32_t *columns;   /* by word; 0 if it has none */
    Numbers counts;      /* the words that hold them */
    Term faults;
    bool is_unfit; /* a fragment does what lanes cannot */
} Masker;

Masker masker_start(const Fragments *fragments, LaneNumbers numbers, LaneStep *step, Arena *arena);
LaneKind integer_kind(const Masker *masker);
uint32_t new_column(Masker *masker, Column column);
Term *word_value(Masker *masker, Word word);
void add_to(Masker *masker, Term *sum, Term lanes, Term amount);
void require(Masker *masker, Term lanes, Term condition);

typedef struct {
    Term passes, result;
    bool is_real;
} Tested;

/* The fragment's test. Only the given lanes can be at fault, or take from a supply. */
Tested masked_test(Masker *masker, const Fragment *fragment, Term lanes);
/* Its firing, in lanes where the test passes. */
void masked_firing(Masker *masker, const Fragment *fragment, Term lanes);
