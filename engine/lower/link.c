/* The end of lowering: calendars, agendas, and the wake list of each outcome. */
#include "engine/lower/emit.h"

enum { MOST_COPIED_LISTENERS = 48, MOST_JOINED_WAKES = 8 };

static CalendarPlace lay_out_calendar(Emitter *emitter, uint32_t slots) {
    uint32_t size = calendar_size(slots);
    Word first = new_state(emitter, (size_t)CALENDAR_WORDS_PER_SLOT * size);
    calendar_reset((Calendar){emitter->program->words.items + first, size});
    return (CalendarPlace){first, size};
}

static void fill_bits(Value *words, uint32_t bits) {
    for (uint32_t i = 0; i < bits; i++) words[i / 64].bits |= UINT64_C(1) << i % 64;
}

/* A run starts with every routine on its agenda. */
static Agenda lay_out_agenda(Emitter *emitter, uint32_t routines) {
    uint32_t words = words_for(routines), middle = words_for(words);
    Agenda agenda = {new_state(emitter, agenda_words(routines)), words};
    Value *bits = emitter->program->words.items + agenda.at;
    fill_bits(bits, routines);
    fill_bits(bits + words, words);
    fill_bits(bits + words + middle, middle);
    return agenda;
}

typedef struct {
    Emitter *emitter;
    uint32_t *first; /* by signal: where its listeners start */
    RoutineName *listeners;
    uint32_t *needs;  /* by signal: what all who listen to it need, if its list is shared; see Program */
    uint32_t *shared; /* by signal: where its list of wakes is, if that is long and has been made */
} Linker;

static Linker sort_listeners(Emitter *emitter) {
    Linker linker = {emitter, NEW_ARRAY(emitter->scratch, uint32_t, emitter->signals + 2),
                     NEW_ARRAY(emitter->scratch, RoutineName, emitter->listeners.count),
                     NEW_ARRAY(emitter->scratch, uint32_t, emitter->signals),
                     NEW_ARRAY(emitter->scratch, uint32_t, emitter->signals)};
    EACH (listener, emitter->listeners) linker.first[listener.signal + 2]++;
    for (Signal signal = 0; signal < emitter->signals; signal++) linker.first[signal + 2] += linker.first[signal + 1];
    EACH (listener, emitter->listeners) linker.listeners[linker.first[listener.signal + 1]++] = listener.routine;
    return linker;
}

static uint32_t begin_list(Program *program) {
    PUSH(program->arena, program->records, 0);
    return program->records.count - 1;
}

/* Joins it to one of the list's last few wakes if it can. The list ends the records. */
static void add_wake(Program *program, uint32_t list, Wake wake) {
    uint32_t count = program->records.items[list];
    for (size_t back = 1; back <= MIN(count, MOST_JOINED_WAKES); back++) {
        uint32_t *fields = program->records.items + program->records.count - back * WAKE_FIELDS;
        Wake known = read_wake(fields);
        if (known.kind != wake.kind || known.word != wake.word) continue;
        known.mask |= wake.mask;
        write_wake(fields, known);
        return;
    }

    for (size_t i = 0; i < WAKE_FIELDS; i++) PUSH(program->arena, program->records, 0);
    write_wake(program->records.items + program->records.count - WAKE_FIELDS, wake);
    program->records.items[list]++;
}

static void add_routine(Program *program, uint32_t list, RoutineName routine) {
    add_wake(program, list, (Wake){(WakeKind)routine.kind, routine.index / 64, UINT64_C(1) << routine.index % 64});
}

static uint32_t need_of(const Program *program, RoutineName routine) {
    return routine.kind == ROUTINE_CHECK ? program->needs.items[routine.index] : 0;
}

/* Leaves out the checks that need a token from the position that is `drained`, if that is not 0. */
static void add_listeners(const Linker *linker, uint32_t list, Signal signal, uint32_t drained) {
    Program *program = linker->emitter->program;
    for (uint32_t i = linker->first[signal]; i < linker->first[signal + 1]; i++)
        if (!drained || need_of(program, linker->listeners[i]) != drained)
            add_routine(program, list, linker->listeners[i]);
}

static void share_list(Linker *linker, Signal signal) {
    Program *program = linker->emitter->program;
    add_listeners(linker, linker->shared[signal] = begin_list(program), signal, 0);

    linker->needs[signal] = need_of(program, linker->listeners[linker->first[signal]]);
    for (uint32_t i = linker->first[signal]; i < linker->first[signal + 1]; i++)
        if (need_of(program, linker->listeners[i]) != linker->needs[signal]) linker->needs[signal] = 0;
}

