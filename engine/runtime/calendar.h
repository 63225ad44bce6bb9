/* Timers in numbered slots; among equals the lowest slot is first.
 *
 * A timer's key is its time, counted from a base, with its slot in the low bits, so one minimum without branches gives
 * both. The keys are the leaves of a tree in which each node holds the least of its four children. A time too far from
 * the base for a key is kept aside, and the base moves up when no other is left. */
#pragma once

#include "engine/runtime/machine.h"

/* `size` is 0 or a power of two. The words are the base, the tree from its root down to the leaves, and the far times.
 */
typedef struct {
    Value *words;
    uint32_t size;
} Calendar;

enum { CALENDAR_BASE, CALENDAR_ROOT, CALENDAR_WORDS_PER_SLOT = 3 };

#define NEVER_KEY UINT64_MAX
#define FAR_KEY (UINT64_MAX - 1)

static ALWAYS_INLINE uint64_t lesser_key(uint64_t a, uint64_t b) { return a < b ? a : b; }

static ALWAYS_INLINE unsigned slot_bits(Calendar calendar) { return (unsigned)__builtin_ctz(calendar.size); }

static ALWAYS_INLINE uint32_t key_slot(Calendar calendar, uint64_t key) { return (uint32_t)key & (calendar.size - 1); }

/* Of a key that is not far. */
static ALWAYS_INLINE int64_t key_time(Calendar calendar, uint64_t key) {
    return key == NEVER_KEY ? NEVER : (int64_t)(calendar.words[CALENDAR_BASE].bits + (key >> slot_bits(calendar)));
}

static ALWAYS_INLINE int64_t reach_of(Calendar calendar) { return INT64_MAX >> slot_bits(calendar); }

static ALWAYS_INLINE bool is_near(Calendar calendar, int64_t due) {
    return (uint64_t)due - calendar.words[CALENDAR_BASE].bits < (uint64_t)reach_of(calendar);
}

static ALWAYS_INLINE uint64_t near_key(Calendar calendar, uint32_t slot, int64_t due) {
    return ((uint64_t)due - calendar.words[CALENDAR_BASE].bits) << slot_bits(calendar) | slot;
}

static inline uint32_t calendar_size(uint32_t slots) {
    return slots < 2 ? slots : 2U << (31 - __builtin_clz(slots - 1));
}

static inline void calendar_reset(Calendar calendar) {
    for (size_t node = CALENDAR_ROOT; node < 2 * (size_t)calendar.size; node++) calendar.words[node].bits = NEVER_KEY;
}

static inline int64_t calendar_due(Calendar calendar, uint32_t slot) {
    uint64_t key = calendar.words[calendar.size + slot].bits;
    return key == FAR_KEY ? calendar.words[2 * calendar.size + slot].integer : key_time(calendar, key);
}

static ALWAYS_INLINE void calendar_replace(Calendar calendar, uint32_t slot, uint64_t key) {
    Value *tree = calendar.words;
    size_t node = (size_t)calendar.size + slot;
    tree[node].bits = key;

    uint32_t width = calendar.size;
#pragma GCC unroll 10
    for (; width >= 4; width /= 4) {
        uint64_t others = lesser_key(lesser_key(tree[node ^ 1].bits, tree[node ^ 2].bits), tree[node ^ 3].bits);
        __asm__("" : "+r"(others)); /* or the compiler makes the others wait for the new key */
        key = lesser_key(key, others);
        node /= 4;
        tree[node].bits = key;
    }
    if (width == 2) tree[CALENDAR_ROOT].bits = lesser_key(key, tree[node ^ 1].bits);
}

static ALWAYS_INLINE void calendar_clear(Calendar calendar, uint32_t slot) {
    calendar_replace(calendar, slot, NEVER_KEY);
}

static inline void calendar_put(Calendar calendar, uint32_t slot, int64_t due) {
    calendar.words[2 * calendar.size + slot].integer = due;
    uint64_t key = is_near(calendar, due) ? near_key(calendar, slot, due) : FAR_KEY;
    calendar_replace(calendar, slot, due == NEVER ? NEVER_KEY : key);
}

static OUT_OF_LINE __attribute__((cold)) void calendar_rebase(Calendar calendar, int64_t base) {
    Value *times = calendar.words + 2 * (size_t)calendar.size;
    for (uint32_t slot = 0; slot < calendar.size; slot++) times[slot].integer = calendar_due(calendar, slot);

    calendar.words[CALENDAR_BASE].integer = base;
    for (uint32_t slot = 0; slot < calendar.size; slot++) calendar_put(calendar, slot, times[slot].integer);
}

/* On a fixed-step clock, a stay that resumes may be overdue, and so lie before the base. */
static OUT_OF_LINE __attribute__((cold)) void calendar_set_far(Calendar calendar, uint32_t slot, int64_t due) {
    if (due < calendar.words[CALENDAR_BASE].integer) calendar_rebase(calendar, due);
    calendar_put(calendar, slot, due);
}

/* Whether there is a time is often a matter of chance, so that takes no branch. */
static ALWAYS_INLINE void calendar_set(Calendar calendar, uint32_t slot, int64_t due) {
    uint64_t none = -(uint64_t)(due == NEVER);
    __asm__("" : "+r"(none));
    if (UNLIKELY(!(none | is_near(calendar, due)))) calendar_set_far(calendar, slot, due);
    else calendar_replace(calendar, slot, near_key(calendar, slot, due) | none);
}

/* Does nothing if the slot has an earlier time. It needs no look at other slots. */
static ALWAYS_INLINE void calendar_hasten(Calendar calendar, uint32_t slot, int64_t due) {
    if (UNLIKELY(!is_near(calendar, due))) {
        if (due < calendar_due(calendar, slot)) calendar_set_far(calendar, slot, due);
        return;
    }

    Value *tree = calendar.words;
    uint64_t key = near_key(calendar, slot, due);
    size_t node = (size_t)calendar.size + slot;
#pragma GCC unroll 10
    for (uint32_t width = calendar.size; width > 1; width /= 4, node /= 4)
        tree[node].bits = lesser_key(tree[node].bits, key);
    tree[CALENDAR_ROOT].bits = lesser_key(tree[CALENDAR_ROOT].bits, key);
}

/* Finds the first of times that are all far, and moves the base up to `now` if that brings it near. */
static OUT_OF_LINE __attribute__((cold)) uint32_t calendar_approach(Calendar calendar, int64_t now) {
    uint32_t first = 0;
    for (uint32_t slot = 1; slot < calendar.size; slot++)
        if (calendar_due(calendar, slot) < calendar_due(calendar, first)) first = slot;

    int64_t due = calendar_due(calendar, first), base = due < now ? due : now;
    if (due - base < reach_of(calendar)) calendar_rebase(calendar, base);
    return first;
}

static ALWAYS_INLINE int64_t calendar_first(Calendar calendar, int64_t now, uint32_t *slot) {
    *slot = 0;
    if (!calendar.size) return NEVER;

    uint64_t key = calendar.words[CALENDAR_ROOT].bits;
    if (UNLIKELY(key == FAR_KEY)) {
        *slot = calendar_approach(calendar, now);
        return calendar_due(calendar, *slot);
    }
    *slot = key_slot(calendar, key);
    return key_time(calendar, key);
}
