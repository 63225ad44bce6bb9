/* Entries in order, for `by`, `where`, `until` and `match`: a circular list, and a treap over it only while that pays.
 *
 * An entry's place is mostly at an end, or behind the latest entry with its key. A search for a small summary mostly
 * ends at a lower bound of them all, at the first entry, or at a shortlist of the least. What is left is done by
 * walking, on a credit that each insertion adds to. When that runs out the treap is built, and once the credit would
 * have recovered it is dropped. So every operation takes logarithmic time, amortised, and the usual ones a few
 * instructions. */
#pragma once

#include "engine/runtime/shortlist.h"

/* What an index does, which is the same in all calls on it. With none of these it is first in, first out. */
typedef enum {
    INDEX_LIFO = 1,
    INDEX_KEYED = 2,      /* by key, and a new entry follows its equals */
    INDEX_BY_SERIAL = 4,  /* by key and then by serial */
    INDEX_SUMMARISED = 8, /* index_seek works */
    INDEX_SORTED = INDEX_KEYED | INDEX_BY_SERIAL,
    INDEX_WALKED = INDEX_SORTED | INDEX_SUMMARISED, /* any other uses no word after `ends.previous` */
} IndexMode;

/* A treap costs an entry about as much time as STEPS_PER_ENTRY steps of a walk. */
enum { SHORT_INDEX = 8, STEPS_PER_ENTRY = 40, STEPS_PER_SEEK = 16, FINGER_BITS = 5 };

/* All zero when it is new. Keys are unsigned, so that `ends` is before every entry. */
typedef struct Index {
    uint64_t count;
    IndexEntry ends;
    int64_t least;   /* no summary is below it */
    int64_t skipped; /* after index_seek: no summary that it passed over is below this, which is above the bound */
    uint64_t falls;  /* 0 only if no summary is below the one before it */
    int64_t horizon; /* of the shortlist; INT64_MIN if that is not in use */
    Shortlist *shortlist;
    int64_t credit;
    uint64_t ranks;
    IndexEntry **fingers; /* by a hash of the key: where an entry was put, which may have left since */
} Index;

/* A link is a distance from `ends`, which makes a list of zeroes empty and spares every test for an end. */
static ALWAYS_INLINE IndexEntry *index_follow(const Index *index, uint64_t link) {
    return (IndexEntry *)(Value){.bits = (uintptr_t)&index->ends + link}.row;
}

static ALWAYS_INLINE IndexEntry *index_first(const Index *index) { return index_follow(index, index->ends.next); }

static ALWAYS_INLINE IndexEntry *index_last(const Index *index) { return index_follow(index, index->ends.previous); }

/* NULL after the last. The first comes after `ends`. */
static ALWAYS_INLINE IndexEntry *index_next(const Index *index, const IndexEntry *entry) {
    if (!entry->next) return NULL;

    IndexEntry *next = index_follow(index, entry->next);
    if (!next) __builtin_unreachable();
    return next;
}

static ALWAYS_INLINE bool index_has_treap(const Index *index) { return index->ends.children[0]; }

/* Enough to pay for building the treap again. */
static ALWAYS_INLINE int64_t index_full_credit(const Index *index) {
    return (int64_t)(index->count + SHORT_INDEX) * 2 * STEPS_PER_ENTRY;
}

static ALWAYS_INLINE void index_attach(Index *index, IndexEntry *entry, IndexEntry *next) {
    entry->rank = spawn_bits(&index->ranks);
    treap_attach(&index->ends, entry, index_follow(index, entry->previous), next);
}

static OUT_OF_LINE void index_build_treap(Machine *machine, Index *index) {
    index->horizon = INT64_MIN;
    treap_start(&index->ends);
    for (IndexEntry *entry = &index->ends; (entry = index_next(index, entry));)
        index_attach(index, entry, &index->ends);
    machine->walked += index->count;
}

static OUT_OF_LINE void index_extend_treap(Index *index, IndexEntry *entry) {
    if (index->credit > index_full_credit(index)) index->ends.children[0] = NULL;
    else index_attach(index, entry, index_follow(index, entry->next));
}

/* For steps that were walked, or that the treap has saved. Returns whether the credit covered them. */
static ALWAYS_INLINE bool index_charge(Index *index, int64_t steps) {
    int64_t full = index_full_credit(index), left = (index->credit < full ? index->credit : full) - steps;
    index->credit = left < 0 ? 0 : left;
    return left >= 0;
}

