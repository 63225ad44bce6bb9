/* Putting routines on their agendas. */
#pragma once

#include "engine/runtime/layout.h"

/* The first two are the kinds of routine. */
typedef enum {
    WAKE_CHECKS = ROUTINE_CHECK,
    WAKE_WATCHES = ROUTINE_WATCH,
    WAKE_SHARED,      /* `word` is where a long list is, which others name too */
    WAKE_SUBSCRIBERS, /* `word` points to the first subscription */
} WakeKind;

typedef struct {
    WakeKind kind;
    uint32_t word;
    uint64_t mask;
} Wake;

/* A wake as fields among the records. A list of them starts with its length. */
enum { WAKE_KIND, WAKE_WORD, WAKE_LOW_MASK, WAKE_HIGH_MASK, WAKE_FIELDS };

/* The checks of one word of the agenda that are to be woken once. It is in its list while there are any. */
enum { SUBSCRIPTION_CHECKS, SUBSCRIPTION_AGENDA_WORD, SUBSCRIPTION_NEXT, SUBSCRIPTION_WORDS };

static ALWAYS_INLINE Wake read_wake(const uint32_t *fields) {
    uint64_t mask = fields[WAKE_LOW_MASK] | (uint64_t)fields[WAKE_HIGH_MASK] << 32;
    return (Wake){(WakeKind)fields[WAKE_KIND], fields[WAKE_WORD], mask};
}

static inline void write_wake(uint32_t *fields, Wake wake) {
    fields[WAKE_KIND] = wake.kind;
    fields[WAKE_WORD] = wake.word;
    fields[WAKE_LOW_MASK] = (uint32_t)wake.mask;
    fields[WAKE_HIGH_MASK] = (uint32_t)(wake.mask >> 32);
}

/* Points `fields` at each wake of the list in turn. */
#define EACH_WAKE(fields, list) \
    for (const uint32_t *fields = (list) + 1, *fields##_end = fields + WAKE_FIELDS * (size_t)(list)[0]; \
         fields < fields##_end; fields += WAKE_FIELDS)

static ALWAYS_INLINE uint32_t wakes_position(const uint32_t *records, const uint32_t *record, int32_t outcome) {
    return records[record[RECORD_WAKES] + (uint32_t)outcome];
}

static ALWAYS_INLINE void wake_check(Machine *machine, const Layout *layout, uint32_t check) {
    agenda_enter(machine, layout->agendas[ROUTINE_CHECK], check);
}

static ALWAYS_INLINE void subscribe(Value *first, Value *subscription, uint64_t check_bit) {
    if (!subscription[SUBSCRIPTION_CHECKS].bits) {
        subscription[SUBSCRIPTION_NEXT] = *first;
        first->row = subscription;
    }
    subscription[SUBSCRIPTION_CHECKS].bits |= check_bit;
}

static ALWAYS_INLINE void wake_subscribers(Machine *machine, const Layout *layout, Value *first) {
    for (Value *woken = first->row; woken; woken = woken[SUBSCRIPTION_NEXT].row) {
        agenda_add(machine, layout->agendas[ROUTINE_CHECK], (uint32_t)woken[SUBSCRIPTION_AGENDA_WORD].bits,
                   woken[SUBSCRIPTION_CHECKS].bits);
        woken[SUBSCRIPTION_CHECKS].bits = 0;
    }
    first->row = NULL;
}

static ALWAYS_INLINE void wake_watches(Machine *machine, const Layout *layout, Wake wake) {
    agenda_add(machine, layout->agendas[ROUTINE_WATCH], wake.word, wake.mask);
}

static ALWAYS_INLINE void wake_routines(Machine *machine, const Layout *layout, Wake wake) {
    if (wake.kind == WAKE_WATCHES) wake_watches(machine, layout, wake);
    else agenda_add(machine, layout->agendas[ROUTINE_CHECK], wake.word, wake.mask);
}

static OUT_OF_LINE void wake_many(Machine *machine, const Layout *layout, const uint32_t *fields) {
    Wake wake = read_wake(fields);
    if (wake.kind == WAKE_SUBSCRIBERS) {
        wake_subscribers(machine, layout, machine->words + wake.word);
        return;
    }

    EACH_WAKE (shared, machine->records + wake.word) wake_routines(machine, layout, read_wake(shared));
}

static ALWAYS_INLINE void wake_list(Machine *machine, const Layout *layout, uint32_t position) {
    EACH_WAKE (fields, machine->records + position) {
        if (UNLIKELY(fields[WAKE_KIND] > WAKE_WATCHES)) wake_many(machine, layout, fields);
        else wake_routines(machine, layout, read_wake(fields));
    }
}

/* A table of keys is its length, and then rows of these in rising order of value. */
enum { KEY_VALUE, KEY_WAKES, KEY_WORDS };

static ALWAYS_INLINE int64_t key_value(const Value *keys, size_t rank) {
    return keys[KEY_WORDS * rank + KEY_VALUE].integer;
}

/* How many of the keys are below the value. */
static ALWAYS_INLINE size_t key_rank(const Value *keys, size_t count, int64_t value) {
    if (value <= key_value(keys, 0)) return 0;

    /* Keys are mostly consecutive. */
    size_t guess = (uint64_t)value - (uint64_t)key_value(keys, 0);
    if (guess < count && key_value(keys, guess) == value) return guess;

    size_t below = 0;
    for (; count > 1; count -= count / 2) below += key_value(keys, below + count / 2) < value ? count / 2 : 0;
    return below + 1;
}

/* Returns how many of the keys lie in the range. */
static OUT_OF_LINE uint64_t wake_keys(Machine *machine, const Layout *layout, const Value *table, int64_t least,
                                      int64_t most) {
    const Value *keys = table + 1;
    size_t count = table->bits, first = count ? key_rank(keys, count, least) : 0, next = first;
    for (; next < count && key_value(keys, next) <= most; next++)
        wake_list(machine, layout, (uint32_t)keys[KEY_WORDS * next + KEY_WAKES].bits);
    return next - first;
}

/* Of a set of sleepers that is followed by their checks' numbers. */
static ALWAYS_INLINE void wake_first_sleeper(Machine *machine, const Layout *layout, Value *set, int32_t members) {
    uint32_t member;
    if (agenda_take(machine, agenda_at(machine, set, members), &member))
        wake_check(machine, layout, (uint32_t)set[agenda_words((uint32_t)members) + member].bits);
}
