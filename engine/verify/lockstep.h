/* Two runs side by side. Whichever is behind advances, and only the entries that the other has not yet matched are
 * kept, so memory does not grow with the horizon. */
#pragma once

#include "engine/simulator.h"

/* A time on the scale that both nets' ticks are whole multiples of. */
__extension__ typedef __int128 Moment;

/* A channel that both nets have. */
typedef struct {
    const Channel *channels[2];
} ChannelPair;

typedef struct {
    const Net *nets[2];
    Simulator *simulators[2];
    int64_t scales[2]; /* moments per tick */
    VECTOR(ChannelPair) pairs;
    uint32_t *pair_of[2];                    /* by channel id */
    VECTOR(const Attribute *) attributes[2]; /* paired by name; NULL where a net lacks one */
} Pairing;

typedef struct {
    RunSetup runs[2];
    int64_t until;  /* in the first net's ticks */
    int64_t budget; /* firings of both nets together */
} Trial;

typedef enum { TRIAL_SAME, TRIAL_DIFFERENT, TRIAL_FAILED } TrialEnd;

typedef struct {
    TrialEnd end;
    int64_t compared;
    bool exhausted;     /* neither net can do anything more */
    Fault fault;        /* of the first net, if the trial failed */
    LanError *error;    /* the same as a message, for the caller to free */
    LanWitness witness; /* its text is in the arena */
} TrialResult;

/* Pairs the nets' channels and attributes. Returns false, with the witness filled, if the channels are not the same. */
bool pair_nets(Pairing *pairing, Arena *arena, LanWitness *witness, LanError **error);
TrialResult run_trial(const Pairing *pairing, const Trial *trial, Arena *arena);
