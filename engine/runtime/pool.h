/* Rows of one width that never move, so that they can point at each other. A new row is all zero. One that is used
 * again is as it was given back, but for its first word. */
#pragma once

#include "engine/runtime/machine.h"

enum { LARGEST_SLAB_WORDS = 1 << 12 };

enum { POOL_FREE, POOL_ROWS, POOL_WORDS };

static ALWAYS_INLINE void pool_give(Value *pool, Value *row) {
    row->row = pool[POOL_FREE].row;
    pool[POOL_FREE].row = row;
}

static OUT_OF_LINE __attribute__((cold)) bool pool_grow(Machine *machine, Value *pool, size_t width) {
    size_t most = LARGEST_SLAB_WORDS / width, rows = 1 + (pool[POOL_ROWS].bits < most ? pool[POOL_ROWS].bits : most);
    Value *slab = machine_grow(machine, NULL, rows * width);
    if (!slab) return false;

    memset(slab, 0, rows * width * sizeof(Value));
    pool[POOL_ROWS].bits += rows;
    while (rows--) pool_give(pool, slab + rows * width);
    return true;
}

/* NULL for lack of memory. */
static ALWAYS_INLINE Value *pool_take(Machine *machine, Value *pool, size_t width) {
    if (UNLIKELY(!pool[POOL_FREE].row) && !pool_grow(machine, pool, width)) return NULL;

    Value *row = pool[POOL_FREE].row;
    if (!row) __builtin_unreachable();
    pool[POOL_FREE].row = row->row;
    return row;
}