static uint32_t link_signals(Linker *linker, Numbers raised, uint32_t drained) {
    Emitter *emitter = linker->emitter;
    EACH (signal, raised)
        if (!linker->shared[signal] && linker->first[signal + 1] - linker->first[signal] > MOST_COPIED_LISTENERS)
            share_list(linker, signal);

    uint32_t list = begin_list(emitter->program);
    bool has_subscribers = g_hash_table_size(emitter->subscribers);
    EACH (signal, raised) {
        if (!linker->shared[signal]) add_listeners(linker, list, signal, drained);
        else if (!drained || linker->needs[signal] != drained)
            add_wake(emitter->program, list, (Wake){WAKE_SHARED, linker->shared[signal]});

        const Subscribers *subscribers =
            has_subscribers ? g_hash_table_lookup(emitter->subscribers, GUINT_TO_POINTER(signal)) : nullptr;
        if (subscribers) add_wake(emitter->program, list, (Wake){WAKE_SUBSCRIBERS, subscribers->first});
    }
    return list;
}

static uint32_t link_outcome(Linker *linker, uint32_t outcome, uint32_t drained) {
    Emitter *emitter = linker->emitter;
    uint32_t first = outcome ? emitter->outcome_ends.items[outcome - 1] : 0;
    Numbers raised = {emitter->raised.items + first, emitter->outcome_ends.items[outcome] - first, 0};
    return link_signals(linker, raised, drained);
}

static int compare_keyed(const void *a, const void *b) {
    int64_t first = (*(KeyedSignal *const *)a)->value, second = (*(KeyedSignal *const *)b)->value;
    return (first > second) - (first < second);
}

static void link_table(Linker *linker, Keys *keys) {
    Program *program = linker->emitter->program;
    uint32_t count = keys->signals.count;
    if (count) qsort(keys->signals.items, count, sizeof(KeyedSignal *), compare_keyed);

    Word table = new_state(linker->emitter, 1 + (size_t)count * KEY_WORDS);
    program->words.items[keys->table].bits = table;
    program->words.items[table].bits = count;
    Value *key = &program->words.items[table + 1];
    EACH (keyed, keys->signals) {
        key[KEY_VALUE].integer = keyed->value;
        key[KEY_WAKES].bits = link_signals(linker, (Numbers){&keyed->signal, 1, 0}, 0);
        key += KEY_WORDS;
    }
}

static uint32_t waking_everything(Program *program) {
    uint32_t list = begin_list(program);
    for (RoutineKind kind = ROUTINE_CHECK; kind <= ROUTINE_WATCH; kind++)
        for (uint32_t i = 0; i < program->routine_counts[kind]; i++) add_routine(program, list, (RoutineName){kind, i});
    return list;
}

static void link_routines(Emitter *emitter, bool wake_everything) {
    Program *program = emitter->program;
    Linker linker = sort_listeners(emitter);
    uint32_t everything = wake_everything ? waking_everything(program) : 0;
    for (RoutineKind kind = 0; kind < ROUTINE_KINDS; kind++) {
        program->layout.entries[kind] = program->records.count;
        EACH (routine, emitter->routines[kind]) PUSH(program->arena, program->records, routine.record);
        EACH (routine, emitter->routines[kind]) {
            bool is_repeated = routine_at > emitter->routines[kind].items && routine_at[-1].record == routine.record;
            if (is_repeated) continue;

            const uint32_t *record = program->records.items + routine.record;
            const Shape *shape = &program->shapes.items[record[RECORD_SHAPE]];
            uint32_t wakes = record[RECORD_WAKES], number = record[RECORD_NUMBER];
            for (uint32_t i = 0; i < shape->outcomes; i++) {
                uint32_t drained = shape->exits[i + 1] == DO_EXIT_DRAINED ? program->needs.items[number] : 0;
                uint32_t list =
                    wake_everything ? everything : link_outcome(&linker, routine.first_outcome + i, drained);
                program->records.items[wakes + 1 + i] = list;
            }
        }
    }
    EACH (keys, emitter->tables) link_table(&linker, keys);
}

void emitter_finish(Emitter *emitter, bool wake_everything) {
    Program *program = emitter->program;
    program->layout.first_alarm = program->routine_counts[ROUTINE_ITEM];
    EACH (signal, emitter->alarm_signals) {
        begin_routine(emitter, ROUTINE_ITEM, DEAF);
        raise_signal(emitter, signal);
        emit_exit(emitter);
        end_routine(emitter);
    }
    for (RoutineKind kind = ROUTINE_CHECK; kind <= ROUTINE_WATCH; kind++)
        program->layout.agendas[kind] = lay_out_agenda(emitter, program->routine_counts[kind]);
    program->layout.timers = lay_out_calendar(emitter, program->layout.first_alarm);
    program->layout.alarms = lay_out_calendar(emitter, emitter->alarm_signals.count);
    link_routines(emitter, wake_everything);
}
