/* The end of lowering: calendars, agendas, and the wake list of each outcome. */
#include "engine/lower/emit.h"

enum { LONGEST_COPIED_LIST = 8 };

static Calendar lay_out_calendar(Emitter *emitter, uint32_t slots) {
    bool tree = slots > LARGEST_SCANNED_CALENDAR;
    uint32_t size = tree ? 1U << g_bit_storage(slots - 1) : slots;
    Calendar calendar = {new_state(emitter, tree ? 4 * (size_t)size : size), size};
    Value *words = emitter->program->words.items + calendar.at;
    for (size_t i = 0; i < size; i++) {
        if (!tree) words[i].integer = NEVER;
        else ((Timer *)words)[i].due.integer = NEVER, ((Timer *)words)[size + i] = (Timer){{NEVER}, {.bits = i}};
    }
    return calendar;
}

static void fill_bits(Value *words, uint32_t bits) {
    for (uint32_t i = 0; i < bits; i++) words[i / 64].bits |= UINT64_C(1) << i % 64;
}

/* A run starts with every routine on its agenda. */
static Agenda lay_out_agenda(Emitter *emitter, uint32_t routines) {
    uint32_t words = words_for(routines), middle = words_for(words);
    Agenda agenda = {new_state(emitter, words + middle + words_for(middle)), words};
    Value *bits = emitter->program->words.items + agenda.at;
    fill_bits(bits, routines);
    fill_bits(bits + words, words);
    fill_bits(bits + words + middle, middle);
    return agenda;
}

/* Joins the routine to one of the span's last few wakes if it can. The span ends the program's wakes. */
static void add_wake(Program *program, Span *span, RoutineName routine) {
    Wake wake = {routine.kind, routine.index / 64, UINT64_C(1) << routine.index % 64};
    for (uint32_t back = 1; back <= MIN(span->count, LONGEST_COPIED_LIST); back++) {
        Wake *known = &program->wakes.items[program->wakes.count - back];
        if (known->kind != wake.kind || known->word != wake.word) continue;
        known->mask |= wake.mask;
        return;
    }
    PUSH(program->arena, program->wakes, wake);
    span->count++;
}

static Span wakes_of(Program *program, Listeners listeners) {
    Span span = {program->wakes.count, 0};
    EACH (routine, listeners) add_wake(program, &span, routine);
    return span;
}

static Outcome link_outcome(Emitter *emitter, Numbers raised, Span *shared) {
    Program *program = emitter->program;
    Outcome outcome = {0};
    Span own = {program->wakes.count, 0};
    EACH (signal, raised)
        if (emitter->listeners.items[signal].count <= LONGEST_COPIED_LIST)
            EACH (routine, emitter->listeners.items[signal]) add_wake(program, &own, routine);
    if (own.count) PUSH(program->arena, outcome, own);
    EACH (signal, raised) {
        if (emitter->listeners.items[signal].count <= LONGEST_COPIED_LIST) continue;
        if (!shared[signal].count) shared[signal] = wakes_of(program, emitter->listeners.items[signal]);
        PUSH(program->arena, outcome, shared[signal]);
    }
    return outcome;
}

static Outcome waking_everything(Program *program) {
    Span all = {program->wakes.count, 0};
    for (RoutineKind kind = ROUTINE_CHECK; kind <= ROUTINE_WATCH; kind++)
        for (uint32_t i = 0; i < program->routines[kind].count; i++) add_wake(program, &all, (RoutineName){kind, i});
    Outcome outcome = {0};
    PUSH(program->arena, outcome, all);
    return outcome;
}

void emitter_finish(Emitter *emitter, bool wake_everything) {
    Program *program = emitter->program;
    EACH (signal, emitter->alarm_signals) {
        begin_routine(emitter, ROUTINE_ALARM, DEAF);
        raise_signal(emitter, signal);
        emit_exit(emitter);
        end_routine(emitter);
    }
    for (RoutineKind kind = ROUTINE_CHECK; kind <= ROUTINE_WATCH; kind++)
        program->layout.agendas[kind] = lay_out_agenda(emitter, program->routines[kind].count);
    program->layout.timers = lay_out_calendar(emitter, program->routines[ROUTINE_ITEM].count);
    program->layout.alarms = lay_out_calendar(emitter, program->routines[ROUTINE_ALARM].count);
    Span *shared = NEW_ARRAY(emitter->scratch, Span, emitter->listeners.count);
    Outcome everything = wake_everything ? waking_everything(program) : (Outcome){0};
    EACH (raised, emitter->raised)
        PUSH(program->arena, program->outcomes,
             wake_everything && program->outcomes.count ? everything : link_outcome(emitter, raised, shared));
}
