/* Rows by due time, and among equals by order of entry, in constant amortised time for any pattern of times.
 *
 * The earliest rows are kept sorted in a ring, and while they are few or come in order that is all. The rest lie
 * unsorted in radix buckets: a row's level is the highest byte in which its time differs from `base`, and its bucket is
 * that byte. A small bucket is sorted into the ring. A large one is dealt out to the levels below, but only once the
 * clock has reached it, so that no later row can fall before `base`; until then its start stands in for the first time.
 */
#pragma once

#include "engine/runtime/ring.h"

enum { SCHEDULE_DUE, SCHEDULE_VALUES };
enum {
    RADIX = 256,
    RADIX_BUCKETS = 8 * RADIX,
    CHUNK_ROWS = 16,
    SLAB_CHUNKS = 64,
    SMALL_BUCKET = 24,
    LONGEST_SHIFT = 32
};

/* A list of chunks, each a link to the next and then its rows. */
typedef struct {
    Value first, end, count;
} RadixBucket;

typedef struct {
    Value base, free, any;
    Value filled[RADIX_BUCKETS / 64];
    RadixBucket buckets[RADIX_BUCKETS];
} Radix;

typedef struct {
    Ring front;
    Value limit; /* rows before it belong in the ring; 0 if all do */
    Value radix;
} Schedule;

static ALWAYS_INLINE void copy_row(Value *to, const Value *from, size_t width) {
    for (size_t i = 0; i < width; i++) to[i] = from[i];
}

static OUT_OF_LINE bool radix_add_chunks(Machine *machine, Radix *radix, size_t width) {
    size_t size = 1 + CHUNK_ROWS * width;
    Value *slab = machine_grow(machine, NULL, SLAB_CHUNKS * size);
    for (size_t i = 0; slab && i < SLAB_CHUNKS; i++) slab[i * size] = radix->free, radix->free.row = slab + i * size;
    return slab;
}

static ALWAYS_INLINE Value *radix_push(Machine *machine, Radix *radix, uint64_t due, size_t width) {
    unsigned level = (63 ^ (unsigned)__builtin_clzll((due ^ radix->base.bits) | 1)) / 8;
    size_t index = (size_t)level * RADIX + (due >> 8 * level) % RADIX;
    RadixBucket *bucket = &radix->buckets[index];
    if (bucket->count.bits % CHUNK_ROWS == 0) {
        if (UNLIKELY(!radix->free.row) && !radix_add_chunks(machine, radix, width)) return NULL;
        Value *chunk = radix->free.row;
        radix->free = *chunk;
        (bucket->count.bits ? bucket->end.row - CHUNK_ROWS * width - 1 : &bucket->first)->row = chunk;
        bucket->end.row = chunk + 1;
        radix->filled[index / 64].bits |= UINT64_C(1) << index % 64;
        radix->any.bits |= UINT64_C(1) << index / 64;
    }
    bucket->count.bits++;
    bucket->end.row += width;
    return bucket->end.row - width;
}

static ALWAYS_INLINE Value *front_push(Machine *machine, Ring *front, int64_t due, size_t width) {
    Value *gap = ring_push(machine, front, width);
    const Ring ring = *front;
    for (uint64_t before = ring.count.bits - 1; gap && before--;) {
        Value *row = ring_row(&ring, before, width);
        if (row[SCHEDULE_DUE].integer <= due) break;
        copy_row(gap, row, width);
        gap = row;
    }
    return gap;
}

/* Empties the ring into the buckets. */
static OUT_OF_LINE bool schedule_spill(Machine *machine, Schedule *schedule, size_t width) {
    if (!schedule->radix.row && (schedule->radix.row = machine_grow(machine, NULL, sizeof(Radix) / sizeof(Value))))
        memset(schedule->radix.row, 0, sizeof(Radix));
    for (Ring *front = &schedule->front; front->count.bits; ring_drop_front(front, 1)) {
        const Value *row = ring_row(front, 0, width);
        Value *moved = schedule->radix.row ? radix_push(machine, (Radix *)schedule->radix.row, row->bits, width) : NULL;
        if (!moved) return false;
        copy_row(moved, row, width);
    }
    schedule->limit.integer = -1;
    return true;
}

