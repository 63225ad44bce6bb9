/* A channel's running totals, in constant memory. Times are counted in ticks. */
#pragma once

#include "model/arithmetic.h"

typedef struct {
    Value count;
    Value sum; /* of a watch: its value times the ticks for which it held, up to `since` */
    Value least, most;
    Value level, since, last; /* of a watch: its value as a real, when it was entered, and as it is typed */
    Value digest;             /* of all entries, in a program that is being checked */
} Tally;

/* NaN is neither the least nor the most. */
static ALWAYS_INLINE void tally_extremes(Tally *tally, double value) {
    tally->count.integer++;
    tally->least.real = value < tally->least.real ? value : tally->least.real;
    tally->most.real = value > tally->most.real ? value : tally->most.real;
}

static ALWAYS_INLINE void tally_observe(Tally *tally, double value) {
    tally->sum.real += value;
    tally_extremes(tally, value);
}

static ALWAYS_INLINE double tally_area(const Tally *tally, int64_t now) {
    return tally->sum.real + tally->level.real * (double)(now - tally->since.integer);
}

static ALWAYS_INLINE void tally_watch(Tally *tally, double value, Value typed, int64_t now) {
    tally->sum.real = tally_area(tally, now);
    tally->level.real = value;
    tally->since.integer = now;
    tally->last = typed;
    tally_extremes(tally, value);
}

static ALWAYS_INLINE bool same_real(double a, double b) { return a == b || (isnan(a) && isnan(b)); }

static ALWAYS_INLINE void tally_digest(Tally *tally, Value value) {
    uint64_t mixed = (tally->digest.bits ^ value.bits) * UINT64_C(0x9e3779b97f4a7c15);
    tally->digest.bits = mixed ^ mixed >> 29;
}
