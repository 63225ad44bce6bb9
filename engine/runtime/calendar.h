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

/* The keys of two slots have room for any time. */
static ALWAYS_INLINE uint64_t base_of(Calendar calendar) {
    return calendar.size > 2 ? calendar.words[CALENDAR_BASE].bits : 0;
}

/* Of a key that is not far. */
static ALWAYS_INLINE int64_t key_time(Calendar calendar, uint64_t key) {
    return key == NEVER_KEY ? NEVER : (int64_t)(base_of(calendar) + (key >> slot_bits(calendar)));
}

static ALWAYS_INLINE bool same_time(Calendar calendar, uint64_t a, uint64_t b) { return (a ^ b) < calendar.size; }

static ALWAYS_INLINE int64_t reach_of(Calendar calendar) {
    return calendar.size > 2 ? INT64_MAX >> (slot_bits(calendar) - 1) : NEVER;
}

static ALWAYS_INLINE bool is_near(Calendar calendar, int64_t due) {
    return (uint64_t)due - base_of(calendar) < (uint64_t)reach_of(calendar);
}

static ALWAYS_INLINE uint64_t near_key(Calendar calendar, uint32_t slot, int64_t due) {
    return ((uint64_t)due - base_of(calendar)) << slot_bits(calendar) | slot;
}

static inline uint32_t calendar_size(uint32_t slots) {
    return slots < 2 ? slots : 2U << (31 - __builtin_clz(slots - 1));
}

/* A few leaves are quicker to look through than to keep a root for. */
static ALWAYS_INLINE bool has_root(Calendar calendar) { return calendar.size > 4; }

static ALWAYS_INLINE uint64_t first_key(Calendar calendar) {
    if (has_root(calendar)) return calendar.words[CALENDAR_ROOT].bits;
    if (calendar.size < 2) return calendar.size ? calendar.words[1].bits : NEVER_KEY;

    const Value *leaves = calendar.words + calendar.size;
    uint64_t least = lesser_key(leaves[0].bits, leaves[1].bits);
    return calendar.size == 2 ? least : lesser_key(least, lesser_key(leaves[2].bits, leaves[3].bits));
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
    if (!has_root(calendar)) return;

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
    if (due < (int64_t)base_of(calendar)) calendar_rebase(calendar, due);
    calendar_put(calendar, slot, due);
}

/* Whether there is a time is often a matter of chance, so that takes no branch. FAR_KEY if the time is far. */
static ALWAYS_INLINE uint64_t key_for(Calendar calendar, uint32_t slot, int64_t due) {
    uint64_t none = -(uint64_t)(due == NEVER);
    __asm__("" : "+r"(none));
    if (UNLIKELY(!(none | is_near(calendar, due)))) return FAR_KEY;

    uint64_t key = near_key(calendar, slot, due) | none;
    if (key == FAR_KEY) __builtin_unreachable();
    return key;
}

static ALWAYS_INLINE void calendar_set(Calendar calendar, uint32_t slot, int64_t due) {
    uint64_t key = key_for(calendar, slot, due);
    if (key == FAR_KEY) calendar_set_far(calendar, slot, due);
    else calendar_replace(calendar, slot, key);
}

/* In the nodes from this one up to just below the root. It needs no look at other slots. */
static ALWAYS_INLINE void lower_nodes(Calendar calendar, size_t node, uint32_t width, uint64_t key) {
#pragma GCC unroll 10
    for (; width > 1; width /= 4, node /= 4) calendar.words[node].bits = lesser_key(calendar.words[node].bits, key);
}

/* Does nothing if the slot has an earlier time. */
static ALWAYS_INLINE void calendar_hasten(Calendar calendar, uint32_t slot, int64_t due) {
    uint64_t key = key_for(calendar, slot, due);
    if (key == FAR_KEY) {
        if (due < calendar_due(calendar, slot)) calendar_set_far(calendar, slot, due);
        return;
    }

    size_t leaf = (size_t)calendar.size + slot;
    calendar.words[leaf].bits = lesser_key(calendar.words[leaf].bits, key);
    if (!has_root(calendar)) return;

    lower_nodes(calendar, leaf / 4, calendar.size / 4, key);
    calendar.words[CALENDAR_ROOT].bits = lesser_key(calendar.words[CALENDAR_ROOT].bits, key);
}

/* For a slot that has no time. Among many timers a new one is seldom the first, and a branch on that lets the processor
 * go on to the next event while this one's delay is still being worked out. */
static ALWAYS_INLINE void calendar_start(Calendar calendar, uint32_t slot, int64_t due) {
    if (UNLIKELY(!is_near(calendar, due))) {
        if (due != NEVER) calendar_set_far(calendar, slot, due);
        return;
    }

    uint64_t key = near_key(calendar, slot, due);
    size_t leaf = (size_t)calendar.size + slot;
    calendar.words[leaf].bits = key;
    if (!has_root(calendar)) return;

    lower_nodes(calendar, leaf / 4, calendar.size / 4, key);
    if (UNLIKELY(key < calendar.words[CALENDAR_ROOT].bits)) {
        __asm__ volatile(""); /* keeps it a branch */
        calendar.words[CALENDAR_ROOT].bits = key;
    }
}

/* Finds the first of times that are all far, and moves the base up to `now` if that brings it near. */
static OUT_OF_LINE __attribute__((cold)) int64_t calendar_approach(Calendar calendar, int64_t now) {
    int64_t first = NEVER;
    for (uint32_t slot = 0; slot < calendar.size; slot++)
        if (calendar_due(calendar, slot) < first) first = calendar_due(calendar, slot);

    int64_t base = first < now ? first : now;
    if (first - base < reach_of(calendar)) calendar_rebase(calendar, base);
    return first;
}

/* The time of the first key. If it is no later than `now`, the first key is not far afterwards. */
static ALWAYS_INLINE int64_t first_time(Calendar calendar, uint64_t key, int64_t now) {
    if (UNLIKELY(key >= FAR_KEY)) return key == NEVER_KEY ? NEVER : calendar_approach(calendar, now);
    return key_time(calendar, key);
}

static ALWAYS_INLINE int64_t calendar_first(Calendar calendar, int64_t now) {
    return first_time(calendar, first_key(calendar), now);
}
