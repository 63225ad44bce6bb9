/* The stays of an activity whose delays are random, by due time and among equals by order of start.
 *
 * Sorting a random time into a list costs a branch miss. So while there is room, each stay has a seat: a row that does
 * not move, and a slot of a small calendar. If the seats run out, all stays move to a schedule until that is empty. */
#pragma once

#include "engine/runtime/calendar.h"
#include "engine/runtime/schedule.h"

enum { MOST_SEATS = 64 };

/* The calendar follows, and then the seats. A seat starts with its stay's serial, where a schedule has the time. */
typedef struct {
    Schedule crowd;
    Value taken; /* a bit for each seat */
    Value serial;
} StaysHeader;

typedef struct {
    StaysHeader *header;
    uint32_t seats, width;
    bool may_overflow;
} Stays;

/* The rest of a Stays as one number, for an instruction. */
static inline int32_t stays_format(uint32_t seats, uint32_t width, bool may_overflow) {
    return (int32_t)(width << 8 | seats << 1 | may_overflow);
}

static ALWAYS_INLINE Stays stays_at(Value *words, int32_t format) {
    return (Stays){(StaysHeader *)words, (uint32_t)format % 256 / 2, (uint32_t)format / 256, format % 2};
}

static inline size_t stays_words(uint32_t seats, uint32_t width) {
    return sizeof(StaysHeader) / sizeof(Value) + (size_t)seats * (CALENDAR_WORDS_PER_SLOT + width);
}

static ALWAYS_INLINE Calendar stays_calendar(Stays stays) {
    return (Calendar){(Value *)(stays.header + 1), stays.seats};
}

static ALWAYS_INLINE Value *seat_row(Stays stays, uint32_t seat) {
    return stays_calendar(stays).words + (size_t)(CALENDAR_WORDS_PER_SLOT * stays.seats + seat * stays.width);
}

static ALWAYS_INLINE bool is_crowded(Stays stays) {
    return stays.may_overflow && (stays.header->crowd.front.count.bits | stays.header->crowd.limit.bits);
}

/* Of the stays that are due together with the one in the vacated seat, brings the oldest into that seat. */
static OUT_OF_LINE void seat_oldest(Stays stays, uint32_t vacated, int64_t due) {
    Value *row = seat_row(stays, vacated), *oldest = row;
    for (uint64_t left = stays.header->taken.bits; left; left &= left - 1) {
        uint32_t seat = (uint32_t)__builtin_ctzll(left);
        if (calendar_due(stays_calendar(stays), seat) == due && seat_row(stays, seat)->bits < oldest->bits)
            oldest = seat_row(stays, seat);
    }

    for (uint32_t i = 0; i < stays.width; i++) {
        Value held = row[i];
        row[i] = oldest[i];
        oldest[i] = held;
    }
}

static ALWAYS_INLINE Value *unseat_first(Stays stays, int64_t now) {
    Calendar calendar = stays_calendar(stays);
    uint32_t seat, next;
    int64_t due = calendar_first(calendar, now, &seat);
    calendar_clear(calendar, seat);
    stays.header->taken.bits ^= UINT64_C(1) << seat;

    if (UNLIKELY(calendar_first(calendar, now, &next) == due)) seat_oldest(stays, seat, due);
    return seat_row(stays, seat);
}

static OUT_OF_LINE Value *crowd_push(Machine *machine, Stays stays, int64_t due) {
    return schedule_push(machine, &stays.header->crowd, due, stays.width);
}

static OUT_OF_LINE Value *stays_overflow(Machine *machine, Stays stays, int64_t due) {
    while (stays.header->taken.bits) {
        uint32_t seat;
        Value *moved = crowd_push(machine, stays, calendar_first(stays_calendar(stays), 0, &seat));
        if (!moved) return NULL;
        copy_row(moved + SCHEDULE_VALUES, unseat_first(stays, 0) + SCHEDULE_VALUES, stays.width - SCHEDULE_VALUES);
    }
    return crowd_push(machine, stays, due);
}

/* NULL for lack of memory. */
static ALWAYS_INLINE Value *stays_push(Machine *machine, Stays stays, int64_t due) {
    StaysHeader *header = stays.header;
    if (is_crowded(stays)) return crowd_push(machine, stays, due);
    if (stays.may_overflow && UNLIKELY(header->taken.bits == UINT64_MAX >> (MOST_SEATS - stays.seats)))
        return stays_overflow(machine, stays, due);

    uint32_t seat = (uint32_t)__builtin_ctzll(~header->taken.bits);
    header->taken.bits |= header->taken.bits + 1;
    calendar_hasten(stays_calendar(stays), seat, due);

    Value *row = seat_row(stays, seat);
    row->bits = header->serial.bits++;
    return row;
}

/* These two are like schedule_first_due and schedule_pop. */
static ALWAYS_INLINE int64_t stays_first_due(Machine *machine, Stays stays, int64_t now) {
    if (is_crowded(stays)) return schedule_first_due(machine, &stays.header->crowd, now, stays.width);

    uint32_t seat;
    return calendar_first(stays_calendar(stays), now, &seat);
}

static ALWAYS_INLINE Value *stays_pop(Stays stays, int64_t now) {
    if (is_crowded(stays)) return schedule_pop(&stays.header->crowd, stays.width);

    Value *row = unseat_first(stays, now);
    if (!row) __builtin_unreachable();
    return row;
}
