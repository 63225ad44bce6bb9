/* Rows by due time, and among equals by order of entry, in constant amortised time for any pattern of times.
 *
 * The earliest rows are kept sorted in a ring, and while they are few or come in order that is all. The rest lie
 * unsorted in radix buckets: a row's level is the highest byte in which its time differs from `base`, and its bucket is
 * that byte. A small bucket is sorted into the ring. A large one is dealt out to the levels below, but only once the
 * clock has reached it, so that no later row can fall before `base`; until then its start stands in for the first time.
 * Rows that are never due have a bucket past all times, which stays shut.
 */
#pragma once

#include "engine/runtime/ring.h"

enum { SCHEDULE_DUE, SCHEDULE_VALUES };
enum {
    RADIX = 256,
    RADIX_BUCKETS = 8 * RADIX,
    NEVER_BUCKET = RADIX_BUCKETS - RADIX / 2,
    CHUNK_ROWS = 16,
    SLAB_CHUNKS = 64,
    SMALL_BUCKET = 24,
    LONGEST_SHIFT = 32
};

/* A schedule starts with the header of its ring, the front. */
enum {
    SCHEDULE_LIMIT = RING_WORDS, /* rows before it belong in the ring; 0 if all do */
    SCHEDULE_RADIX,
    SCHEDULE_WORDS,
};

enum { CHUNK_NEXT, CHUNK_FIRST_ROW };

/* A list of chunks. */
typedef struct {
    Value *first, *end;
    uint64_t count; /* of rows */
} RadixBucket;

typedef struct {
    uint64_t base;
    Value *free;                              /* a list of chunks */
    uint64_t any, filled[RADIX_BUCKETS / 64]; /* a bit for each of these words, and in them one for each bucket */
    RadixBucket buckets[RADIX_BUCKETS];
} Radix;

static ALWAYS_INLINE void copy_row(Value *to, const Value *from, size_t width) {
    for (size_t i = 0; i < width; i++) to[i] = from[i];
}

static ALWAYS_INLINE size_t chunk_words(size_t width) { return CHUNK_FIRST_ROW + CHUNK_ROWS * width; }

static ALWAYS_INLINE void radix_free_chunk(Radix *radix, Value *chunk) {
    chunk[CHUNK_NEXT].row = radix->free;
    radix->free = chunk;
}

static OUT_OF_LINE bool radix_add_chunks(Machine *machine, Radix *radix, size_t width) {
    Value *slab = machine_grow(machine, NULL, SLAB_CHUNKS * chunk_words(width));
    for (size_t i = 0; slab && i < SLAB_CHUNKS; i++) radix_free_chunk(radix, slab + i * chunk_words(width));
    return slab;
}

/* Gives a free chunk to a bucket that has none, or whose last is full. */
static ALWAYS_INLINE void radix_extend_bucket(Radix *radix, size_t index, size_t width) {
    RadixBucket *bucket = &radix->buckets[index];
    Value *chunk = radix->free;
    radix->free = chunk[CHUNK_NEXT].row;

    if (bucket->count) {
        Value *full_chunk = bucket->end - chunk_words(width);
        full_chunk[CHUNK_NEXT].row = chunk;
    } else bucket->first = chunk;
    bucket->end = chunk + CHUNK_FIRST_ROW;

    radix->filled[index / 64] |= UINT64_C(1) << index % 64;
    radix->any |= UINT64_C(1) << index / 64;
}

static ALWAYS_INLINE Value *radix_push(Machine *machine, Radix *radix, uint64_t due, size_t width) {
    unsigned level = (63 ^ (unsigned)__builtin_clzll((due ^ radix->base) | 1)) / 8;
    size_t index = (size_t)level * RADIX + (due >> 8 * level) % RADIX;
    RadixBucket *bucket = &radix->buckets[index];
    if (bucket->count % CHUNK_ROWS == 0) {
        if (UNLIKELY(!radix->free) && !radix_add_chunks(machine, radix, width)) return NULL;
        radix_extend_bucket(radix, index, width);
    }

    bucket->count++;
    bucket->end += width;
    return bucket->end - width;
}

/* One tick more takes NEVER to the start of its own bucket. */
static ALWAYS_INLINE uint64_t radix_time(int64_t due) { return (uint64_t)due + (due == NEVER); }

static ALWAYS_INLINE Value *front_push(Machine *machine, Value *front, int64_t due, size_t width) {
    Value *gap = ring_push(machine, front, width);
    if (!gap) return NULL;

    /* A copy of the header stays in registers while rows move. */
    const Value ring[RING_WORDS] = {front[RING_COUNT], front[RING_DATA], front[RING_CAPACITY], front[RING_FIRST]};
    for (uint64_t at = ring[RING_COUNT].bits - 1; at; at--) {
        Value *before = ring_row(ring, at - 1, width);
        if (before[SCHEDULE_DUE].integer <= due) break;
        copy_row(gap, before, width);
        gap = before;
    }
    return gap;
}

/* Makes it at its first use. NULL for lack of memory. */
static inline Radix *radix_of(Machine *machine, Value *schedule) {
    if (schedule[SCHEDULE_RADIX].memory) return schedule[SCHEDULE_RADIX].memory;

    Radix *radix = machine_grow(machine, NULL, sizeof(Radix) / sizeof(Value));
    if (radix) memset(radix, 0, sizeof *radix);
    schedule[SCHEDULE_RADIX].memory = radix;
    return radix;
}

