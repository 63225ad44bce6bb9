/* A ring of rows. A row is `width` words, and its pointer holds until the next change. The header, like those of
 * schedules and indexes, is a few words of the machine, all zero at first, and starts with the count. */
#pragma once

#include "engine/runtime/machine.h"

enum { FIRST_CAPACITY = 4 };

enum { RING_COUNT, RING_DATA, RING_CAPACITY, RING_FIRST, RING_WORDS };

static ALWAYS_INLINE Value *ring_row(const Value *ring, uint64_t index, size_t width) {
    return ring[RING_DATA].row + ((ring[RING_FIRST].bits + index) & (ring[RING_CAPACITY].bits - 1)) * width;
}

static OUT_OF_LINE bool ring_grow(Machine *machine, Value *ring, size_t width) {
    size_t old = ring[RING_CAPACITY].bits, capacity = old ? 2 * old : FIRST_CAPACITY;
    Value *data = machine_grow(machine, ring[RING_DATA].row, capacity * width);
    if (!data) return false;

    ring[RING_FIRST].bits = old ? ring[RING_FIRST].bits & (old - 1) : 0;
    memcpy(data + old * width, data, ring[RING_FIRST].bits * width * sizeof(Value));
    ring[RING_DATA].row = data;
    ring[RING_CAPACITY].bits = capacity;
    return true;
}

static ALWAYS_INLINE Value *ring_push(Machine *machine, Value *ring, size_t width) {
    if (UNLIKELY(ring[RING_COUNT].bits == ring[RING_CAPACITY].bits) && !ring_grow(machine, ring, width)) return NULL;

    Value *row = ring_row(ring, ring[RING_COUNT].bits++, width);
    if (!row) __builtin_unreachable();
    return row;
}

static OUT_OF_LINE __attribute__((cold)) Value *ring_push_rarely(Machine *machine, Value *ring, size_t width) {
    return ring_push(machine, ring, width);
}

static ALWAYS_INLINE void ring_drop_front(Value *ring, uint64_t rows) {
    ring[RING_FIRST].bits += rows;
    ring[RING_COUNT].bits -= rows;
}

static OUT_OF_LINE __attribute__((cold)) void ring_move_front(Value *ring, Value *to, size_t width) {
    memcpy(to, ring_row(ring, 0, width), width * sizeof(Value));
    ring_drop_front(ring, 1);
}

/* A ring may be kept in order of a time, with which each row then starts. Its header has the latest time so far too. */
enum { DATED_DUE, DATED_VALUES };
enum { RING_LATEST = RING_WORDS, DATED_RING_WORDS };

static OUT_OF_LINE __attribute__((cold)) Value *ring_sink(Value *ring, int64_t due, size_t width) {
    uint64_t place = ring[RING_COUNT].bits - 1;
    for (; place && ring_row(ring, place - 1, width)[DATED_DUE].integer > due; place--)
        memcpy(ring_row(ring, place, width), ring_row(ring, place - 1, width), width * sizeof(Value));
    return ring_row(ring, place, width);
}

/* Behind those with the same time. */
static ALWAYS_INLINE Value *ring_insert(Machine *machine, Value *ring, int64_t due, size_t width) {
    Value *row = ring_push(machine, ring, width);
    if (UNLIKELY(!row)) return NULL;

    if (UNLIKELY(due < ring[RING_LATEST].integer)) row = ring_sink(ring, due, width);
    else ring[RING_LATEST].integer = due;
    row[DATED_DUE].integer = due;
    return row;
}

static ALWAYS_INLINE int64_t ring_first_due(const Value *ring, size_t width) {
    return UNLIKELY(!ring[RING_COUNT].bits) ? NEVER : ring_row(ring, 0, width)[DATED_DUE].integer;
}
