/* The stays of an activity whose delays are random.
 *
 * Sorting a random time into a list costs a branch miss. So each stay has a seat: a row that does not move, and a timer
 * of its own among those of the net. If there can be more stays than seats, the rest are a crowd in a schedule, and
 * seat 0 has its timer. Stays that are due together leave in order of start, which the order of their timers does not
 * tell. */
#pragma once

#include "engine/runtime/calendar.h"
#include "engine/runtime/schedule.h"

/* An activity that can pause keeps due times on a clock of its own, which lags the net's by the time spent paused. */
enum { PAUSE_HOLDS, PAUSE_LAG, PAUSE_BEGAN, PAUSE_WORDS };

/* A free seat has the next free one where a stay has its serial. Only a crowd and a pause need the time. */
enum { STAY_DUE = SCHEDULE_DUE, STAY_SERIAL, STAY_VALUES };

enum { SEATS_SEARCHED_FREELY = 4 /* for each stay */ };

/* The header. The seats follow it, and before it lies the schedule of the crowd, if there can be one. */
enum {
    SEATING_FREE,
    SEATING_SERIAL,
    SEATING_FIRST_SLOT,
    SEATING_SEATS,
    SEATING_SEARCHED, /* how many seats ties have made it look at */
    SEATING_CLOSED,   /* all ones once ties are so common that all stays had better join the crowd */
    SEATING_WORDS,
};

typedef struct {
    Value *seating;
    const Value *pause; /* NULL if there can be none */
    Calendar timers;
    uint32_t width;
    bool has_crowd;
} Stays;

/* What an instruction needs to know of them, as one number. */
static inline int32_t stays_format(uint32_t width, bool has_crowd, bool can_pause) {
    return (int32_t)(4 * width + 2U * has_crowd + can_pause);
}

static ALWAYS_INLINE Stays stays_at(Value *seating, const Value *pause, Calendar timers, int32_t format) {
    return (Stays){seating, format & 1 ? pause : NULL, timers, (uint32_t)format / 4, format & 2};
}

static ALWAYS_INLINE Value *seat_row(Stays stays, uint64_t seat) {
    return stays.seating + SEATING_WORDS + seat * stays.width;
}

static ALWAYS_INLINE uint32_t seat_slot(Stays stays, uint64_t seat) {
    return (uint32_t)(stays.seating[SEATING_FIRST_SLOT].bits + seat);
}

static ALWAYS_INLINE Value *crowd_of(Stays stays) { return stays.seating - SCHEDULE_WORDS; }

static ALWAYS_INLINE int64_t on_net_clock(Stays stays, int64_t due) {
    if (!stays.pause) return due;
    return UNLIKELY(stays.pause[PAUSE_HOLDS].bits) ? NEVER : clamped_sum(due, stays.pause[PAUSE_LAG].integer);
}

static inline bool retime_crowd(Machine *machine, Stays stays) {
    int64_t now = machine->words[WORD_NOW].integer - (stays.pause ? stays.pause[PAUSE_LAG].integer : 0);
    int64_t due = schedule_first_due(machine, crowd_of(stays), now, stays.width);
    if (due >= 0) calendar_set(stays.timers, seat_slot(stays, 0), on_net_clock(stays, due));
    return due >= 0;
}

/* After a pause has begun or ended. False for lack of memory. */
static OUT_OF_LINE bool stays_retime(Machine *machine, Stays stays) {
    for (uint64_t seat = stays.has_crowd; seat < stays.seating[SEATING_SEATS].bits; seat++) {
        int64_t due = seat_row(stays, seat)[STAY_DUE].integer;
        if (due != NEVER) calendar_set(stays.timers, seat_slot(stays, seat), on_net_clock(stays, due));
    }
    return !stays.has_crowd || retime_crowd(machine, stays);
}

static OUT_OF_LINE Value *crowd_push(Machine *machine, Stays stays, int64_t due) {
    calendar_hasten(stays.timers, seat_slot(stays, 0), on_net_clock(stays, due));
    Value *row = schedule_push(machine, crowd_of(stays), due, stays.width);
    if (row) row[STAY_SERIAL].bits = stays.seating[SEATING_SERIAL].bits++;
    return row;
}

