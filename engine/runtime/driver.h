/* The loop of every run. It knows only timers, and routines that are waiting for their turn. */
#pragma once

#include "engine/runtime/calendar.h"

/* A set of routines, as `words` words of bits. If there are several, two further levels say which are not empty. */
typedef struct {
    uint32_t at, words;
} Agenda;

static ALWAYS_INLINE uint32_t words_for(uint32_t bits) { return (bits + 63) / 64; }

static ALWAYS_INLINE void agenda_add(Machine *machine, Agenda agenda, uint32_t word, uint64_t mask) {
    Value *bits = machine->words + agenda.at, *middle = bits + agenda.words, *top = middle + words_for(agenda.words);
    bits[word].bits |= mask;
    if (agenda.words > 1) middle[word / 64].bits |= UINT64_C(1) << word % 64;
    if (agenda.words > 64) top[word / 4096].bits |= UINT64_C(1) << word / 64 % 64;
}

static ALWAYS_INLINE uint32_t lowest_bit(const Value *words, uint32_t index) {
    return 64 * index + (uint32_t)__builtin_ctzll(words[index].bits);
}

static ALWAYS_INLINE bool clear_lowest_bit(Value *word) { return !(word->bits &= word->bits - 1); }

/* Takes out the lowest routine. */
static ALWAYS_INLINE bool agenda_take(Machine *machine, Agenda agenda, uint32_t *routine) {
    Value *bits = machine->words + agenda.at, *middle = bits + agenda.words, *top = middle + words_for(agenda.words);
    uint32_t high = 0;
    if (agenda.words > 64)
        while (high + 1 < words_for(words_for(agenda.words)) && !top[high].bits) high++;
    if (!agenda.words || !(agenda.words > 64 ? top[high] : agenda.words > 1 ? *middle : *bits).bits) return false;
    uint32_t group = agenda.words > 64 ? lowest_bit(top, high) : 0,
             word = agenda.words > 1 ? lowest_bit(middle, group) : 0;
    *routine = lowest_bit(bits, word);
    if (clear_lowest_bit(bits + word) && agenda.words > 1 && clear_lowest_bit(middle + group) && agenda.words > 64)
        clear_lowest_bit(top + high);
    return true;
}

/* Checks bring the net to rest, and watches report at the end of an instant; both wait in an agenda. An item handles
 * the timer of its own number. An alarm marks the checks or watches whose conditions on `now` have changed. */
typedef enum { ROUTINE_CHECK, ROUTINE_WATCH, ROUTINE_ITEM, ROUTINE_ALARM, ROUTINE_SHARED, ROUTINE_KINDS } RoutineKind;

typedef struct {
    uint32_t at, size;
} CalendarPlace;

static ALWAYS_INLINE Calendar calendar_in(Machine *machine, CalendarPlace place) {
    return (Calendar){machine->words + place.at, place.size};
}

static ALWAYS_INLINE int64_t first_in(Machine *machine, CalendarPlace place, uint32_t *slot) {
    return calendar_first(calendar_in(machine, place), machine->words[WORD_NOW].integer, slot);
}

typedef struct {
    Agenda agendas[ROUTINE_WATCH + 1];
    CalendarPlace timers, alarms;
    uint32_t entries[ROUTINE_KINDS]; /* where in the records the list of each kind's records starts */
} Layout;

/* The fields that a routine's record starts with. The rest say where its words and slots are. */
enum {
    RECORD_ZERO, /* the base of the words that all routines share */
    RECORD_CODE,
    RECORD_SHAPE,
    RECORD_NUMBER,
    RECORD_SITES,
    RECORD_WAKES, /* where, plus an outcome, it says where that outcome's list of wakes is */
    RECORD_BASES,
};

static ALWAYS_INLINE const uint32_t *find_record(const uint32_t *records, const Layout *layout, RoutineKind kind,
                                                 uint32_t routine) {
    return records + records[layout->entries[kind] + routine];
}

/* Routines to put on an agenda. A list of wakes starts with its length, and may name a long list that others share. */
typedef struct {
    uint32_t kind; /* ROUTINE_SHARED for such a list */
    uint32_t word; /* or where the list is */
    uint32_t mask[2];
} Wake;

static ALWAYS_INLINE uint64_t wake_mask(const Wake *wake) { return wake->mask[0] | (uint64_t)wake->mask[1] << 32; }

