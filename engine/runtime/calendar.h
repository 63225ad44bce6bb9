/* Timers in numbered slots; among equals the lowest slot is first.
 *
 * A few are just scanned. Each then also has a key, its time with the slot in the low bits, so that one minimum without
 * branches gives both. Many are the leaves of a tournament tree, whose size is a power of two. */
#pragma once

#include "engine/runtime/machine.h"

typedef struct {
    uint32_t at, size;
} Calendar;

typedef struct {
    Value due, slot;
} Timer;

enum { SLOT_BITS = 4, LARGEST_SCANNED_CALENDAR = 1 << SLOT_BITS };

/* Times from this one on have the same key. */
#define LATEST_KEYED ((int64_t)(UINT64_MAX >> SLOT_BITS))

static ALWAYS_INLINE Value *calendar_due(Machine *machine, Calendar calendar, uint32_t slot) {
    return machine->words + calendar.at +
           (calendar.size <= LARGEST_SCANNED_CALENDAR ? calendar.size + slot : 2 * (calendar.size + slot));
}

static OUT_OF_LINE void calendar_replay(Timer *tree, size_t node) {
    uint64_t due = tree[node].due.bits, slot = tree[node].slot.bits;
    for (; node > 1; node /= 2) {
        uint64_t other_due = tree[node ^ 1].due.bits, loses = -(uint64_t)(other_due < due + (node & 1));
        slot ^= (slot ^ tree[node ^ 1].slot.bits) & loses;
        due = other_due < due ? other_due : due;
        tree[node / 2] = (Timer){{.bits = due}, {.bits = slot}};
    }
}

static ALWAYS_INLINE void calendar_set(Machine *machine, Calendar calendar, uint32_t slot, int64_t due) {
    Value *words = machine->words + calendar.at;
    calendar_due(machine, calendar, slot)->integer = due;
    if (calendar.size > LARGEST_SCANNED_CALENDAR) calendar_replay((Timer *)words, calendar.size + slot);
    else if (calendar.size > 2)
        words[slot].bits = (uint64_t)(due < LATEST_KEYED ? due : LATEST_KEYED) << SLOT_BITS | slot;
}

static ALWAYS_INLINE void calendar_hasten(Machine *machine, Calendar calendar, uint32_t slot, int64_t due) {
    if (due < calendar_due(machine, calendar, slot)->integer) calendar_set(machine, calendar, slot, due);
}

static ALWAYS_INLINE uint64_t lesser_key(uint64_t a, uint64_t b) { return a < b ? a : b; }

/* In four runs, which the processor works on at once. */
static ALWAYS_INLINE uint64_t least_key(const Value *keys, uint32_t count) {
    uint64_t least[4] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
#pragma GCC unroll 16
    for (uint32_t i = 0; i < count; i++) least[i % 4] = lesser_key(least[i % 4], keys[i].bits);
    __asm__("" : "+r"(least[0]), "+r"(least[1]), "+r"(least[2])); /* or the compiler makes one run of them again */
    return lesser_key(lesser_key(least[0], least[1]), lesser_key(least[2], least[3]));
}

static ALWAYS_INLINE int64_t scan_times(const Value *times, uint32_t count, uint32_t *slot) {
    int64_t due = count ? times[0].integer : NEVER;
    *slot = 0;
    for (uint32_t i = 1; i < count; i++) {
        *slot ^= (*slot ^ i) & -(uint32_t)(times[i].integer < due);
        due = times[i].integer < due ? times[i].integer : due;
    }
    return due;
}

static ALWAYS_INLINE int64_t calendar_first(const Machine *machine, Calendar calendar, uint32_t *slot) {
    const Value *words = machine->words + calendar.at;
    if (calendar.size > LARGEST_SCANNED_CALENDAR) {
        *slot = (uint32_t)((const Timer *)words)[1].slot.bits;
        return ((const Timer *)words)[1].due.integer;
    }
    uint64_t key = calendar.size > 2 ? least_key(words, calendar.size) : UINT64_MAX;
    if (calendar.size <= 2 || UNLIKELY(key >> SLOT_BITS == LATEST_KEYED))
        return scan_times(words + calendar.size, calendar.size, slot);
    *slot = (uint32_t)(key % LARGEST_SCANNED_CALENDAR);
    return (int64_t)(key >> SLOT_BITS);
}
