/* The figures by which two sampled laws are compared, and what their confidence intervals say. */
#pragma once

#include "verify/distribution/samples.h"

/* From the best to the worst. */
typedef enum {
    FIGURE_WITHIN,  /* the tolerance */
    FIGURE_NEAR,    /* it shows no difference and cannot hide a large one, but is too rare or noisy for the tolerance */
    FIGURE_OPEN,    /* more runs are needed */
    FIGURE_OUTSIDE, /* the tolerance */
} Standing;

typedef struct {
    Standing standing;  /* of the worst figure */
    const char *reason; /* null if all are within the tolerance */
    LanWitness witness; /* if one is outside */
} Judgement;

/* The risks are shared out over so many looks at the data. The texts are in the arena. */
Judgement judge_samples(const Samples *samples, double tolerance, unsigned looks, Arena *arena);
