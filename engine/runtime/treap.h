/* The entries of an index, and the treap that a long index lays over them. Each subtree knows its least summary, so the
 * first entry with a small enough summary is found in logarithmic time. Since an entry's neighbours are known, it comes
 * and goes without a search, in a constant number of rotations on average.
 *
 * One entry, `ends`, stands for every missing child and is the parent of the root, which is its left child. */
#pragma once

#include "engine/runtime/machine.h"

/* A row has room only for the first of these, as far as its index uses them. */
enum {
    ENTRY_NEXT, /* see index_follow */
    ENTRY_PREVIOUS,
    ENTRY_INDEX, /* NULL while it is in none */
    ENTRY_KEY,
    ENTRY_SERIAL,
    ENTRY_LEFT,
    ENTRY_RIGHT,
    ENTRY_PARENT,
    ENTRY_SUMMARY,
    ENTRY_LEAST,
    ENTRY_RANK, /* never below the parent's */
    INDEX_ENTRY_WORDS,
};

/* A search for a summary that is at most `bound`. */
typedef struct {
    int64_t bound;
    int64_t skipped; /* the least summary that it has passed over */
} Seeking;

static ALWAYS_INLINE int64_t lesser_summary(int64_t a, int64_t b) { return a < b ? a : b; }

static ALWAYS_INLINE bool seeking_accepts(Seeking *seeking, int64_t summary) {
    if (summary <= seeking->bound) return true;
    seeking->skipped = lesser_summary(seeking->skipped, summary);
    return false;
}

static ALWAYS_INLINE bool entry_precedes(const Value *a, const Value *b) {
    return (a[ENTRY_KEY].bits < b[ENTRY_KEY].bits) |
           ((a[ENTRY_KEY].bits == b[ENTRY_KEY].bits) & (a[ENTRY_SERIAL].bits < b[ENTRY_SERIAL].bits));
}

static ALWAYS_INLINE Value *treap_child(const Value *entry, bool side) { return (entry + ENTRY_LEFT)[side].row; }

static ALWAYS_INLINE void treap_start(Value *ends) {
    ends[ENTRY_LEFT].row = ends;
    ends[ENTRY_LEAST].integer = NEVER;
}

static ALWAYS_INLINE bool treap_side(const Value *entry) { return entry[ENTRY_PARENT].row[ENTRY_RIGHT].row == entry; }

static ALWAYS_INLINE void treap_hang(Value *parent, bool side, Value *child) {
    (parent + ENTRY_LEFT)[side].row = child;
    child[ENTRY_PARENT].row = parent;
}

static ALWAYS_INLINE int64_t treap_least(const Value *entry) {
    const Value *left = entry[ENTRY_LEFT].row, *right = entry[ENTRY_RIGHT].row;
    return lesser_summary(entry[ENTRY_SUMMARY].integer,
                          lesser_summary(left[ENTRY_LEAST].integer, right[ENTRY_LEAST].integer));
}

static ALWAYS_INLINE void treap_rotate_up(Value *entry) {
    Value *parent = entry[ENTRY_PARENT].row;
    bool side = treap_side(entry);
    treap_hang(parent[ENTRY_PARENT].row, treap_side(parent), entry);
    treap_hang(parent, side, treap_child(entry, !side));
    treap_hang(entry, !side, parent);

    entry[ENTRY_LEAST].integer = parent[ENTRY_LEAST].integer;
    parent[ENTRY_LEAST].integer = treap_least(parent);
}

/* Between two neighbours, of which either may be `ends`. The entry has its rank. */
static OUT_OF_LINE void treap_attach(Value *ends, Value *entry, Value *previous, Value *next) {
    bool under_previous = previous[ENTRY_RIGHT].row == ends;
    treap_hang(under_previous ? previous : next, under_previous, entry);
    entry[ENTRY_LEFT].row = entry[ENTRY_RIGHT].row = ends;

    int64_t summary = entry[ENTRY_SUMMARY].integer;
    entry[ENTRY_LEAST].integer = summary;
    Value *above = entry[ENTRY_PARENT].row;
    for (; above != ends && above[ENTRY_LEAST].integer > summary; above = above[ENTRY_PARENT].row)
        above[ENTRY_LEAST].integer = summary;

    while (entry[ENTRY_RANK].bits < entry[ENTRY_PARENT].row[ENTRY_RANK].bits) treap_rotate_up(entry);
}

static OUT_OF_LINE void treap_detach(Value *ends, Value *entry) {
    while ((entry[ENTRY_LEFT].row != ends) & (entry[ENTRY_RIGHT].row != ends)) {
        const Value *left = entry[ENTRY_LEFT].row, *right = entry[ENTRY_RIGHT].row;
        treap_rotate_up(treap_child(entry, right[ENTRY_RANK].bits < left[ENTRY_RANK].bits));
    }
    treap_hang(entry[ENTRY_PARENT].row, treap_side(entry), treap_child(entry, entry[ENTRY_LEFT].row == ends));

    for (Value *above = entry[ENTRY_PARENT].row; above != ends; above = above[ENTRY_PARENT].row) {
        int64_t least = treap_least(above);
        if (least == above[ENTRY_LEAST].integer) break;
        above[ENTRY_LEAST].integer = least;
    }
}

/* The entry that a new one must follow, or `ends`. */
static ALWAYS_INLINE Value *treap_place(Value *ends, const Value *entry) {
    Value *last_seen[2] = {ends, ends};
    for (Value *at = ends[ENTRY_LEFT].row; at != ends;) {
        bool side = !entry_precedes(entry, at);
        last_seen[side] = at;
        at = treap_child(at, side);
    }
    return last_seen[1];
}

static ALWAYS_INLINE bool treap_holds(const Value *ends, const Value *subtree, Seeking *seeking) {
    return seeking_accepts(seeking, subtree[ENTRY_LEAST].integer) && subtree != ends;
}

/* The first acceptable entry after `from`, which is `ends` to search them all; or NULL. */
static ALWAYS_INLINE Value *treap_seek(Value *ends, Value *from, Seeking *seeking) {
    Value *at = treap_child(from, from != ends);
    while (!treap_holds(ends, at, seeking)) {
        if (from == ends) return NULL;
        while (treap_side(from)) from = from[ENTRY_PARENT].row;
        from = from[ENTRY_PARENT].row;
        if (from == ends) return NULL;
        if (seeking_accepts(seeking, from[ENTRY_SUMMARY].integer)) return from;
        at = from[ENTRY_RIGHT].row;
    }

    for (;;) {
        if (treap_holds(ends, at[ENTRY_LEFT].row, seeking)) at = at[ENTRY_LEFT].row;
        else if (seeking_accepts(seeking, at[ENTRY_SUMMARY].integer)) return at;
        else at = at[ENTRY_RIGHT].row;
    }
}
