/* Putting routines on their agendas. */
#pragma once

#include "engine/runtime/layout.h"

/* The first two are the kinds of routine. */
typedef enum {
    WAKE_CHECKS = ROUTINE_CHECK,
    WAKE_WATCHES = ROUTINE_WATCH,
    WAKE_SHARED,      /* `word` is where a long list is, which others name too */
    WAKE_SUBSCRIBERS, /* `word` points to the first Subscription */
} WakeKind;

/* A list of wakes starts with its length. */
typedef struct {
    uint32_t kind, word;
    uint32_t mask[2];
} Wake;

/* The checks of one word of the agenda that are to be woken once. It is in its list while there are any. */
typedef struct {
    Value checks, word, next;
} Subscription;

static ALWAYS_INLINE uint64_t wake_mask(const Wake *wake) { return wake->mask[0] | (uint64_t)wake->mask[1] << 32; }

static ALWAYS_INLINE uint32_t wakes_position(const uint32_t *records, const uint32_t *record, int32_t outcome) {
    return records[record[RECORD_WAKES] + (uint32_t)outcome];
}

static ALWAYS_INLINE void wake_check(Machine *machine, const Layout *layout, uint32_t check) {
    agenda_enter(machine, layout->agendas[ROUTINE_CHECK], check);
}

static ALWAYS_INLINE void subscribe(Value *first, Subscription *subscription, uint64_t check_bit) {
    if (!subscription->checks.bits) {
        subscription->next = *first;
        first->row = (Value *)subscription;
    }
    subscription->checks.bits |= check_bit;
}

static ALWAYS_INLINE void wake_subscribers(Machine *machine, const Layout *layout, Value *first) {
    for (Subscription *woken = (Subscription *)first->row; woken; woken = (Subscription *)woken->next.row) {
        agenda_add(machine, layout->agendas[ROUTINE_CHECK], (uint32_t)woken->word.bits, woken->checks.bits);
        woken->checks.bits = 0;
    }
    first->row = NULL;
}

static ALWAYS_INLINE void wake_watches(Machine *machine, const Layout *layout, const Wake *wake) {
    agenda_add(machine, layout->agendas[ROUTINE_WATCH], wake->word, wake_mask(wake));
}

static ALWAYS_INLINE void wake_routines(Machine *machine, const Layout *layout, const Wake *wake) {
    if (wake->kind == WAKE_WATCHES) wake_watches(machine, layout, wake);
    else agenda_add(machine, layout->agendas[ROUTINE_CHECK], wake->word, wake_mask(wake));
}

static OUT_OF_LINE void wake_many(Machine *machine, const Layout *layout, const Wake *wake) {
    if (wake->kind == WAKE_SUBSCRIBERS) {
        wake_subscribers(machine, layout, machine->words + wake->word);
        return;
    }

    const uint32_t *shared = machine->records + wake->word;
    for (uint32_t i = 0; i < *shared; i++) wake_routines(machine, layout, (const Wake *)(shared + 1) + i);
}

static ALWAYS_INLINE void wake_list(Machine *machine, const Layout *layout, uint32_t position) {
    const uint32_t *list = machine->records + position;
    for (const Wake *wake = (const Wake *)(list + 1), *end = wake + *list; wake < end; wake++) {
        if (UNLIKELY(wake->kind > WAKE_WATCHES)) wake_many(machine, layout, wake);
        else wake_routines(machine, layout, wake);
    }
}

/* A table of keys is its length, and then these in rising order of value. */
typedef struct {
    Value value, wakes;
} Key;

/* How many of the keys are below the value. */
static ALWAYS_INLINE size_t key_rank(const Key *keys, size_t count, int64_t value) {
    if (value <= keys->value.integer) return 0;

    /* Keys are mostly consecutive. */
    size_t guess = (uint64_t)value - keys->value.bits;
    if (guess < count && keys[guess].value.integer == value) return guess;

    size_t below = 0;
    for (; count > 1; count -= count / 2) below += keys[below + count / 2].value.integer < value ? count / 2 : 0;
    return below + 1;
}

/* Returns how many of the keys lie in the range. */
static OUT_OF_LINE uint64_t wake_keys(Machine *machine, const Layout *layout, const Value *table, int64_t least,
                                      int64_t most) {
    const Key *keys = (const Key *)(table + 1);
    size_t count = table->bits, first = count ? key_rank(keys, count, least) : 0, next = first;
    for (; next < count && keys[next].value.integer <= most; next++)
        wake_list(machine, layout, (uint32_t)keys[next].wakes.bits);
    return next - first;
}

/* Of a set of sleepers that is followed by their checks' numbers. */
static ALWAYS_INLINE void wake_first_sleeper(Machine *machine, const Layout *layout, Value *set, int32_t members) {
    uint32_t member;
    if (agenda_take(machine, agenda_at(machine, set, members), &member))
        wake_check(machine, layout, (uint32_t)set[agenda_words((uint32_t)members) + member].bits);
}