static ALWAYS_INLINE const uint32_t *find_wakes(const uint32_t *records, const uint32_t *record, int32_t outcome) {
    return records + records[record[RECORD_WAKES] + (uint32_t)outcome];
}

static ALWAYS_INLINE void wake_one(Machine *machine, const Layout *layout, const Wake *wake, bool only_watches) {
    if (wake->kind == ROUTINE_WATCH) agenda_add(machine, layout->agendas[ROUTINE_WATCH], wake->word, wake_mask(wake));
    else if (!only_watches) agenda_add(machine, layout->agendas[ROUTINE_CHECK], wake->word, wake_mask(wake));
}

static ALWAYS_INLINE void wake_all(Machine *machine, const Layout *layout, const uint32_t *list, bool only_watches) {
    for (const Wake *wake = (const Wake *)(list + 1), *end = wake + *list; wake < end; wake++) {
        const uint32_t *shared = machine->records + wake->word;
        if (!UNLIKELY(wake->kind == ROUTINE_SHARED)) wake_one(machine, layout, wake, only_watches);
        else
            for (uint32_t i = 0; i < *shared; i++)
                wake_one(machine, layout, (const Wake *)(shared + 1) + i, only_watches);
    }
}

static ALWAYS_INLINE void wake_check(Machine *machine, const Layout *layout, uint32_t check) {
    agenda_add(machine, layout->agendas[ROUTINE_CHECK], check / 64, UINT64_C(1) << check % 64);
}

typedef enum { RUN_PAUSED, RUN_AT_HORIZON, RUN_STOPPED, RUN_FAILED } RunState;

/* Runs a routine and wakes what it affects. Returns false at a fault or a stop. */
typedef bool Runner(Machine *machine, RoutineKind kind, uint32_t routine, const void *context);

static ALWAYS_INLINE bool drain(Machine *machine, const Layout *layout, RoutineKind kind, Runner *run,
                                const void *context) {
    for (uint32_t routine; agenda_take(machine, layout->agendas[kind], &routine);)
        if (!run(machine, kind, routine, context)) return false;
    return true;
}

static ALWAYS_INLINE int64_t next_instant(Machine *machine, const Layout *layout, int64_t item_due) {
    uint32_t slot;
    int64_t alarm_due = first_in(machine, layout->alarms, &slot),
            due = alarm_due < item_due ? alarm_due : item_due;
    if (!UNLIKELY(machine->clock_step)) return due;
    return clamped_sum(due, floor_remainder(-due, machine->clock_step));
}

static ALWAYS_INLINE bool ring_alarms(Machine *machine, const Layout *layout, Runner *run, const void *context) {
    bool rang = false;
    for (uint32_t slot;
         layout->alarms.size && first_in(machine, layout->alarms, &slot) <= machine->words[WORD_NOW].integer;
         rang = true) {
        calendar_clear(calendar_in(machine, layout->alarms), slot);
        run(machine, ROUTINE_ALARM, slot, context);
    }
    return rang;
}

/* Returns between instants, and can be called again after RUN_PAUSED and RUN_AT_HORIZON. */
static ALWAYS_INLINE RunState drive(Machine *machine, const Layout *layout, Runner *run, const void *context) {
    while (drain(machine, layout, ROUTINE_CHECK, run, context)) {
        uint32_t slot;
        int64_t due = first_in(machine, layout->timers, &slot);
        if (due > machine->words[WORD_NOW].integer) {
            if (!drain(machine, layout, ROUTINE_WATCH, run, context)) return RUN_FAILED;
            due = next_instant(machine, layout, due);
            if (UNLIKELY(due > machine->horizon) || UNLIKELY(--machine->instants_left < 0)) {
                machine->next_instant = due;
                return due > machine->horizon ? RUN_AT_HORIZON : RUN_PAUSED;
            }
            machine->words[WORD_NOW].integer = due;
            machine->firing_limit = machine->firings + machine->firings_per_instant;
            if (ring_alarms(machine, layout, run, context)) continue;
        }
        if (!run(machine, ROUTINE_ITEM, slot, context)) break;
    }
    return machine->fault == FAULT_STOP && drain(machine, layout, ROUTINE_WATCH, run, context) ? RUN_STOPPED
                                                                                               : RUN_FAILED;
}
