/* From delays and rates to due times. */
#pragma once

#include "engine/runtime/machine.h"

enum { SAMPLES_FOR_A_MEAN = 32 };

static ALWAYS_INLINE Fault due_after_ticks(int64_t now, int64_t ticks, int64_t *due) {
    *due = (int64_t)((uint64_t)now + (uint64_t)ticks);
    if (UNLIKELY(ticks < 0)) return FAULT_DELAY;
    return UNLIKELY((uint64_t)*due >= NEVER) ? FAULT_CLOCK : FAULT_NONE;
}

static ALWAYS_INLINE Fault due_after_real(int64_t now, double units, Resolution resolution, int64_t *due) {
    double ticks = exact_ticks(units, resolution);
    if (!UNLIKELY(!(ticks >= 1 && ticks < 0x1p62)))
        return due_after_ticks(now, (int64_t)(ticks + 0x1.fffffffffffffp-2), due);
    *due = now;
    if (!(units >= 0)) return FAULT_DELAY;
    return !fits_integer(ticks) ? FAULT_CLOCK : due_after_ticks(now, units > 0 ? round_ticks(ticks) : 0, due);
}

/* A rate so low that its event lies past the end of the clock is no error: the event just never comes. */
static ALWAYS_INLINE int64_t due_at_rate(int64_t now, double exponential, double rate, Resolution resolution) {
    double ticks = exact_ticks(exponential, resolution) / rate;
    return ticks < 0x1p63 ? clamped_sum(now, round_ticks(ticks)) : NEVER;
}

typedef struct {
    Value count, sum;
} DelayRecord;

/* Where a delay's mean is not known beforehand, one short draw proves nothing: the mean so far decides. */
static inline bool mean_is_too_fine(DelayRecord *record, double units, Resolution resolution) {
    record->count.integer++;
    record->sum.real += units;
    return is_too_fine(units, resolution) && record->count.integer >= SAMPLES_FOR_A_MEAN &&
           exact_ticks(record->sum.real, resolution) < (double)FINEST_DELAY * (double)record->count.integer;
}
