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
    VECTOR(const Attribute *) attributes[2]; /* paired by name; null where a net lacks one */
    bool *covered[2];                        /* by coverage mark, over all runs so far */
} Pairing;

typedef struct {
    RunSetup runs[2];
    int64_t until;  /* in the first net's ticks */
    int64_t budget; /* firings of both nets together */
    bool second_may_fail;
} Trial;

typedef enum { TRIAL_SAME, TRIAL_DIFFERENT, TRIAL_FAILED } TrialEnd;

typedef struct {
    TrialEnd end;
    int64_t compared;
    bool exhausted;                /* neither net can do anything more */
    LanError *error;               /* of the first net, if the trial failed; for the caller to free */
    int64_t ticks, effort;         /* the first is the time of the difference, in the first net's ticks */
    int64_t reached, most_entries; /* by the first net: its clock, and the count of its fullest channel */
    double seconds[2];
    size_t bytes[2];
    LanWitness witness; /* its text is in the arena */
} TrialResult;

bool is_usable_map(const Net *const *nets, const LanVerifyOptions *options, LanError **error);
/* Pairs the nets' channels and attributes. Returns false, with the witness filled, if the channels are not the same. */
bool pair_nets(Pairing *pairing, const LanVerifyOptions *options, Arena *arena, LanWitness *witness, LanError **error);
TrialResult run_trial(const Pairing *pairing, const Trial *trial, Arena *arena);
/* The same, without first trying the digests. */
TrialResult compare_entries(const Pairing *pairing, const Trial *trial, Arena *arena);
bool digests_agree(const Pairing *pairing, Machine *const *machines, int64_t *entries);
/* Notes the run's coverage and costs, and frees it. */
void close_run(const Pairing *pairing, int side, Machine *machine, TrialResult *result);

/* In firings, so that a net whose clock runs without any firing spends its budget too. */
enum { SLICE_COST = 500 };

static inline int64_t effort_of(const Machine *machine) {
    return machine_firings(machine) + machine->searched + machine->turns;
}
