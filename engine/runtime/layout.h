/* Where a program keeps its routines, timers and agendas. */
#pragma once

#include "engine/runtime/agenda.h"
#include "engine/runtime/calendar.h"

/* Checks bring the net to rest, and watches report at the end of an instant; both wait in an agenda. An item handles
 * the timer of its own number. The last items are alarms, which wake a routine whose condition on `now` has changed.
 * Deliveries and shared routines run in the middle of others. */
typedef enum {
    ROUTINE_CHECK,
    ROUTINE_WATCH,
    ROUTINE_ITEM,
    ROUTINE_DELIVERY,
    ROUTINE_SHARED,
    ROUTINE_KINDS
} RoutineKind;

typedef struct {
    uint32_t at, size;
} CalendarPlace;

static ALWAYS_INLINE Calendar calendar_in(Machine *machine, CalendarPlace place) {
    return (Calendar){machine->words + place.at, place.size};
}

static ALWAYS_INLINE int64_t first_in(Machine *machine, CalendarPlace place) {
    return calendar_first(calendar_in(machine, place), machine->words[WORD_NOW].integer);
}

typedef struct {
    Agenda agendas[ROUTINE_WATCH + 1];
    CalendarPlace timers, alarms;
    uint32_t first_alarm;
    /* A timer that has rung is cleared before its item is entered, as the processor has time to spare while it recovers
     * from mispredicting that jump. Where there are few items, each does better to clear its own, at a known address.
     */
    bool items_clear;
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
