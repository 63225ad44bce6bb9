/* From delays and rates to due times. */
#pragma once

#include "engine/runtime/machine.h"

enum { SAMPLES_FOR_A_MEAN = 32 };

/* No real converts to this time. */
#define NOT_A_TIME INT64_MIN

/* For ticks that are not negative, or are NOT_A_TIME, so that one test finds both a fault and the end of the clock. */
static ALWAYS_INLINE Fault due_after_span(int64_t now, int64_t ticks, int64_t *due) {
    *due = (int64_t)((uint64_t)now + (uint64_t)ticks);
    if (!UNLIKELY((uint64_t)*due > NEVER)) return FAULT_NONE;

    *due = NEVER;
    return ticks < 0 ? FAULT_DELAY : FAULT_NONE;
}

static ALWAYS_INLINE Fault due_after_ticks(int64_t now, int64_t ticks, int64_t *due) {
    Fault fault = due_after_span(now, ticks, due);
    return UNLIKELY(ticks < 0) ? FAULT_DELAY : fault;
}

/* A delay in ticks. One that is at fault becomes a number for which due_after_span reports that fault. */
static ALWAYS_INLINE int64_t delay_ticks(double units, Resolution resolution) {
    double exact = exact_ticks(units, resolution);
    int64_t rounded = round_ticks(fits_integer(exact) ? exact : 0), ticks = fits_integer(exact) ? rounded : NEVER;
    int64_t unless_positive = units == 0 ? 0 : NOT_A_TIME;
    return units > 0 ? ticks : unless_positive;
}

static OUT_OF_LINE int64_t unusual_delay_ticks(double units, Resolution resolution) {
    return delay_ticks(units, resolution);
}

static ALWAYS_INLINE Fault due_after_real(int64_t now, double units, Resolution resolution, int64_t *due) {
    double exact = exact_ticks(units, resolution);
    bool unusual = UNLIKELY(!(exact >= 1 && exact < 0x1p62));
    int64_t ticks = unusual ? unusual_delay_ticks(units, resolution) : (int64_t)(exact + JUST_UNDER_HALF);
    return due_after_span(now, ticks, due);
}

static ALWAYS_INLINE int64_t time_ticks(double units, Resolution resolution) {
    bool fits = fits_integer(exact_ticks(units, resolution));
    int64_t ticks = 0;
    real_to_ticks(fits ? units : 0, resolution, &ticks);
    int64_t unless_it_fits = units > 0 ? NEVER : NOT_A_TIME;
    return fits ? ticks : unless_it_fits;
}

static ALWAYS_INLINE int64_t due_at_rate(int64_t now, double exponential, double rate, Resolution resolution) {
    double exact = exact_ticks(exponential, resolution) / rate;
    return UNLIKELY(!(exact < 0x1p63)) ? NEVER : clamped_sum(now, ticks_of_wait(exact));
}

static ALWAYS_INLINE double highest_rate(Resolution resolution) { return exact_ticks(1.0 / FINEST_DELAY, resolution); }

/* A record of the delays so far. */
enum { DELAYS_COUNT, DELAYS_SUM, DELAYS_WORDS };

/* Where a delay's mean is not known beforehand, one short draw proves nothing: the mean so far decides. */
static inline bool mean_is_too_fine(Value *record, double units, Resolution resolution) {
    record[DELAYS_COUNT].integer++;
    record[DELAYS_SUM].real += units;
    return is_too_fine(units, resolution) && record[DELAYS_COUNT].integer >= SAMPLES_FOR_A_MEAN &&
           exact_ticks(record[DELAYS_SUM].real, resolution) <
               (double)FINEST_DELAY * (double)record[DELAYS_COUNT].integer;
}