static ALWAYS_INLINE void index_note_walk(Machine *machine, Index *index, int64_t steps, int64_t free_steps) {
    machine->walked += (uint64_t)steps;
    if (steps > free_steps && !index_charge(index, steps - free_steps)) index_build_treap(machine, index);
}

static ALWAYS_INLINE IndexEntry *index_walk_to_place(Machine *machine, Index *index, const IndexEntry *entry) {
    IndexEntry *front = index_first(index), *back = index_last(index);
    int64_t steps = 0;
    for (; !entry_precedes(entry, front) && entry_precedes(entry, back); steps++) {
        front = index_follow(index, front->next);
        back = index_follow(index, back->previous);
    }

    index_note_walk(machine, index, steps, 0);
    return entry_precedes(entry, back) ? index_follow(index, front->previous) : back;
}

/* Without memory for them an index does without fingers. */
static OUT_OF_LINE __attribute__((cold)) bool index_add_fingers(Machine *machine, Index *index) {
    index->fingers = (IndexEntry **)machine_grow(machine, NULL, 1 << FINGER_BITS);
    for (size_t i = 0; index->fingers && i < 1 << FINGER_BITS; i++) index->fingers[i] = &index->ends;
    return index->fingers;
}

static OUT_OF_LINE IndexEntry *index_place_in_long(Machine *machine, Index *index, IndexEntry *entry) {
    if (index->fingers || index_add_fingers(machine, index)) {
        IndexEntry **finger = &index->fingers[entry->key * GOLDEN_STEP >> (64 - FINGER_BITS)], *hint = *finger;
        *finger = entry;
        if (hint->key == entry->key && hint->index == index && !entry_precedes(entry, hint) &&
            entry_precedes(entry, index_follow(index, hint->next)))
            return hint;
    }

    if (!index_has_treap(index) || entry_precedes(entry, index_first(index)))
        return index_walk_to_place(machine, index, entry);
    index_charge(index, (int64_t)index->count / 4);
    return treap_place(&index->ends, entry);
}

/* The entry that a new one must follow, or `ends`. */
static ALWAYS_INLINE IndexEntry *index_place(Machine *machine, Index *index, IndexEntry *entry, IndexMode mode) {
    if (mode & INDEX_LIFO) return &index->ends;

    IndexEntry *previous = index_last(index);
    while (mode & INDEX_BY_SERIAL ? entry_precedes(entry, previous)
                                  : mode & INDEX_KEYED && entry->key < previous->key) {
        if (index->count > SHORT_INDEX) return index_place_in_long(machine, index, entry);
        previous = index_follow(index, previous->previous);
    }
    return previous;
}

static OUT_OF_LINE void index_add_to_shortlist(Index *index, IndexEntry *entry) {
    if (index->shortlist) shortlist_add(index->shortlist, &index->horizon, entry);
    else index->horizon = INT64_MIN;
}

/* The caller has set the entry's key, serial and summary, as far as the mode needs them. */
static ALWAYS_INLINE void index_insert(Machine *machine, Index *index, IndexEntry *entry, IndexMode mode) {
    int64_t summary = mode & INDEX_SUMMARISED ? entry->summary : 0;
    IndexEntry *previous = index_place(machine, index, entry, mode);
    bool appends = !(mode & (INDEX_LIFO | INDEX_SORTED));
    uint64_t link = (uintptr_t)entry - (uintptr_t)&index->ends, next_link = appends ? 0 : previous->next;
    IndexEntry *next = index_follow(index, next_link);

    entry->previous = (uintptr_t)previous - (uintptr_t)&index->ends;
    entry->next = next_link;
    entry->index = index;
    previous->next = next->previous = link;
    index->count++;

    if (mode & INDEX_SUMMARISED) {
        index->least = lesser_summary(index->least, summary);
        index->falls |= (uint64_t)((summary < previous->summary) | ((next_link != 0) & (next->summary < summary)));
        if (UNLIKELY(summary < index->horizon)) index_add_to_shortlist(index, entry);
    }
    if (mode & INDEX_WALKED) {
        index->credit += STEPS_PER_ENTRY;
        if (UNLIKELY(index_has_treap(index))) index_extend_treap(index, entry);
    }
}