/* `due` is not before any `now` given to schedule_first_due. */
static ALWAYS_INLINE Value *schedule_push(Machine *machine, Schedule *schedule, int64_t due, size_t width) {
    Ring *front = &schedule->front;
    bool near = !schedule->limit.bits || due < schedule->limit.integer;
    if (near && UNLIKELY(front->count.bits > LONGEST_SHIFT) &&
        due < ring_row(front, front->count.bits - LONGEST_SHIFT, width)->integer) {
        if (!schedule_spill(machine, schedule, width)) return NULL;
        near = false;
    }
    Value *row = near ? front_push(machine, front, due, width)
                      : radix_push(machine, (Radix *)schedule->radix.row, (uint64_t)due, width);
    if (row) row[SCHEDULE_DUE].integer = due;
    return row;
}

static ALWAYS_INLINE bool schedule_open(Machine *machine, Schedule *schedule, size_t index, bool into_front,
                                        size_t width) {
    Radix *radix = (Radix *)schedule->radix.row;
    RadixBucket bucket = radix->buckets[index];
    radix->buckets[index].count.bits = 0;
    if (!(radix->filled[index / 64].bits &= ~(UINT64_C(1) << index % 64)))
        radix->any.bits &= ~(UINT64_C(1) << index / 64);
    Value *chunk = bucket.first.row;
    for (uint64_t left = bucket.count.bits, rows; left; left -= rows) {
        Value *next = chunk->row;
        rows = left < CHUNK_ROWS ? left : CHUNK_ROWS;
        if (left > rows)
            __builtin_prefetch(next), __builtin_prefetch(next + 8), __builtin_prefetch(next + 16),
                __builtin_prefetch(next + 24);
        for (const Value *row = chunk + 1; row < chunk + 1 + rows * width; row += width) {
            Value *moved = into_front ? front_push(machine, &schedule->front, row->integer, width)
                                      : radix_push(machine, radix, row->bits, width);
            if (!moved) return false;
            copy_row(moved, row, width);
        }
        *chunk = radix->free;
        radix->free.row = chunk;
        chunk = next;
    }
    return true;
}

static OUT_OF_LINE int64_t schedule_refill(Machine *machine, Schedule *schedule, int64_t now, size_t width) {
    Radix *radix = (Radix *)schedule->radix.row;
    while (radix->any.bits) {
        size_t word = (size_t)__builtin_ctzll(radix->any.bits),
               index = 64 * word + (size_t)__builtin_ctzll(radix->filled[word].bits);
        size_t shift = 8 * (index / RADIX);
        int64_t start = (int64_t)(((radix->base.bits >> shift & ~(uint64_t)(RADIX - 1)) | index % RADIX) << shift);
        bool small = radix->buckets[index].count.bits <= SMALL_BUCKET;
        schedule->limit.integer = -1;
        if (!small && start > now) return start;
        if (small || !shift) {
            if (!schedule_open(machine, schedule, index, true, width)) return -1;
            schedule->limit.integer = radix->any.bits ? start + ((int64_t)1 << shift) : 0;
            return ring_row(&schedule->front, 0, width)->integer;
        }
        radix->base.integer = start;
        if (!schedule_open(machine, schedule, index, false, width)) return -1;
    }
    return NEVER;
}

/* The time of the ring's first row. If the ring stays empty: a time after `now` at which to ask again, NEVER, or -1 for
 * lack of memory. */
static ALWAYS_INLINE int64_t schedule_first_due(Machine *machine, Schedule *schedule, int64_t now, size_t width) {
    if (schedule->front.count.bits) return ring_row(&schedule->front, 0, width)->integer;
    return schedule->limit.bits ? schedule_refill(machine, schedule, now, width) : NEVER;
}

/* Takes out the ring's first row, which holds until the next change. NULL if the ring is empty. */
static ALWAYS_INLINE Value *schedule_pop(Schedule *schedule, size_t width) {
    if (!schedule->front.count.bits) return NULL;

    Value *row = ring_row(&schedule->front, 0, width);
    ring_drop_front(&schedule->front, 1);
    if (!row) __builtin_unreachable();
    return row;
}