/* Empties the ring into the buckets. */
static OUT_OF_LINE bool schedule_spill(Machine *machine, Value *schedule, size_t width) {
    Radix *radix = radix_of(machine, schedule);
    if (!radix) return false;

    while (schedule[RING_COUNT].bits) {
        const Value *row = ring_row(schedule, 0, width);
        Value *moved = radix_push(machine, radix, radix_time(row[SCHEDULE_DUE].integer), width);
        if (!moved) return false;
        copy_row(moved, row, width);
        ring_drop_front(schedule, 1);
    }
    schedule[SCHEDULE_LIMIT].integer = -1;
    return true;
}

static ALWAYS_INLINE bool shifts_too_many(const Value *front, int64_t due, size_t width) {
    uint64_t count = front[RING_COUNT].bits;
    return UNLIKELY(count > LONGEST_SHIFT) && due < ring_row(front, count - LONGEST_SHIFT, width)[SCHEDULE_DUE].integer;
}

/* `due` is not before any `now` given to schedule_first_due. */
static ALWAYS_INLINE Value *schedule_push(Machine *machine, Value *schedule, int64_t due, size_t width) {
    bool near = !schedule[SCHEDULE_LIMIT].bits || due < schedule[SCHEDULE_LIMIT].integer;
    if (near && shifts_too_many(schedule, due, width)) {
        if (!schedule_spill(machine, schedule, width)) return NULL;
        near = false;
    }

    Value *row = near ? front_push(machine, schedule, due, width)
                      : radix_push(machine, schedule[SCHEDULE_RADIX].memory, radix_time(due), width);
    if (row) row[SCHEDULE_DUE].integer = due;
    return row;
}

/* Leaves it empty, and returns what it held. */
static ALWAYS_INLINE RadixBucket radix_take_bucket(Radix *radix, size_t index) {
    RadixBucket bucket = radix->buckets[index];
    radix->buckets[index].count = 0;
    radix->filled[index / 64] &= ~(UINT64_C(1) << index % 64);
    if (!radix->filled[index / 64]) radix->any &= ~(UINT64_C(1) << index / 64);
    return bucket;
}

static ALWAYS_INLINE void prefetch_chunk(const Value *chunk) {
    __builtin_prefetch(chunk);
    __builtin_prefetch(chunk + 8);
    __builtin_prefetch(chunk + 16);
    __builtin_prefetch(chunk + 24);
}

/* Moves a bucket's rows into the ring, or else to the levels below. */
static ALWAYS_INLINE bool schedule_open(Machine *machine, Value *schedule, size_t index, bool into_front,
                                        size_t width) {
    Radix *radix = schedule[SCHEDULE_RADIX].memory;
    RadixBucket bucket = radix_take_bucket(radix, index);
    Value *chunk = bucket.first;
    for (uint64_t left = bucket.count; left;) {
        Value *next = chunk[CHUNK_NEXT].row;
        uint64_t rows = left < CHUNK_ROWS ? left : CHUNK_ROWS;
        left -= rows;
        if (left) prefetch_chunk(next);

        const Value *first = chunk + CHUNK_FIRST_ROW, *end = first + rows * width;
        for (const Value *row = first; row < end; row += width) {
            Value *moved = into_front ? front_push(machine, schedule, row[SCHEDULE_DUE].integer, width)
                                      : radix_push(machine, radix, row[SCHEDULE_DUE].bits, width);
            if (!moved) return false;
            copy_row(moved, row, width);
        }

        radix_free_chunk(radix, chunk);
        chunk = next;
    }
    return true;
}

static OUT_OF_LINE int64_t schedule_refill(Machine *machine, Value *schedule, int64_t now, size_t width) {
    Radix *radix = schedule[SCHEDULE_RADIX].memory;
    while (radix->any) {
        size_t word = (size_t)__builtin_ctzll(radix->any);
        size_t index = 64 * word + (size_t)__builtin_ctzll(radix->filled[word]), shift = 8 * (index / RADIX);
        if (index == NEVER_BUCKET) break;

        int64_t start = (int64_t)(((radix->base >> shift & ~(uint64_t)(RADIX - 1)) | index % RADIX) << shift);
        bool small = radix->buckets[index].count <= SMALL_BUCKET;
        schedule[SCHEDULE_LIMIT].integer = -1;
        if (!small && start > now) return start;

        if (small || !shift) {
            if (!schedule_open(machine, schedule, index, true, width)) return -1;
            schedule[SCHEDULE_LIMIT].integer = radix->any ? clamped_sum(start, (int64_t)1 << shift) : 0;
            return ring_row(schedule, 0, width)[SCHEDULE_DUE].integer;
        }

        radix->base = (uint64_t)start;
        if (!schedule_open(machine, schedule, index, false, width)) return -1;
    }

    schedule[SCHEDULE_LIMIT].integer = radix->any ? NEVER : 0;
    return NEVER;
}

/* The time of the ring's first row. If the ring stays empty: a time after `now` at which to ask again, NEVER, or -1 for
 * lack of memory. */
static ALWAYS_INLINE int64_t schedule_first_due(Machine *machine, Value *schedule, int64_t now, size_t width) {
    if (schedule[RING_COUNT].bits) return ring_row(schedule, 0, width)[SCHEDULE_DUE].integer;
    return schedule[SCHEDULE_LIMIT].bits ? schedule_refill(machine, schedule, now, width) : NEVER;
}

/* Takes out the ring's first row, which holds until the next change. NULL if the ring is empty. */
static ALWAYS_INLINE Value *schedule_pop(Value *schedule, size_t width) {
    if (!schedule[RING_COUNT].bits) return NULL;

    Value *row = ring_row(schedule, 0, width);
    ring_drop_front(schedule, 1);
    if (!row) __builtin_unreachable();
    return row;
}