/* NULL for lack of memory. */
static ALWAYS_INLINE Value *stays_push(Machine *machine, Stays stays, int64_t due) {
    uint64_t seat = stays.seating[SEATING_FREE].bits;
    if (stays.has_crowd && UNLIKELY(!seat)) return crowd_push(machine, stays, due);

    Value *row = seat_row(stays, seat);
    stays.seating[SEATING_FREE] = row[STAY_SERIAL];
    row[STAY_SERIAL].bits = stays.seating[SEATING_SERIAL].bits++;
    if (stays.pause) row[STAY_DUE].integer = due;
    calendar_start(stays.timers, seat_slot(stays, seat), on_net_clock(stays, due));
    return row;
}

/* Brings the oldest of the stays that are due together into the row. Their timers all come after the one that rang. */
static OUT_OF_LINE void seat_oldest(Stays stays, Value *row, uint64_t key) {
    Value *oldest = row;
    uint32_t first = key_slot(stays.timers, first_key(stays.timers)),
             end = seat_slot(stays, stays.seating[SEATING_SEATS].bits);
    for (uint32_t slot = first; slot < end; slot++) {
        Value *rival = seat_row(stays, slot - seat_slot(stays, 0));
        bool is_tied = same_time(stays.timers, stays.timers.words[stays.timers.size + slot].bits, key);
        if (is_tied && rival[STAY_SERIAL].bits < oldest[STAY_SERIAL].bits) oldest = rival;
    }

    Value *seating = stays.seating;
    seating[SEATING_SEARCHED].bits += first < end ? end - first : 0;
    if (stays.has_crowd &&
        seating[SEATING_SEARCHED].bits > SEATS_SEARCHED_FREELY * (seating[SEATING_SERIAL].bits + 1024)) {
        seating[SEATING_CLOSED].integer = -1;
        seating[SEATING_FREE].bits = 0;
    }

    for (uint32_t i = STAY_SERIAL; i < stays.width; i++) {
        Value held = row[i];
        row[i] = oldest[i];
        oldest[i] = held;
    }
}

static ALWAYS_INLINE void settle_tie(const Machine *machine, Stays stays, Value *row) {
    if (UNLIKELY(same_time(stays.timers, first_key(stays.timers), machine->rung)))
        seat_oldest(stays, row, machine->rung);
}

typedef enum { STAY_ENDED, STAY_AWAITED, STAY_OUT_OF_MEMORY } StayEnd;

/* The schedule may have asked for the timer only to sort its next rows. */
static OUT_OF_LINE StayEnd crowd_pop(Machine *machine, Stays stays) {
    const Value *first = schedule_pop(crowd_of(stays), stays.width);
    if (first) {
        copy_row(seat_row(stays, 0), first, stays.width);
        settle_tie(machine, stays, seat_row(stays, 0));
    }

    if (!retime_crowd(machine, stays)) return STAY_OUT_OF_MEMORY;
    return first ? STAY_ENDED : STAY_AWAITED;
}

/* For the timer that has rung. The result points at the row, which holds until the next push, and is NULL unless a stay
 * has ended. */
static ALWAYS_INLINE StayEnd stays_pop(Machine *machine, Stays stays, Value *result) {
    uint64_t seat = key_slot(stays.timers, machine->rung) - stays.seating[SEATING_FIRST_SLOT].bits;
    Value *left = seat_row(stays, seat);
    if (!left) __builtin_unreachable();
    result->row = left;

    if (stays.has_crowd && UNLIKELY(!seat)) {
        StayEnd end = crowd_pop(machine, stays);
        result->row = end == STAY_ENDED ? left : NULL;
        return end;
    }

    settle_tie(machine, stays, left);
    left[STAY_SERIAL] = stays.seating[SEATING_FREE];
    stays.seating[SEATING_FREE].bits = stays.has_crowd ? seat & ~stays.seating[SEATING_CLOSED].bits : seat;
    if (stays.pause) left[STAY_DUE].integer = NEVER;
    return STAY_ENDED;
}
