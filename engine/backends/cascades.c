/* Straight-line cascades. An item runs when no check is waiting, so from there on the set of waiting checks follows
 * from the outcomes alone. Each such set becomes a label, and the agenda is needed only where there would be too many.
 *
 * Items whose cascades are the same but for their records share one function. The table then gives each item the number
 * of its function, and copies of those records side by side. */
#include "engine/backends/c_source.h"
#include "engine/runtime/lookahead.h"

#include <inttypes.h>

enum { MOST_WAITING = 24, MOST_STATES = 48, MOST_STATES_IN_ALL = 400, LONGEST_UNROLLED_WAKES = 6, MOST_INLINED = 24 };

typedef struct {
    uint32_t count, checks[MOST_WAITING]; /* ascending */
} Waiting;

typedef struct {
    const uint32_t *record;
    uint32_t position;
} Copy;

typedef struct {
    const Program *program;
    Arena *arena;
    GString *out;
    Numbers table;
    uint32_t *copies;
    bool alone; /* its item has the function to itself, so that every record is known */
    VECTOR(Copy) records;
    uint32_t fields;
    Waiting states[MOST_STATES];
    uint32_t state_count, state_limit;
} Cascade;

typedef bool WakeVisitor(void *context, const Wake *wake);

static bool visit_wakes(const Program *program, const uint32_t *list, WakeVisitor *visit, void *context) {
    for (const Wake *wake = (const Wake *)(list + 1), *end = wake + *list; wake < end; wake++)
        if (!(wake->kind == ROUTINE_SHARED ? visit_wakes(program, program->records.items + wake->word, visit, context)
                                           : visit(context, wake)))
            return false;
    return true;
}

static const Shape *shape_of(const Cascade *cascade, const uint32_t *record) {
    return &cascade->program->shapes.items[record[RECORD_SHAPE]];
}

static const char *records_name(const Cascade *cascade) { return cascade->alone ? "machine->records" : "records"; }

/* Native code reads no field before the number, so a copy starts there. */
static uint32_t record_position(Cascade *cascade, const uint32_t *record) {
    if (cascade->alone) return (uint32_t)(record - cascade->program->records.items);
    EACH (copy, cascade->records)
        if (copy.record == record) return copy.position;
    PUSH(cascade->arena, cascade->records, (Copy){record, cascade->fields});
    cascade->fields += shape_of(cascade, record)->fields - RECORD_NUMBER;
    return LAST(cascade->records).position;
}

static void print_record(Cascade *cascade, const uint32_t *record) {
    g_string_append_printf(cascade->out, "%s + %u", records_name(cascade), record_position(cascade, record));
}

typedef struct {
    GString *out; /* NULL to only count them */
    RoutineKind least;
    uint32_t count;
} Unrolling;

static bool print_wake(void *context, const Wake *wake) {
    Unrolling *unrolling = context;
    if (wake->kind < unrolling->least) return true;
    if (unrolling->out)
        g_string_append_printf(unrolling->out, "agenda_add(machine, LAYOUT.agendas[%u], %u, 0x%" PRIx64 "); ",
                               wake->kind, wake->word, wake_mask(wake));
    return ++unrolling->count <= LONGEST_UNROLLED_WAKES;
}

static void print_wakes(Cascade *cascade, const uint32_t *record, int32_t outcome, RoutineKind least) {
    const uint32_t *list = find_wakes(cascade->program->records.items, record, outcome);
    Unrolling counted = {NULL, least, 0};
    if (visit_wakes(cascade->program, list, print_wake, &counted) && (cascade->alone || !counted.count)) {
        visit_wakes(cascade->program, list, print_wake, &(Unrolling){cascade->out, least, 0});
        return;
    }
    g_string_append(cascade->out, least == ROUTINE_WATCH ? "wake_watches(machine, " : "wake_outcome(machine, ");
    print_record(cascade, record);
    g_string_append_printf(cascade->out, ", %d); ", outcome);
}

static bool add_check(Waiting *waiting, uint32_t check) {
    uint32_t at = 0;
    while (at < waiting->count && waiting->checks[at] < check) at++;
    if (at < waiting->count && waiting->checks[at] == check) return true;
    if (waiting->count == MOST_WAITING) return false;
    memmove(waiting->checks + at + 1, waiting->checks + at, (waiting->count++ - at) * sizeof check);
    waiting->checks[at] = check;
    return true;
}

static bool add_checks(void *waiting, const Wake *wake) {
    for (uint64_t mask = wake->kind == ROUTINE_CHECK ? wake_mask(wake) : 0; mask; mask &= mask - 1)
        if (!add_check(waiting, 64 * wake->word + (uint32_t)__builtin_ctzll(mask))) return false;
    return true;
}

