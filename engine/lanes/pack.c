/* The memory of a pack of lanes. */
#include "engine/lanes/kernel.h"

static void *new_rows(Arena *arena, size_t count) {
    return arena_own(arena, g_aligned_alloc0(MAX(count, 1), sizeof(Row), alignof(Row)), g_aligned_free);
}

Pack pack_new(const LaneStep *step, size_t lanes, Arena *arena) {
    Pack pack = {new_rows(arena, step->rows),
                 new_rows(arena, (size_t)step->draws * TURN_STEPS),
                 new_rows(arena, (size_t)step->rings.count * RING_PLACES * MOST_PARTS),
                 new_rows(arena, (size_t)step->constants.count * MOST_PARTS),
                 new_rows(arena, (size_t)step->code.count * MOST_PARTS),
                 new_rows(arena, GENERATOR_WORDS),
                 lanes};
    for (size_t row = 0; row < (size_t)step->constants.count * MOST_PARTS; row++)
        for (size_t lane = 0; lane < PACK_LANES; lane += 2)
            memcpy(&pack.constants[row].cells[lane], &step->constants.items[row / MOST_PARTS], sizeof(uint64_t));

    prepare_operations(step, &pack, arena);
    return pack;
}

void check_narrow_integers(const LaneStep *step, const Pack *pack) {
    /* With the offset, any int that is too large has one of the high bits. */
    uint32_t seen[PACK_LANES] = {};
    EACH_AT (column, step->columns) {
        if (column->role != COLUMN_INTEGER || column->kind != KIND_INTEGER) continue;

        const Cell *cells = narrow_cell(pack, column, 0);
#pragma GCC unroll 8
        for (size_t lane = 0; lane < PACK_LANES; lane++) seen[lane] |= cells[lane].bits + LARGEST_NARROW_INTEGER;
    }

    Cell *faults = narrow_cell(pack, &step->columns.items[COLUMN_HAS_FAULT], 0);
    for (size_t lane = 0; lane < PACK_LANES; lane++)
        faults[lane].bits |= seen[lane] >= 2 * LARGEST_NARROW_INTEGER ? UINT32_MAX : 0;
}
