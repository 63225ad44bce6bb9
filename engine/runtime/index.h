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
    INDEX_WALKED = INDEX_SORTED | INDEX_SUMMARISED, /* any other uses no word after the links of `ends` */
} IndexMode;

/* A treap costs an entry about as much time as STEPS_PER_ENTRY steps of a walk. */
enum { SHORT_INDEX = 8, STEPS_PER_ENTRY = 40, STEPS_PER_SEEK = 16, FINGER_BITS = 5 };

/* The header, all zero when it is new. */
enum {
    INDEX_COUNT,
    INDEX_ENDS, /* the entry `ends`; keys are unsigned, so that it is before every other */
    INDEX_LEAST = INDEX_ENDS + INDEX_ENTRY_WORDS, /* no summary is below it */
    INDEX_SKIPPED, /* after index_seek: no summary that it passed over is below this, which is above the bound */
    INDEX_FALLS,   /* 0 only if no summary is below the one before it */
    INDEX_HORIZON, /* of the shortlist; INT64_MIN if that is not in use */
    INDEX_SHORTLIST,
    INDEX_CREDIT,
    INDEX_RANKS,
    INDEX_FINGERS, /* by a hash of the key: where an entry was put, which may have left since */
    INDEX_WORDS,
};

/* A link is a distance from `ends`, which makes a list of zeroes empty and spares every test for an end. */
static ALWAYS_INLINE uintptr_t link_origin(const Value *index) { return (uintptr_t)index + INDEX_ENDS * sizeof *index; }

static ALWAYS_INLINE Value *index_follow(const Value *index, uint64_t link) {
    return (Value){.bits = link_origin(index) + link}.row;
}

static ALWAYS_INLINE Value *index_first(const Value *index) {
    return index_follow(index, index[INDEX_ENDS + ENTRY_NEXT].bits);
}

static ALWAYS_INLINE Value *index_last(const Value *index) {
    return index_follow(index, index[INDEX_ENDS + ENTRY_PREVIOUS].bits);
}

/* NULL after the last. The first comes after `ends`. */
static ALWAYS_INLINE Value *index_next(const Value *index, const Value *entry) {
    if (!entry[ENTRY_NEXT].bits) return NULL;

    Value *next = index_follow(index, entry[ENTRY_NEXT].bits);
    if (!next) __builtin_unreachable();
    return next;
}

static ALWAYS_INLINE bool index_has_treap(const Value *index) { return index[INDEX_ENDS + ENTRY_LEFT].row; }

/* Enough to pay for building the treap again. */
static ALWAYS_INLINE int64_t index_full_credit(const Value *index) {
    return (int64_t)(index[INDEX_COUNT].bits + SHORT_INDEX) * 2 * STEPS_PER_ENTRY;
}

static ALWAYS_INLINE void index_attach(Value *index, Value *entry, Value *next) {
    uint64_t ranks = index[INDEX_RANKS].bits;
    entry[ENTRY_RANK].bits = spawn_bits(&ranks);
    index[INDEX_RANKS].bits = ranks;
    treap_attach(index + INDEX_ENDS, entry, index_follow(index, entry[ENTRY_PREVIOUS].bits), next);
}

static OUT_OF_LINE void index_build_treap(Machine *machine, Value *index) {
    index[INDEX_HORIZON].integer = INT64_MIN;
    treap_start(index + INDEX_ENDS);
    for (Value *entry = index_next(index, index + INDEX_ENDS); entry; entry = index_next(index, entry))
        index_attach(index, entry, index + INDEX_ENDS);
    machine->walked += index[INDEX_COUNT].bits;
}

static OUT_OF_LINE void index_extend_treap(Value *index, Value *entry) {
    if (index[INDEX_CREDIT].integer > index_full_credit(index)) index[INDEX_ENDS + ENTRY_LEFT].row = NULL;
    else index_attach(index, entry, index_follow(index, entry[ENTRY_NEXT].bits));
}

/* For steps that were walked, or that the treap has saved. Returns whether the credit covered them. */
static ALWAYS_INLINE bool index_charge(Value *index, int64_t steps) {
    int64_t full = index_full_credit(index), credit = index[INDEX_CREDIT].integer;
    int64_t left = (credit < full ? credit : full) - steps;
    index[INDEX_CREDIT].integer = left < 0 ? 0 : left;
    return left >= 0;
}

static ALWAYS_INLINE void index_note_walk(Machine *machine, Value *index, int64_t steps, int64_t free_steps) {
    machine->walked += (uint64_t)steps;
    if (steps > free_steps && !index_charge(index, steps - free_steps)) index_build_treap(machine, index);
}

static ALWAYS_INLINE Value *index_walk_to_place(Machine *machine, Value *index, const Value *entry) {
    Value *front = index_first(index), *back = index_last(index);
    int64_t steps = 0;
    for (; !entry_precedes(entry, front) && entry_precedes(entry, back); steps++) {
        front = index_follow(index, front[ENTRY_NEXT].bits);
        back = index_follow(index, back[ENTRY_PREVIOUS].bits);
    }

    index_note_walk(machine, index, steps, 0);
    return entry_precedes(entry, back) ? index_follow(index, front[ENTRY_PREVIOUS].bits) : back;
}

