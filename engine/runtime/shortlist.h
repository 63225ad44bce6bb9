/* The entries of an index with the least summaries, sorted. Among random deadlines it names the next few tokens to
 * leave, so that one walk serves them all. An entry that leaves is not looked for, but dropped when its turn comes. */
#pragma once

#include "engine/runtime/treap.h"

enum { SHORTLIST_ROOM = 96 };

typedef struct {
    int64_t summary;
    Value *entry;
} Shortlisted;

typedef struct {
    uint64_t count;
    int64_t reach;                     /* how far the next horizon will be above the bound */
    Shortlisted items[SHORTLIST_ROOM]; /* the least is last */
} Shortlist;

/* The list has every entry whose summary is below `horizon`, as this one's is. If it is full, the horizon falls. */
static ALWAYS_INLINE void shortlist_add(Shortlist *list, Value *horizon, Value *entry) {
    Shortlisted added = {entry[ENTRY_SUMMARY].integer, entry}, *items = list->items;
    if (UNLIKELY(list->count == SHORTLIST_ROOM)) {
        list->count = SHORTLIST_ROOM / 2;
        horizon->integer = lesser_summary(horizon->integer, items[list->count - 1].summary);
        memcpy(items, items + list->count, list->count * sizeof added);
    }

    uint64_t at = list->count++;
    for (; at && items[at - 1].summary < added.summary; at--) items[at] = items[at - 1];
    items[at] = added;
}

/* The least item whose entry is still in the index, or NULL. */
static ALWAYS_INLINE const Shortlisted *shortlist_least(Shortlist *list, const Value *index) {
    for (; list->count; list->count--) {
        const Shortlisted *item = &list->items[list->count - 1];
        if ((item->entry[ENTRY_INDEX].row == index) & (item->entry[ENTRY_SUMMARY].integer == item->summary))
            return item;
    }
    return NULL;
}

/* After it has been filled up to `reach` above the bound. Near twice the square root of the index's entries, its length
 * balances the cost of walking against that of sorting. */
static ALWAYS_INLINE void shortlist_aim(Shortlist *list, int64_t reach, uint64_t entries) {
    bool is_short = (list->count * list->count < 4 * entries) & (list->count < SHORTLIST_ROOM * 3 / 4);
    list->reach = is_short ? clamped_sum(reach, reach / 4 + 1) : reach - reach / 4;
}
