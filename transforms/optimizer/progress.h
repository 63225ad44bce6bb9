/* Why the optimizer ends. Each step lowers one of the measures below, and raises none that stands before it. All are
 * natural numbers, so that cannot go on for ever. */
#pragma once

#include "model/net.h"

typedef enum {
    MEASURE_NONE,      /* of a step that makes no progress */
    MEASURE_TIMING,    /* 1 until the timing is taken out */
    MEASURE_ALLOWANCE, /* the steps that are left for rules that lower none of the rest; see spend_allowance */
    MEASURE_ELEMENTS,  /* how many there are, not counting registers */
    MEASURE_TERMS,     /* of all expressions and statements, each weighed so that the simpler form is the lighter */
    MEASURE_WEIGHTS,   /* the binary digits of the constant counts of arcs */
} Measure;

/* What one attempt of a rule has reported. */
typedef struct {
    Elements elements;      /* changed, added or removed; some more than once */
    bool watches_and_stops; /* any of them changed */
    bool timing;            /* it was taken out, which may change anything */
    bool allowance;         /* one step of it was spent */
} Changes;

typedef struct Progress Progress;

/* Linear in the net. Unless it is `thorough`, it counts the terms and weights of an element only once a step needs them
 * for its progress. That step is then trusted. The elements not yet counted grow fewer by it, and more only when
 * an earlier measure falls, so a faulty rule is caught a little later, and correct ones cost next to nothing. */
Progress *progress_new(const Net *net, bool thorough, Arena *arena);
/* The measure that the step lowered. Linear in the changes. */
Measure progress_made(Progress *progress, const Changes *changes);

/* As in "the net's number of elements". */
const char *measure_name(Measure measure);