/* Returns the state's number, or -1 if there is no room for another. */
static int find_state(Cascade *cascade, const Waiting *waiting) {
    for (uint32_t i = 0; i < cascade->state_count; i++)
        if (!memcmp(&cascade->states[i], waiting, (1 + waiting->count) * sizeof(uint32_t))) return (int)i;
    if (cascade->state_count == cascade->state_limit) return -1;
    cascade->states[cascade->state_count] = *waiting;
    return (int)cascade->state_count++;
}

static void print_leftovers(Cascade *cascade, const Waiting *rest) {
    if (!rest->count) return;
    g_string_append_printf(cascade->out, "{ static const uint32_t left[] = {");
    for (uint32_t i = 0; i < rest->count; i++)
        g_string_append_printf(
            cascade->out, "%u, ",
            record_position(cascade, program_record(cascade->program, ROUTINE_CHECK, rest->checks[i])));
    g_string_append_printf(cascade->out, "}; wake_checks(machine, %s, left, %u); } ", records_name(cascade),
                           rest->count);
}

static void print_case(Cascade *cascade, const Waiting *rest, const uint32_t *record, int32_t outcome) {
    const Program *program = cascade->program;
    Waiting waiting = *rest;
    bool listed =
        !outcome || visit_wakes(program, find_wakes(program->records.items, record, outcome), add_checks, &waiting);
    int state = listed && waiting.count && !(outcome && shape_of(cascade, record)->wakes_by_number)
                    ? find_state(cascade, &waiting)
                    : -1;
    g_string_append_printf(cascade->out, "    case %d: ", outcome);
    if (outcome) print_wakes(cascade, record, outcome, state < 0 ? ROUTINE_CHECK : ROUTINE_WATCH);
    if (state < 0) print_leftovers(cascade, rest);
    if (state < 0) g_string_append(cascade->out, "return true;\n");
    else g_string_append_printf(cascade->out, "goto state_%d;\n", state);
}

static void print_step(Cascade *cascade, const uint32_t *record, const Waiting *rest) {
    g_string_append_printf(cascade->out, "    switch (shape_%u(machine, ", record[RECORD_SHAPE]);
    print_record(cascade, record);
    g_string_append(cascade->out, ")) {\n    default: return false;\n");
    for (uint32_t outcome = 0; outcome <= shape_of(cascade, record)->outcomes; outcome++)
        print_case(cascade, rest, record, (int32_t)outcome);
    g_string_append(cascade->out, "    }\n");
    if (cascade->copies) cascade->copies[record[RECORD_SHAPE]]++;
}

static void print_cascade(Cascade *cascade, uint32_t item, uint32_t state_limit) {
    cascade->state_limit = state_limit;
    cascade->state_count = cascade->records.count = cascade->fields = 0;
    print_step(cascade, program_record(cascade->program, ROUTINE_ITEM, item), &(Waiting){0});
    for (uint32_t state = 0; state < cascade->state_count; state++) {
        const Waiting *waiting = &cascade->states[state];
        Waiting rest = {.count = waiting->count - 1};
        memcpy(rest.checks, waiting->checks + 1, rest.count * sizeof *rest.checks);
        g_string_append_printf(cascade->out, "state_%u:\n", state);
        print_step(cascade, program_record(cascade->program, ROUTINE_CHECK, waiting->checks[0]), &rest);
    }
}

typedef struct {
    uint32_t number, first_item, items, state_limit;
} Function;

typedef VECTOR(Function *) Functions;

/* Once the functions hold many states, a new one gets none. */
static Function *function_for(Cascade *cascade, uint32_t item, GHashTable *known, Functions *functions,
                              uint32_t *states) {
    for (uint32_t limit = MOST_STATES;; limit = 0) {
        print_cascade((g_string_truncate(cascade->out, 0), cascade), item, limit);
        Function *function = g_hash_table_lookup(known, cascade->out->str);
        if (function) return function;
        if (limit && *states > MOST_STATES_IN_ALL) continue;
        *states += cascade->state_count;
        PUSH(cascade->arena, *functions,
             function =
                 arena_duplicate(cascade->arena, &(Function){functions->count, item, 0, limit}, sizeof(Function)));
        g_hash_table_insert(known, g_strdup(cascade->out->str), function);
        return function;
    }
}

/* Slots stand among the fields too; they are taken for words, which only wastes a fetch. */
static void list_blocks(Cascade *cascade) {
    uint32_t list = cascade->table.count;
    PUSH(cascade->arena, cascade->table, 0);
    EACH (copy, cascade->records) {
        const Shape *shape = shape_of(cascade, copy.record);
        for (uint32_t field = RECORD_BASES; field < shape->fields && cascade->table.items[list] < MOST_FORESEEN_BLOCKS;
             field++) {
            bool known = !shape->varies[field];
            for (uint32_t i = list + 1; i < cascade->table.count; i++)
                known |= cascade->table.items[i] == copy.record[field];
            if (known) continue;
            PUSH(cascade->arena, cascade->table, copy.record[field]);
            cascade->table.items[list]++;
        }
    }
}

