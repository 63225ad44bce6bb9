/* The loop of every run. It knows only timers, and routines that are waiting for their turn. */
#pragma once

#include "engine/runtime/wakes.h"

typedef enum { RUN_PAUSED, RUN_AT_HORIZON, RUN_STOPPED, RUN_FAILED } RunState;

/* Runs a routine and wakes what it affects. Returns false at a fault or a stop. */
typedef bool Runner(Machine *machine, RoutineKind kind, uint32_t routine, const void *context);

static ALWAYS_INLINE bool drain(Machine *machine, const Layout *layout, RoutineKind kind, Runner *run,
                                const void *context) {
    for (uint32_t routine; agenda_take(machine, layout->agendas[kind], &routine);)
        if (!run(machine, kind, routine, context)) return false;
    return true;
}

static ALWAYS_INLINE void set_alarm(Machine *machine, const Layout *layout, uint32_t slot, int64_t due) {
    calendar_hasten(calendar_in(machine, layout->alarms), slot, due);
    machine->attention = due < machine->attention ? due : machine->attention;
}

static ALWAYS_INLINE void begin_instant(Machine *machine, int64_t now) {
    machine->words[WORD_NOW].integer = now;
    machine->allowance += machine->firings_per_instant - machine->firings_left;
    machine->firings_left = machine->firings_per_instant;
}

static OUT_OF_LINE void ring_alarm(Machine *machine, const Layout *layout, uint32_t item) {
    const uint32_t *record = find_record(machine->records, layout, ROUTINE_ITEM, item);
    wake_list(machine, layout, wakes_position(machine->records, record, 1));
}

enum { NO_ITEM = -1, PAUSED_HERE = -2 };

/* Alarms go before all else in an instant. One that is alone is returned as an item, and several ring here together. */
static ALWAYS_INLINE int64_t ring_alarms(Machine *machine, const Layout *layout) {
    Calendar alarms = calendar_in(machine, layout->alarms);
    int64_t now = machine->words[WORD_NOW].integer, next, lone = NO_ITEM;
    for (bool is_first = true;; is_first = false) {
        next = calendar_first(alarms, now);
        if (next > now) break;

        uint32_t slot = key_slot(alarms, first_key(alarms)), item = layout->first_alarm + slot;
        calendar_clear(alarms, slot);
        if (lone != NO_ITEM) ring_alarm(machine, layout, (uint32_t)lone);
        if (!is_first) ring_alarm(machine, layout, item);
        lone = is_first ? (int64_t)item : NO_ITEM;
    }

    int64_t alarm_or_horizon = next < machine->horizon ? next : machine->horizon;
    machine->attention = machine->clock_step ? 0 : alarm_or_horizon;
    return lone;
}

/* Moves the clock on where more than the first timer matters: alarms, the horizon, a fixed step, a far time. */
static ALWAYS_INLINE int64_t advance_with_care(Machine *machine, const Layout *layout, int64_t item_due) {
    int64_t alarm_due = first_in(machine, layout->alarms), due = alarm_due < item_due ? alarm_due : item_due;
    if (UNLIKELY(machine->clock_step)) due = clamped_sum(due, floor_remainder(-due, machine->clock_step));
    if (UNLIKELY(due > machine->horizon) || UNLIKELY(machine->instants_left < 0)) {
        machine->next_instant = due;
        return PAUSED_HERE;
    }

    begin_instant(machine, due);
    return ring_alarms(machine, layout);
}

/* Returns between instants, and can be called again after RUN_PAUSED and RUN_AT_HORIZON. */
static ALWAYS_INLINE RunState drive(Machine *machine, const Layout *layout, Runner *run, const void *context) {
    Calendar timers = calendar_in(machine, layout->timers);
    machine->attention = 0;
    while (drain(machine, layout, ROUTINE_CHECK, run, context)) {
        uint64_t key = first_key(timers);
        int64_t item = NO_ITEM, now = machine->words[WORD_NOW].integer, due = first_time(timers, key, now);
        if (UNLIKELY(due <= now)) {
            if (key == FAR_KEY) continue;
        } else {
            if (!drain(machine, layout, ROUTINE_WATCH, run, context)) return RUN_FAILED;

            if (UNLIKELY(--machine->instants_left < 0) || UNLIKELY(due >= machine->attention) ||
                UNLIKELY(key >= FAR_KEY)) {
                item = advance_with_care(machine, layout, due);
                if (item == PAUSED_HERE) return machine->next_instant > machine->horizon ? RUN_AT_HORIZON : RUN_PAUSED;
                if (item == NO_ITEM) continue;
            } else begin_instant(machine, due);
        }

        if (item == NO_ITEM) {
            item = key_slot(timers, key);
            if (!layout->items_clear) calendar_clear(timers, (uint32_t)item);
            machine->rung = key;
        }
        if (!run(machine, ROUTINE_ITEM, (uint32_t)item, context)) break;
    }

    bool has_stopped = machine->fault == FAULT_STOP && drain(machine, layout, ROUTINE_WATCH, run, context);
    return has_stopped ? RUN_STOPPED : RUN_FAILED;
}
