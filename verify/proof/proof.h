/* Proving that two nets react alike. prover.h has the method. */
#pragma once

#include "verify/structure/counterparts.h"

typedef struct {
    const Attribute *attribute; /* of the first net */
    Value value;
} AimedValue;

/* A state in which the nets may differ. */
typedef struct {
    const char *text; /* null if there is no doubt */
    VECTOR(AimedValue) attributes;
    int64_t time; /* in ticks */
} Doubt;

typedef enum {
    PROOF_HOLDS,
    PROOF_FAILS,        /* though the nets have the same skeleton */
    PROOF_OF_ORDER,     /* fails only by the order of the events */
    PROOF_LEFT_TO_RUNS, /* fails only in ways that show whenever an event fires, if they show at all */
    PROOF_UNRELATED,    /* the skeletons differ. There is a doubt if paired events differ, but only rarely */
} ProofEnd;

typedef struct {
    ProofEnd end;
    bool needed_solver;
    Doubt doubt;
} Proof;

typedef struct {
    double seconds;      /* that the solver may take */
    const char *passage; /* a queue of the first net whose takers are said to be fused into its feeders; or null */
    bool seeks_doubts;
} ProofOptions;

/* The streams of the two nets are paired by name. Texts are in the arena. */
Proof prove(const Counterparts *counterparts, ProofOptions options, Arena *arena);
