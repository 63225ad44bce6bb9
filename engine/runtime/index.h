/* Rows in the order of (group, key, serial), as a treap. Each row has a summary and each subtree knows its least, so
 * the first row with a small enough summary is found in logarithmic time. Ordered queues, `where`, `until` and `match`
 * all build on this. Rows are numbered from 1. */
#pragma once

#include "engine/runtime/machine.h"

enum { ROW_GROUP, ROW_KEY, ROW_SERIAL, ROW_SUMMARY, ROW_LEAST, ROW_LEFT, ROW_RIGHT, ROW_VALUES };

typedef struct {
    Value count;
    Value probe[ROW_SUMMARY]; /* set by the caller: the group, key and serial to insert, remove or seek from */
    Value skipped;            /* after a search: the least summary that it passed over */
    Value data, capacity, used, free, root;
} Index;

enum { INDEX_PROBE = 1, INDEX_SKIPPED = INDEX_PROBE + ROW_SUMMARY };

static inline Value *index_row(const Index *index, uint64_t node, size_t width) {
    return index->data.row + (node - 1) * width;
}

static inline int index_compare(const Value *a, const Value *b) {
    for (size_t i = 0; i < ROW_SUMMARY; i++)
        if (a[i].integer != b[i].integer) return a[i].integer < b[i].integer ? -1 : 1;
    return 0;
}

static inline bool index_outranks(const Index *index, uint64_t a, uint64_t b, size_t width) {
    return scramble(index_row(index, a, width)[ROW_SERIAL].bits, 0) >
           scramble(index_row(index, b, width)[ROW_SERIAL].bits, 0);
}

static inline uint64_t index_refresh(const Index *index, uint64_t node, size_t width) {
    Value *row = index_row(index, node, width);
    row[ROW_LEAST] = row[ROW_SUMMARY];
    for (size_t side = ROW_LEFT; side <= ROW_RIGHT; side++) {
        const Value *child = row[side].bits ? index_row(index, row[side].bits, width) : row;
        if (child[ROW_LEAST].integer < row[ROW_LEAST].integer) row[ROW_LEAST] = child[ROW_LEAST];
    }
    return node;
}

/* These three return the subtree's new root. */
static OUT_OF_LINE uint64_t index_attach(const Index *index, uint64_t root, uint64_t node, size_t width) {
    if (!root) return index_refresh(index, node, width);
    Value *row = index_row(index, root, width);
    size_t side = index_compare(index->probe, row) < 0 ? ROW_LEFT : ROW_RIGHT, other = ROW_LEFT + ROW_RIGHT - side;
    uint64_t child = row[side].bits = index_attach(index, row[side].bits, node, width);
    if (child != node || !index_outranks(index, child, root, width)) return index_refresh(index, root, width);
    Value *raised = index_row(index, child, width);
    row[side] = raised[other];
    raised[other].bits = index_refresh(index, root, width);
    return index_refresh(index, child, width);
}

static OUT_OF_LINE uint64_t index_join(const Index *index, uint64_t left, uint64_t right, size_t width) {
    if (!left || !right) return left | right;
    bool left_wins = index_outranks(index, left, right, width);
    Value *link = index_row(index, left_wins ? left : right, width) + (left_wins ? ROW_RIGHT : ROW_LEFT);
    link->bits = left_wins ? index_join(index, link->bits, right, width) : index_join(index, left, link->bits, width);
    return index_refresh(index, left_wins ? left : right, width);
}

static OUT_OF_LINE uint64_t index_detach(Index *index, uint64_t root, size_t width) {
    if (!root) return 0;
    Value *row = index_row(index, root, width);
    int order = index_compare(index->probe, row);
    if (order) {
        Value *link = row + (order < 0 ? ROW_LEFT : ROW_RIGHT);
        link->bits = index_detach(index, link->bits, width);
        return index_refresh(index, root, width);
    }
    uint64_t rest = index_join(index, row[ROW_LEFT].bits, row[ROW_RIGHT].bits, width);
    row[ROW_LEFT] = index->free;
    index->free.bits = root;
    index->count.bits--;
    return rest;
}

static OUT_OF_LINE Value *index_insert(Machine *machine, Index *index, int64_t summary, size_t width) {
    if (!index->free.bits && index->used.bits == index->capacity.bits) {
        Value *data = machine_grow(machine, index->data.row, (2 * index->capacity.bits + 2) * width);
        if (!data) return NULL;
        index->data.row = data;
        index->capacity.bits = 2 * index->capacity.bits + 2;
    }
    uint64_t node = index->free.bits ? index->free.bits : ++index->used.bits;
    Value *row = index_row(index, node, width);
    if (index->free.bits) index->free = row[ROW_LEFT];
    memcpy(row, index->probe, sizeof index->probe);
    row[ROW_SUMMARY].integer = summary;
    row[ROW_LEFT].bits = row[ROW_RIGHT].bits = 0;
    index->root.bits = index_attach(index, index->root.bits, node, width);
    index->count.bits++;
    return row;
}

/* Does nothing if there is no such row. */
static inline void index_remove(Index *index, size_t width) {
    index->root.bits = index_detach(index, index->root.bits, width);
}

static inline Value *index_first(const Index *index, size_t width) {
    Value *row = index_row(index, index->root.bits, width);
    while (row[ROW_LEFT].bits) row = index_row(index, row[ROW_LEFT].bits, width);
    return row;
}

/* NULL if the group has no row. */
static inline Value *index_first_of_group(const Index *index, int64_t group, size_t width) {
    uint64_t found = 0;
    for (uint64_t node = index->root.bits; node;) {
        const Value *row = index_row(index, node, width);
        found = row[ROW_GROUP].integer == group ? node : found;
        node = row[ROW_LEFT + (row[ROW_GROUP].integer < group)].bits;
    }
    return found ? index_row(index, found, width) : NULL;
}

static inline bool index_passes(Index *index, Value summary, int64_t bound) {
    if (summary.integer > bound && summary.integer < index->skipped.integer) index->skipped = summary;
    return summary.integer <= bound;
}

static OUT_OF_LINE Value *index_search(Index *index, uint64_t root, int64_t bound, size_t width) {
    for (Value *row; root && index_passes(index, (row = index_row(index, root, width))[ROW_LEAST], bound);
         root = row[ROW_RIGHT].bits) {
        if (index_compare(row, index->probe) < 0) continue;
        Value *earlier = index_search(index, row[ROW_LEFT].bits, bound, width);
        if (earlier || row[ROW_GROUP].integer != index->probe[ROW_GROUP].integer) return earlier;
        if (index_passes(index, row[ROW_SUMMARY], bound)) return row;
    }
    return NULL;
}

/* The first row of the probe's group, from the probe on, whose summary is at most `bound`; or NULL. */
static inline Value *index_seek(Index *index, int64_t bound, size_t width) {
    index->skipped.integer = NEVER;
    return index_search(index, index->root.bits, bound, width);
}
