/* The entries of an index, and the treap that a long index lays over them. Each subtree knows its least summary, so the
 * first entry with a small enough summary is found in logarithmic time. Since an entry's neighbours are known, it comes
 * and goes without a search, in a constant number of rotations on average.
 *
 * One entry, `ends`, stands for every missing child and is the parent of the root, which is its left child. */
#pragma once

#include "engine/runtime/machine.h"

/* A row has room only for the first fields, as far as its index uses them. */
typedef struct IndexEntry {
    uint64_t next, previous; /* see index_follow */
    struct Index *index;     /* NULL while it is in none */
    uint64_t key, serial;
    struct IndexEntry *children[2], *parent;
    int64_t summary, least;
    uint64_t rank; /* never below the parent's */
} IndexEntry;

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

static ALWAYS_INLINE bool entry_precedes(const IndexEntry *a, const IndexEntry *b) {
    return (a->key < b->key) | ((a->key == b->key) & (a->serial < b->serial));
}

static ALWAYS_INLINE void treap_start(IndexEntry *ends) {
    ends->children[0] = ends;
    ends->least = NEVER;
}

static ALWAYS_INLINE bool treap_side(const IndexEntry *entry) { return entry->parent->children[1] == entry; }

static ALWAYS_INLINE void treap_hang(IndexEntry *parent, bool side, IndexEntry *child) {
    parent->children[side] = child;
    child->parent = parent;
}

static ALWAYS_INLINE int64_t treap_least(const IndexEntry *entry) {
    return lesser_summary(entry->summary, lesser_summary(entry->children[0]->least, entry->children[1]->least));
}

static ALWAYS_INLINE void treap_rotate_up(IndexEntry *entry) {
    IndexEntry *parent = entry->parent;
    bool side = treap_side(entry);
    treap_hang(parent->parent, treap_side(parent), entry);
    treap_hang(parent, side, entry->children[!side]);
    treap_hang(entry, !side, parent);

    entry->least = parent->least;
    parent->least = treap_least(parent);
}

/* Between two neighbours, of which either may be `ends`. The entry has its rank. */
static OUT_OF_LINE void treap_attach(IndexEntry *ends, IndexEntry *entry, IndexEntry *previous, IndexEntry *next) {
    bool under_previous = previous->children[1] == ends;
    treap_hang(under_previous ? previous : next, under_previous, entry);
    entry->children[0] = entry->children[1] = ends;

    entry->least = entry->summary;
    for (IndexEntry *above = entry->parent; above != ends && above->least > entry->summary; above = above->parent)
        above->least = entry->summary;

    while (entry->rank < entry->parent->rank) treap_rotate_up(entry);
}

static OUT_OF_LINE void treap_detach(IndexEntry *ends, IndexEntry *entry) {
    IndexEntry **children = entry->children;
    while ((children[0] != ends) & (children[1] != ends))
        treap_rotate_up(children[children[1]->rank < children[0]->rank]);
    treap_hang(entry->parent, treap_side(entry), children[children[0] == ends]);

    for (IndexEntry *above = entry->parent; above != ends; above = above->parent) {
        int64_t least = treap_least(above);
        if (least == above->least) break;
        above->least = least;
    }
}

/* The entry that a new one must follow, or `ends`. */
static ALWAYS_INLINE IndexEntry *treap_place(IndexEntry *ends, const IndexEntry *entry) {
    IndexEntry *last_seen[2] = {ends, ends};
    for (IndexEntry *at = ends->children[0]; at != ends;) {
        bool side = !entry_precedes(entry, at);
        last_seen[side] = at;
        at = at->children[side];
    }
    return last_seen[1];
}

static ALWAYS_INLINE bool treap_holds(const IndexEntry *ends, const IndexEntry *subtree, Seeking *seeking) {
    return seeking_accepts(seeking, subtree->least) && subtree != ends;
}

/* The first acceptable entry after `from`, which is `ends` to search them all; or NULL. */
static ALWAYS_INLINE IndexEntry *treap_seek(IndexEntry *ends, IndexEntry *from, Seeking *seeking) {
    IndexEntry *at = from->children[from != ends];
    while (!treap_holds(ends, at, seeking)) {
        if (from == ends) return NULL;
        while (treap_side(from)) from = from->parent;
        from = from->parent;
        if (from == ends) return NULL;
        if (seeking_accepts(seeking, from->summary)) return from;
        at = from->children[1];
    }

    for (;;) {
        if (treap_holds(ends, at->children[0], seeking)) at = at->children[0];
        else if (seeking_accepts(seeking, at->summary)) return at;
        else at = at->children[1];
    }
}