static Functions share_functions(Cascade *cascade) {
    uint32_t items = cascade->program->routine_counts[ROUTINE_ITEM], states = 0;
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Functions functions = {0};
    for (uint32_t i = 0; i < CASCADE_FIELDS * cascade->program->layout.timers.size + RECORD_NUMBER; i++)
        PUSH(cascade->arena, cascade->table, 0);
    for (uint32_t item = 0; item < items; item++) {
        Function *function = function_for(cascade, item, known, &functions, &states);
        function->items++;
        cascade->table.items[CASCADE_FIELDS * item + CASCADE_FUNCTION] = function->number;
        cascade->table.items[CASCADE_FIELDS * item + CASCADE_BLOCKS] = cascade->table.count;
        list_blocks(cascade);
        cascade->table.items[CASCADE_FIELDS * item + CASCADE_RECORDS] = cascade->table.count - RECORD_NUMBER;
        EACH (copy, cascade->records)
            for (uint32_t field = RECORD_NUMBER; field < shape_of(cascade, copy.record)->fields; field++)
                PUSH(cascade->arena, cascade->table, copy.record[field]);
    }
    return functions;
}

static void print_dispatch(Functions functions, uint32_t items, GString *out) {
    g_string_append_printf(out,
                           "static ALWAYS_INLINE bool enter_item(Machine *machine, uint32_t item) {\n"
                           "    const uint32_t *entry = machine->cascades + %d * item;\n    look_ahead(machine, "
                           "calendar_in(machine, LAYOUT.timers), item);\n    switch (%s) {\n",
                           CASCADE_FIELDS, functions.count == items ? "item" : "*entry");
    EACH (function, functions)
        g_string_append_printf(out, "    case %u: return cascade_%u(machine, machine->cascades + entry[%d]);\n",
                               function->number, function->number, CASCADE_RECORDS);
    g_string_append(out, "    }\n    __builtin_unreachable();\n}\n");
}

static const char wake_functions[] =
    "static OUT_OF_LINE void wake_outcome(Machine *machine, const uint32_t *record, int32_t outcome) {\n"
    "    wake_all(machine, &LAYOUT, find_wakes(machine->records, record, outcome), false);\n}\n"
    "static OUT_OF_LINE void wake_watches(Machine *machine, const uint32_t *record, int32_t outcome) {\n"
    "    wake_all(machine, &LAYOUT, find_wakes(machine->records, record, outcome), true);\n}\n"
    "static OUT_OF_LINE void wake_checks(Machine *machine, const uint32_t *records, const uint32_t *list, uint32_t "
    "count) {\n"
    "    while (count--) wake_check(machine, &LAYOUT, records[list[count] + RECORD_NUMBER]);\n}\n";

/* Alarms start no cascades, so a net that waits on `now` spends its time in the routines that the driver calls. */
bool has_direct_entry(const Program *program, RoutineKind kind) {
    return (kind == ROUTINE_CHECK || kind == ROUTINE_ALARM) && program->routine_counts[ROUTINE_ALARM] &&
           program->routine_counts[kind] <= MOST_INLINED;
}

/* With each routine's record and wakes as constants. */
static void print_direct_entry(Cascade *cascade, RoutineKind kind) {
    cascade->alone = true;
    cascade->state_limit = cascade->state_count = 0;
    g_string_append_printf(
        cascade->out,
        "static ALWAYS_INLINE bool enter_%d(Machine *machine, uint32_t routine) {\n    switch (routine) {\n", kind);
    for (uint32_t routine = 0; routine < cascade->program->routine_counts[kind]; routine++) {
        g_string_append_printf(cascade->out, "    case %u:\n", routine);
        print_step(cascade, program_record(cascade->program, kind, routine), &(Waiting){0});
    }
    g_string_append(cascade->out, "    }\n    __builtin_unreachable();\n}\n");
}

Numbers print_items(const Program *program, GString *out, uint32_t *copies, Arena *arena) {
    g_autoptr(GString) text = g_string_new(NULL);
    Cascade cascade = {.program = program, .arena = arena, .out = text};
    Functions functions = share_functions(&cascade);
    g_string_append(out, wake_functions);
    cascade.out = out;
    cascade.copies = copies;
    EACH (function, functions) {
        cascade.alone = function->items == 1;
        g_string_append_printf(
            out, "static %s bool cascade_%u(Machine *machine, const uint32_t *records) {\n    (void)records;\n",
            functions.count <= MOST_INLINED ? "ALWAYS_INLINE" : "OUT_OF_LINE", function->number);
        print_cascade(&cascade, function->first_item, function->state_limit);
        g_string_append(out, "}\n");
    }
    print_dispatch(functions, program->routine_counts[ROUTINE_ITEM], out);
    for (RoutineKind kind = 0; kind < ROUTINE_KINDS; kind++)
        if (has_direct_entry(program, kind)) print_direct_entry(&cascade, kind);
    return cascade.table;
}
