/* A ring of rows. A row is `width` words, and its pointer holds until the next change. The header, like those of
 * schedules and indexes, is a few words of the machine, all zero at first, and starts with the count. */
#pragma once

#include "engine/runtime/machine.h"

enum { FIRST_CAPACITY = 4 };

typedef struct {
    Value count, data, capacity, first;
} Ring;

static ALWAYS_INLINE Value *ring_row(const Ring *ring, uint64_t index, size_t width) {
    return ring->data.row + ((ring->first.bits + index) & (ring->capacity.bits - 1)) * width;
}

static OUT_OF_LINE bool ring_grow(Machine *machine, Ring *ring, size_t width) {
    size_t old = ring->capacity.bits, capacity = old ? 2 * old : FIRST_CAPACITY;
    Value *data = machine_grow(machine, ring->data.row, capacity * width);
    if (!data) return false;
    ring->first.bits = old ? ring->first.bits & (old - 1) : 0;
    memcpy(data + old * width, data, ring->first.bits * width * sizeof(Value));
    ring->data.row = data;
    ring->capacity.bits = capacity;
    return true;
}

static ALWAYS_INLINE Value *ring_push(Machine *machine, Ring *ring, size_t width) {
    if (UNLIKELY(ring->count.bits == ring->capacity.bits) && !ring_grow(machine, ring, width)) return NULL;
    Value *row = ring_row(ring, ring->count.bits++, width);
    if (!row) __builtin_unreachable();
    return row;
}

static OUT_OF_LINE __attribute__((cold)) Value *ring_push_rarely(Machine *machine, Ring *ring, size_t width) {
    return ring_push(machine, ring, width);
}

static ALWAYS_INLINE void ring_drop_front(Ring *ring, uint64_t rows) {
    ring->first.bits += rows;
    ring->count.bits -= rows;
}

static OUT_OF_LINE __attribute__((cold)) void ring_move_front(Ring *ring, Value *to, size_t width) {
    memcpy(to, ring_row(ring, 0, width), width * sizeof(Value));
    ring_drop_front(ring, 1);
}