/* Without memory for them an index does without fingers. */
static OUT_OF_LINE __attribute__((cold)) bool index_add_fingers(Machine *machine, Value *index) {
    Value *fingers = machine_grow(machine, NULL, 1 << FINGER_BITS);
    for (size_t i = 0; fingers && i < 1 << FINGER_BITS; i++) fingers[i].row = index + INDEX_ENDS;
    index[INDEX_FINGERS].row = fingers;
    return fingers;
}

static OUT_OF_LINE Value *index_place_in_long(Machine *machine, Value *index, Value *entry) {
    if (index[INDEX_FINGERS].row || index_add_fingers(machine, index)) {
        size_t hash = entry[ENTRY_KEY].bits * GOLDEN_STEP >> (64 - FINGER_BITS);
        Value *finger = index[INDEX_FINGERS].row + hash, *hint = finger->row;
        finger->row = entry;
        if (hint[ENTRY_KEY].bits == entry[ENTRY_KEY].bits && hint[ENTRY_INDEX].row == index &&
            !entry_precedes(entry, hint) && entry_precedes(entry, index_follow(index, hint[ENTRY_NEXT].bits)))
            return hint;
    }

    if (!index_has_treap(index) || entry_precedes(entry, index_first(index)))
        return index_walk_to_place(machine, index, entry);
    index_charge(index, (int64_t)index[INDEX_COUNT].bits / 4);
    return treap_place(index + INDEX_ENDS, entry);
}

static ALWAYS_INLINE bool entry_overtakes(const Value *entry, const Value *other, IndexMode mode) {
    if (mode & INDEX_BY_SERIAL) return entry_precedes(entry, other);
    return mode & INDEX_KEYED && entry[ENTRY_KEY].bits < other[ENTRY_KEY].bits;
}

/* The entry that a new one must follow, or `ends`. */
static ALWAYS_INLINE Value *index_place(Machine *machine, Value *index, Value *entry, IndexMode mode) {
    if (mode & INDEX_LIFO) return index + INDEX_ENDS;

    Value *previous = index_last(index);
    while (entry_overtakes(entry, previous, mode)) {
        if (index[INDEX_COUNT].bits > SHORT_INDEX) return index_place_in_long(machine, index, entry);
        previous = index_follow(index, previous[ENTRY_PREVIOUS].bits);
    }
    return previous;
}

static OUT_OF_LINE void index_add_to_shortlist(Value *index, Value *entry) {
    if (index[INDEX_SHORTLIST].memory) shortlist_add(index[INDEX_SHORTLIST].memory, index + INDEX_HORIZON, entry);
    else index[INDEX_HORIZON].integer = INT64_MIN;
}

/* The caller has set the entry's key, serial and summary, as far as the mode needs them. */
static ALWAYS_INLINE void index_insert(Machine *machine, Value *index, Value *entry, IndexMode mode) {
    int64_t summary = mode & INDEX_SUMMARISED ? entry[ENTRY_SUMMARY].integer : 0;
    Value *previous = index_place(machine, index, entry, mode);
    bool appends = !(mode & (INDEX_LIFO | INDEX_SORTED));
    uint64_t link = (uintptr_t)entry - link_origin(index);
    uint64_t next_link = appends ? 0 : previous[ENTRY_NEXT].bits;
    Value *next = index_follow(index, next_link);

    entry[ENTRY_PREVIOUS].bits = (uintptr_t)previous - link_origin(index);
    entry[ENTRY_NEXT].bits = next_link;
    entry[ENTRY_INDEX].row = index;
    previous[ENTRY_NEXT].bits = next[ENTRY_PREVIOUS].bits = link;
    index[INDEX_COUNT].bits++;

    if (mode & INDEX_SUMMARISED) {
        index[INDEX_LEAST].integer = lesser_summary(index[INDEX_LEAST].integer, summary);
        bool falls_here = summary < previous[ENTRY_SUMMARY].integer;
        bool falls_next = (next_link != 0) & (next[ENTRY_SUMMARY].integer < summary);
        index[INDEX_FALLS].bits |= (uint64_t)(falls_here | falls_next);
        if (UNLIKELY(summary < index[INDEX_HORIZON].integer)) index_add_to_shortlist(index, entry);
    }
    if (mode & INDEX_WALKED) {
        index[INDEX_CREDIT].integer += STEPS_PER_ENTRY;
        if (UNLIKELY(index_has_treap(index))) index_extend_treap(index, entry);
    }
}

static ALWAYS_INLINE void index_remove(Value *index, Value *entry, IndexMode mode) {
    uint64_t next = entry[ENTRY_NEXT].bits, previous = entry[ENTRY_PREVIOUS].bits;
    index_follow(index, previous)[ENTRY_NEXT].bits = next;
    index_follow(index, next)[ENTRY_PREVIOUS].bits = previous;
    entry[ENTRY_INDEX].row = NULL;
    index[INDEX_COUNT].bits--;

    /* Or tokens that only pass through would set alarms. A mask, since whether a queue empties is hard to predict. */
    if (mode & INDEX_SUMMARISED)
        index[INDEX_LEAST].integer ^= (index[INDEX_LEAST].integer ^ NEVER) & -(int64_t)!(next | previous);
    if (mode & INDEX_WALKED && UNLIKELY(index_has_treap(index))) treap_detach(index + INDEX_ENDS, entry);
}

