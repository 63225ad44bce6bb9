/* Rows of one width that never move, so that they can point at each other. A new row is all zero. One that is used
 * again is as it was given back, but for its first word. */
#pragma once

#include "engine/runtime/machine.h"

enum { LARGEST_SLAB_WORDS = 1 << 12 };

typedef struct {
    Value *free;
    uint64_t rows;
} RowPool;

static ALWAYS_INLINE void pool_give(RowPool *pool, Value *row) {
    row->row = pool->free;
    pool->free = row;
}

static OUT_OF_LINE __attribute__((cold)) bool pool_grow(Machine *machine, RowPool *pool, size_t width) {
    size_t most = LARGEST_SLAB_WORDS / width, rows = 1 + (pool->rows < most ? pool->rows : most);
    Value *slab = machine_grow(machine, NULL, rows * width);
    if (!slab) return false;

    memset(slab, 0, rows * width * sizeof(Value));
    pool->rows += rows;
    while (rows--) pool_give(pool, slab + rows * width);
    return true;
}

/* NULL for lack of memory. */
static ALWAYS_INLINE Value *pool_take(Machine *machine, RowPool *pool, size_t width) {
    if (UNLIKELY(!pool->free) && !pool_grow(machine, pool, width)) return NULL;

    Value *row = pool->free;
    if (!row) __builtin_unreachable();
    pool->free = row->row;
    return row;
}
