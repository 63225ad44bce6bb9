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

static ALWAYS_INLINE int64_t next_instant(Machine *machine, const Layout *layout, int64_t item_due) {
    uint32_t slot;
    int64_t alarm_due = first_in(machine, layout->alarms, &slot), due = alarm_due < item_due ? alarm_due : item_due;
    if (!UNLIKELY(machine->clock_step)) return due;
    return clamped_sum(due, floor_remainder(-due, machine->clock_step));
}

static ALWAYS_INLINE bool take_alarm(Machine *machine, const Layout *layout, uint32_t *item) {
    uint32_t slot;
    if (!layout->alarms.size || first_in(machine, layout->alarms, &slot) > machine->words[WORD_NOW].integer)
        return false;

    calendar_clear(calendar_in(machine, layout->alarms), slot);
    *item = layout->first_alarm + slot;
    return true;
}

static OUT_OF_LINE void ring_alarm(Machine *machine, const Layout *layout, uint32_t item) {
    const uint32_t *record = find_record(machine->records, layout, ROUTINE_ITEM, item);
    wake_list(machine, layout, wakes_position(machine->records, record, 1));
}

/* Alarms go before all else in an instant. One that is alone replaces the item, and several ring here together. */
static ALWAYS_INLINE bool ring_several_alarms(Machine *machine, const Layout *layout, uint32_t *item) {
    uint32_t other;
    if (!take_alarm(machine, layout, item) || !UNLIKELY(take_alarm(machine, layout, &other))) return false;

    ring_alarm(machine, layout, *item);
    do ring_alarm(machine, layout, other);
    while (take_alarm(machine, layout, &other));
    return true;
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
            if (ring_several_alarms(machine, layout, &slot)) continue;
        }
        if (!run(machine, ROUTINE_ITEM, slot, context)) break;
    }
    return machine->fault == FAULT_STOP && drain(machine, layout, ROUTINE_WATCH, run, context) ? RUN_STOPPED
                                                                                               : RUN_FAILED;
}
