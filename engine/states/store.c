#include "engine/states/store.h"

#include <sys/mman.h>

#define MOST_BYTES ((size_t)8 << 30)

RowSet row_set_new(size_t words) { return (RowSet){.words = words, .shift = 60}; }

void row_set_free(RowSet *set) {
    g_clear_pointer(&set->rows, g_free);
    g_clear_pointer(&set->slots, g_free);
}

/* The slots are at most half full. The old ones go first, as the rows are enough to make the new. */
bool row_set_reserve(RowSet *set, uint32_t more) {
    uint64_t wanted = (uint64_t)set->count + more;
    if (wanted <= set->capacity) return true;
    while (UINT64_C(1) << (63 - set->shift) < wanted) set->shift--;
    size_t capacity = (size_t)1 << (63 - set->shift);
    uint64_t *rows = capacity < UINT32_MAX && capacity * set->words * sizeof *rows <= MOST_BYTES
                         ? g_try_realloc_n(set->rows, capacity * set->words, sizeof *rows)
                         : nullptr;
    if (!rows) return false;
    set->rows = rows;
    g_free(set->slots);
    set->slots = g_try_new0(uint32_t, 2 * capacity);
    if (!set->slots) return false;
    /* The slots are read at random, so large pages spare a miss in the page table for each. */
    enum { PAGE = 4096, LOOK_AHEAD = 16 };
    if (capacity > 1 << 18)
        madvise((char *)set->slots + (-(uintptr_t)set->slots & (PAGE - 1)), 2 * capacity * sizeof(uint32_t) - PAGE,
                MADV_HUGEPAGE);
    uint32_t count = set->count;
    set->capacity = (uint32_t)capacity;
    for (set->count = 0; set->count < count;) {
        const uint64_t *row = row_set_row(set, set->count);
        if (set->count + LOOK_AHEAD < count)
            __builtin_prefetch(&set->slots[row_set_hash(set, row + LOOK_AHEAD * set->words) >> set->shift]);
        row_set_add(set, row, row_set_hash(set, row));
    }
    return true;
}
