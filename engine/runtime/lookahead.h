/* In a large net each item misses the cache several times in a row: for its entry, its records, its words and the rows
 * of its queues. The tournament tree already knows the items that will soon be due, so native code fetches those ahead
 * of time, one link of the chain at each step. */
#pragma once

#include "engine/runtime/calendar.h"
#include "engine/runtime/ring.h"

/* The table of chains starts with an entry for each slot. An item's list of blocks of words, which starts with its
 * length, lies just before its records. */
enum { CHAIN_NUMBER, CHAIN_RECORDS, CHAIN_BLOCKS, CHAIN_FIELDS };
enum {
    SMALLEST_FORESEEN_CALENDAR = 1 << 15, /* a smaller net stays in the cache */
    FORESEEN_SUBTREES = 512,
    ITEMS_PER_STAGE = 4, /* together they take as long as a fetch from memory */
    FORESEEN_LINES = 4,
    MOST_FORESEEN_BLOCKS = 12,
};

static ALWAYS_INLINE const uint32_t *blocks_of(const Machine *machine, uint32_t item) {
    return machine->chains + machine->chains[CHAIN_FIELDS * item + CHAIN_BLOCKS];
}

/* The item that was foreseen so many stages ago. */
static ALWAYS_INLINE uint32_t foreseen_before(const Machine *machine, uint32_t stages) {
    return machine->foreseen[(machine->items_run - stages * ITEMS_PER_STAGE) % MOST_FORESEEN];
}

/* The subtree of an item that has run has got a new winner. A block may start with a ring; if it does not, fetching
 * from a wrong address does no harm. */
static ALWAYS_INLINE void look_ahead(Machine *machine, Calendar calendar, uint32_t item) {
    if (calendar.size < SMALLEST_FORESEEN_CALENDAR) return;

    uint32_t subtrees = (uint32_t)FORESEEN_SUBTREES << (slot_bits(calendar) + 1) % 2;
    uint32_t next = key_slot(calendar, calendar.words[subtrees + machine->last_item / (calendar.size / subtrees)].bits);
    machine->last_item = item;
    machine->foreseen[++machine->items_run % MOST_FORESEEN] = next;
    __builtin_prefetch(machine->chains + CHAIN_FIELDS * (size_t)next);
    for (size_t node = calendar.size + next; node >= SMALLEST_FORESEEN_CALENDAR / 4; node /= 4)
        __builtin_prefetch(calendar.words + node);

    const uint32_t *list = blocks_of(machine, foreseen_before(machine, 1));
    for (size_t line = 0; line < FORESEEN_LINES; line++) __builtin_prefetch(list + 16 * line);

    list = blocks_of(machine, foreseen_before(machine, 2));
    for (uint32_t i = 1; i <= *list; i++) {
        __builtin_prefetch(machine->words + list[i]);
        __builtin_prefetch(machine->words + list[i] + 7);
    }

    list = blocks_of(machine, foreseen_before(machine, 3));
    for (uint32_t i = 1; i <= *list; i++) __builtin_prefetch((machine->words + list[i])[RING_DATA].row);
}