static ALWAYS_INLINE void index_remove(Index *index, IndexEntry *entry, IndexMode mode) {
    uint64_t next = entry->next, previous = entry->previous;
    index_follow(index, previous)->next = next;
    index_follow(index, next)->previous = previous;
    entry->index = NULL;
    index->count--;

    /* Or tokens that only pass through would set alarms. A mask, since whether a queue empties is hard to predict. */
    if (mode & INDEX_SUMMARISED) index->least ^= (index->least ^ NEVER) & -(int64_t) !(next | previous);
    if (mode & INDEX_WALKED && UNLIKELY(index_has_treap(index))) treap_detach(&index->ends, entry);
}

static ALWAYS_INLINE IndexEntry *index_walk(Machine *machine, Index *index, IndexEntry *from, Seeking *seeking) {
    IndexEntry *entry = from;
    int64_t steps = 0;
    while ((entry = index_next(index, entry)) && !seeking_accepts(seeking, entry->summary)) steps++;

    index_note_walk(machine, index, steps, STEPS_PER_SEEK);
    return entry;
}

/* Fills the shortlist anew, while every summary is above the bound. It also learns the least summary, and whether they
 * rise again. Without memory for it an index does without. */
static OUT_OF_LINE void index_survey(Machine *machine, Index *index, int64_t bound) {
    if (!index->shortlist) {
        index->shortlist = (Shortlist *)machine_grow(machine, NULL, sizeof(Shortlist) / sizeof(Value));
        if (!index->shortlist) return;
        index->shortlist->reach = clamped_difference(index->least, bound);
    }

    Shortlist *list = index->shortlist;
    int64_t horizon = clamped_sum(bound, list->reach), least = NEVER, before = INT64_MIN;
    bool falls = false;
    list->count = 0;
    for (IndexEntry *entry = &index->ends; (entry = index_next(index, entry));) {
        if (UNLIKELY(entry->summary < horizon)) shortlist_add(list, &horizon, entry);
        least = lesser_summary(least, entry->summary);
        falls |= entry->summary < before;
        before = entry->summary;
    }

    shortlist_aim(list, clamped_difference(horizon, bound), index->count);
    index->horizon = falls ? horizon : INT64_MIN;
    index->least = least;
    index->falls = falls;
    index_note_walk(machine, index, (int64_t)index->count, STEPS_PER_SEEK);
}

/* Returns false, to leave the search to others, unless the shortlist shows that one entry at most is acceptable. */
static ALWAYS_INLINE bool index_try_shortlist(Machine *machine, Index *index, int64_t bound, IndexEntry **found) {
    if (!index->shortlist || bound >= index->horizon) return false;

    const Shortlisted *least = shortlist_least(index->shortlist, index);
    if (least && least->summary <= bound) {
        *found = least->entry;
        index->skipped = index->horizon;
        if (index->shortlist->count > 1) index->skipped = lesser_summary(index->skipped, least[-1].summary);
        return index->skipped > bound;
    }

    if (least) index->least = lesser_summary(least->summary, index->horizon);
    else index_survey(machine, index, bound);
    index->skipped = index->least;
    *found = NULL;
    return true;
}

static OUT_OF_LINE IndexEntry *index_search(Machine *machine, Index *index, IndexEntry *from, int64_t bound) {
    bool searches_all = from == &index->ends;
    IndexEntry *found = NULL;
    if (searches_all && index_try_shortlist(machine, index, bound, &found)) return found;

    Seeking seeking = {bound, NEVER};
    found = index_next(index, from);
    if (found && !seeking_accepts(&seeking, found->summary)) {
        if (!index->falls) found = NULL;
        else if (!index_has_treap(index)) found = index_walk(machine, index, from, &seeking);
        else {
            index_charge(index, (int64_t)index->count / (SHORTLIST_ROOM / 2));
            found = treap_seek(&index->ends, from, &seeking);
        }
    }

    index->skipped = seeking.skipped;
    if (found || !searches_all) return found;

    index->least = seeking.skipped;
    if (index->falls && index->count > SHORT_INDEX && !index_has_treap(index)) index_survey(machine, index, bound);
    return NULL;
}

/* The first entry after `from` whose summary is at most `bound`, or NULL. */
static ALWAYS_INLINE IndexEntry *index_seek(Machine *machine, Index *index, IndexEntry *from, int64_t bound) {
    if (UNLIKELY(bound >= index->least)) return index_search(machine, index, from, bound);
    index->skipped = index->least;
    return NULL;
}
