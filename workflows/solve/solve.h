/* From a net as it is written to Markov chains, and from their figures to those of its channels. */
#pragma once

#include "analyzer/effects/effects.h"
#include "engine/markov/form.h"
#include "engine/markov/markov.h"
#include "workflows/workflow.h"

/* prepare.c */
/* A copy without what its kept channels do not depend on. */
Net *sliced(const Net *net, LanError **error);
/* A copy with only its kept channels, in which an output is an observation and `uniform(a, b) < x` a discrete draw. */
Net *in_markov_form(const Net *original, LanError **error);
/* What `solve` adds to a net has a name that starts so. */
#define PROBE_PREFIX "(probe) "
const char *probe_name(const Net *net);
/* A watch, or if that is null a channel of observations. */
Channel *add_probe(Net *net, const Expression *watched);

/* continuous.c: the attributes, registers and variables that depend on the clock or on a continuous draw. */
typedef struct {
    GHashTable *variables;
    GHashTable *channels; /* of which that decides even when they have an entry */
} Continuous;

Continuous find_continuous(const Net *net, Arena *arena);
bool is_continuous_value(const Continuous *continuous, const Expression *value);

/* ages.c: the mean of `now - stamp` by Little's law. These are names of probes. */
typedef struct {
    const char *event;   /* an observation */
    const char *waiting; /* a watch */
} ProbePair;

typedef VECTOR(ProbePair) ProbePairs;

typedef struct {
    const char *holding; /* the number of tokens on their way to be observed */
    ProbePairs leaks;    /* a token leaves that way in another manner, which is harmless if none waits up to there */
    bool is_orderly;  /* tokens keep their order and take their ways by chance, so none can be passed over for ever */
    ProbePairs flows; /* if asked for: a token leaves a holder, and the tokens in it */
} Age;

/* Adds the probes to the net. Null, with the net as it was, if the law cannot hold. */
const Age *follow_age(Net *net, const Channel *channel, const Continuous *continuous, bool with_flows, Arena *arena);

/* pieces.c: by channel id, the number of the piece that it depends on. Pieces share nothing. */
const uint32_t *pieces_of_channels(const Net *net, uint32_t *count, Arena *arena);

/* solve.c */
typedef struct {
    GPtrArray *known; /* of KnownStates, by piece */
    bool needs_flows;
} SweepMemory;

/* `memory` may be null. The effort is that of the whole, of which this is the present step. */
LanSolution *solve_net(const Net *net, Effort *whole, SweepMemory *memory, LanError **error);
bool start_effort(const LanSolveOptions *options, Effort *effort, LanError **error);
/* Null unless the net is solved within that budget, and the options would run it as it is written. */
LanSolution *solve_if_small(const Net *net, const LanEngineOptions *engine, uint64_t most_states);
