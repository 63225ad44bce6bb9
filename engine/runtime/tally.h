/* A channel's running totals, in constant memory. Times are counted in ticks. */
#pragma once

#include "model/arithmetic.h"

enum {
    TALLY_COUNT,
    TALLY_SUM, /* of a watch: its value times the ticks for which it held, up to TALLY_SINCE */
    TALLY_LEAST,
    TALLY_MOST,
    TALLY_LEVEL,  /* of a watch: its value as a real, */
    TALLY_SINCE,  /* when that was entered, */
    TALLY_LAST,   /* and as it is typed */
    TALLY_DIGEST, /* of all entries, in a program that is being checked */
    TALLY_WORDS,
};

/* NaN is neither the least nor the most. */
static ALWAYS_INLINE void tally_extremes(Value *tally, double value) {
    tally[TALLY_COUNT].integer++;
    tally[TALLY_LEAST].real = value < tally[TALLY_LEAST].real ? value : tally[TALLY_LEAST].real;
    tally[TALLY_MOST].real = value > tally[TALLY_MOST].real ? value : tally[TALLY_MOST].real;
}

static ALWAYS_INLINE void tally_observe(Value *tally, double value) {
    tally[TALLY_SUM].real += value;
    tally_extremes(tally, value);
}

static ALWAYS_INLINE double tally_area(const Value *tally, int64_t now) {
    return tally[TALLY_SUM].real + tally[TALLY_LEVEL].real * (double)(now - tally[TALLY_SINCE].integer);
}

static ALWAYS_INLINE void tally_watch(Value *tally, double value, Value typed, int64_t now) {
    tally[TALLY_SUM].real = tally_area(tally, now);
    tally[TALLY_LEVEL].real = value;
    tally[TALLY_SINCE].integer = now;
    tally[TALLY_LAST] = typed;
    tally_extremes(tally, value);
}

static ALWAYS_INLINE bool same_real(double a, double b) { return a == b || (isnan(a) && isnan(b)); }

static ALWAYS_INLINE void tally_digest(Value *tally, Value value) {
    uint64_t mixed = (tally[TALLY_DIGEST].bits ^ value.bits) * UINT64_C(0x9e3779b97f4a7c15);
    tally[TALLY_DIGEST].bits = mixed ^ mixed >> 29;
}
