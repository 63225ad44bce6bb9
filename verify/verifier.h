/* What the three levels of checking share. */
#pragma once

#include "verify/exact/inputs.h"
#include "verify/exact/lockstep.h"

typedef struct Ties Ties;

typedef struct {
    const LanVerifyOptions *options;
    LanVerdict *verdict;
    Arena *arena, *scratch; /* the first lasts as long as the verdict */
    LanError **error;
    Pairing pairing;
    const Counterparts *counterparts; /* at the level `exact`; the second net of both has the streams of the first */
    const Ties *ties;
    const GString *input; /* the user's arrivals, or null */
    bool generates_input, has_swapped_streams;
    int64_t until; /* in the first net's ticks */
} Verifier;

/* Each fills the verdict, which starts as equivalent. */
void compare_exactly(Verifier *verifier);
void compare_distributions(Verifier *verifier);
void compare_traces(Verifier *verifier);

/* distribution/chains.c: returns whether the Markov chains have settled the verdict. */
bool compare_chains(Verifier *verifier);

/* verify.c */
bool prepare_simulators(Verifier *verifier, Pairing *pairing, LoweringOptions lowering);
/* Sets the runs up for this seed and these arrivals, which may be null. */
Trial make_trial(Verifier *verifier, uint64_t seed, const GString *input, Arena *arena);
void give_up(Verifier *verifier, const char *reason);
/* It lasts as long as the verdict. */
Arena *verdict_arena(LanVerdict *verdict);

/* scope.c */
void state_scope(Verifier *verifier);
void list_pairs(Verifier *verifier, Renamings renamings);

/* recurrence.c: whether the joint state of two closed nets without draws recurs, with no difference before. */
bool joint_state_recurs(const Pairing *pairing, int64_t budget);

/* witness.c */
typedef struct {
    uint64_t seed;
    bool ties;
    const GString *input;
} Probe;

Trial probe_trial(Verifier *verifier, Probe probe, Arena *arena);
/* Makes the difference that the probe found as small and as early as it can, and puts it in the verdict. */
void report_difference(Verifier *verifier, Probe probe, TrialResult found);

/* taming.c: by attribute of the first net, the values that are not seen to end its run in an error; none where all
 * will do. Null if no token was found to survive. Adds to `spent`, up to about `budget` more. */
const Values *find_safe_values(Verifier *verifier, int64_t budget, int64_t *spent);

/* ties.c */
const Ties *plan_ties(const Net *const *nets, Arena *arena);
/* By stream: how the run with this seed distorts its draws. */
const double *tie_grains(const Ties *ties, const Program *program, uint64_t seed, Arena *arena);