static ALWAYS_INLINE Value *index_walk(Machine *machine, Value *index, Value *from, Seeking *seeking) {
    Value *entry = index_next(index, from);
    int64_t steps = 0;
    for (; entry && !seeking_accepts(seeking, entry[ENTRY_SUMMARY].integer); steps++) entry = index_next(index, entry);

    index_note_walk(machine, index, steps, STEPS_PER_SEEK);
    return entry;
}

/* Fills the shortlist anew, while every summary is above the bound. It also learns the least summary, and whether they
 * rise again. Without memory for it an index does without. */
static OUT_OF_LINE void index_survey(Machine *machine, Value *index, int64_t bound) {
    Shortlist *list = index[INDEX_SHORTLIST].memory;
    if (!list) {
        list = machine_grow(machine, NULL, sizeof(Shortlist) / sizeof(Value));
        if (!list) return;
        list->reach = clamped_difference(index[INDEX_LEAST].integer, bound);
        index[INDEX_SHORTLIST].memory = list;
    }

    Value horizon = {clamped_sum(bound, list->reach)};
    int64_t least = NEVER, before = INT64_MIN;
    bool falls = false;
    list->count = 0;
    for (Value *entry = index_next(index, index + INDEX_ENDS); entry; entry = index_next(index, entry)) {
        if (UNLIKELY(entry[ENTRY_SUMMARY].integer < horizon.integer)) shortlist_add(list, &horizon, entry);
        least = lesser_summary(least, entry[ENTRY_SUMMARY].integer);
        falls |= entry[ENTRY_SUMMARY].integer < before;
        before = entry[ENTRY_SUMMARY].integer;
    }

    shortlist_aim(list, clamped_difference(horizon.integer, bound), index[INDEX_COUNT].bits);
    index[INDEX_HORIZON].integer = falls ? horizon.integer : INT64_MIN;
    index[INDEX_LEAST].integer = least;
    index[INDEX_FALLS].bits = falls;
    index_note_walk(machine, index, (int64_t)index[INDEX_COUNT].bits, STEPS_PER_SEEK);
}

/* Returns false, to leave the search to others, unless the shortlist shows that one entry at most is acceptable. */
static ALWAYS_INLINE bool index_try_shortlist(Machine *machine, Value *index, int64_t bound, Value **found) {
    Shortlist *list = index[INDEX_SHORTLIST].memory;
    if (!list || bound >= index[INDEX_HORIZON].integer) return false;

    const Shortlisted *least = shortlist_least(list, index);
    if (least && least->summary <= bound) {
        *found = least->entry;
        index[INDEX_SKIPPED].integer = index[INDEX_HORIZON].integer;
        if (list->count > 1)
            index[INDEX_SKIPPED].integer = lesser_summary(index[INDEX_SKIPPED].integer, least[-1].summary);
        return index[INDEX_SKIPPED].integer > bound;
    }

    if (least) index[INDEX_LEAST].integer = lesser_summary(least->summary, index[INDEX_HORIZON].integer);
    else index_survey(machine, index, bound);
    index[INDEX_SKIPPED].integer = index[INDEX_LEAST].integer;
    *found = NULL;
    return true;
}

static OUT_OF_LINE Value *index_search(Machine *machine, Value *index, Value *from, int64_t bound) {
    bool searches_all = from == index + INDEX_ENDS;
    Value *found = NULL;
    if (searches_all && index_try_shortlist(machine, index, bound, &found)) return found;

    Seeking seeking = {bound, NEVER};
    found = index_next(index, from);
    if (found && !seeking_accepts(&seeking, found[ENTRY_SUMMARY].integer)) {
        if (!index[INDEX_FALLS].bits) found = NULL;
        else if (!index_has_treap(index)) found = index_walk(machine, index, from, &seeking);
        else {
            index_charge(index, (int64_t)index[INDEX_COUNT].bits / (SHORTLIST_ROOM / 2));
            found = treap_seek(index + INDEX_ENDS, from, &seeking);
        }
    }

    index[INDEX_SKIPPED].integer = seeking.skipped;
    if (found || !searches_all) return found;

    index[INDEX_LEAST].integer = seeking.skipped;
    if (index[INDEX_FALLS].bits && index[INDEX_COUNT].bits > SHORT_INDEX && !index_has_treap(index))
        index_survey(machine, index, bound);
    return NULL;
}

/* The first entry after `from` whose summary is at most `bound`, or NULL. */
static ALWAYS_INLINE Value *index_seek(Machine *machine, Value *index, Value *from, int64_t bound) {
    if (UNLIKELY(bound >= index[INDEX_LEAST].integer)) return index_search(machine, index, from, bound);
    index[INDEX_SKIPPED].integer = index[INDEX_LEAST].integer;
    return NULL;
}
