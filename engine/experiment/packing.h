/* A replication as bytes, so that it can come from another thread or another process: a header, a record for each kept
 * channel with its buckets behind it, the stuck tokens, and those that keep growing. */
#pragma once

#include "engine/experiment/interval.h"
#include "engine/experiment/replication.h"

typedef struct {
    int64_t firings, warmup, end, dead_since;
    RunState last;
    uint32_t stuck_count, growing_count;
    bool has_quarters;
} PackedHeader;

typedef struct {
    Totals totals, quarters[QUARTERS];
    double least, most;
    Interval mean, rate; /* from the batches */
    uint32_t bucket_count, growing;
} PackedChannel;

typedef struct {
    int64_t element, tokens;
} PackedTokens;

/* Appends the replication to `bytes`. Of the first, also what its batches tell. */
void pack_replication(const Replication *replication, bool is_first, GByteArray *bytes);
bool packed_has_failed(const uint8_t *packed);

static inline Usual usual_values(bool is_random, double least, double most) {
    return is_random ? (Usual){least, most} : (Usual){NAN, NAN};
}

static inline bool draws_at_random(const Simulator *simulator) {
    const Program *program = simulator_program(simulator);
    return program->streams.count || program->races;
}
