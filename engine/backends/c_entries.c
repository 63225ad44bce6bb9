/* The driver's ways into native code: for an item its chain, and for a routine on an agenda a switch. */
#include "engine/backends/c_source.h"
#include "engine/runtime/lookahead.h"

#include <inttypes.h>

enum { LONGEST_UNROLLED_WAKES = 6 };

typedef struct {
    const Program *program;
    GString *out;
    GString *records;    /* the constant copies of records that `out` needs before it */
    GHashTable *printed; /* those records */
} EntryPrinter;

/* With its record as a constant, a shape that is inlined has the routine's own addresses. */
static void print_call(EntryPrinter *printer, const uint32_t *record, bool inlined) {
    const Shape *shape = shape_of(printer->program, record);
    ptrdiff_t position = record - printer->program->records.items;
    g_string_append_printf(printer->out, "%s_%u(machine, now, ", inlined ? "shape" : "called", record[RECORD_SHAPE]);
    if (!shape->varies[RECORD_NUMBER]) {
        g_string_append(printer->out, "NULL)");
        return;
    }

    g_string_append_printf(printer->out, "record_%td)", position);
    if (!g_hash_table_add(printer->printed, (void *)record)) return;
    g_string_append_printf(printer->records, "static const uint32_t record_%td[] = {", position);
    for (uint32_t field = 0; field < shape->fields; field++)
        g_string_append_printf(printer->records, "%u, ", record[field]);
    g_string_append(printer->records, "};\n");
}

static void print_wake(const EntryPrinter *printer, Wake wake) {
    g_string_append_printf(printer->out, "agenda_add(machine, LAYOUT.agendas[%u], %u, 0x%" PRIx64 "); ", wake.kind,
                           wake.word, wake.mask);
}

static void print_known_wakes(const EntryPrinter *printer, uint32_t list, bool only_watches) {
    const uint32_t *wakes = wakes_at(printer->program, list);
    bool is_short = *wakes <= LONGEST_UNROLLED_WAKES;
    EACH_WAKE (fields, wakes) is_short &= fields[WAKE_KIND] <= WAKE_WATCHES;
    if (!is_short && !only_watches) {
        g_string_append_printf(printer->out, "wake_listed(machine, %u); ", list);
        return;
    }

    EACH_WAKE (fields, wakes)
        if (fields[WAKE_KIND] == WAKE_WATCHES || !only_watches) print_wake(printer, read_wake(fields));
}

static void print_known_edge(const EntryPrinter *printer, const Step *step, const Edge *edge) {
    print_known_wakes(printer, edge->wakes, edge->target != EDGE_LEAVES);
    if (edge->target != EDGE_LEAVES) return;

    Wake left = {WAKE_CHECKS};
    for (uint32_t i = 0; i < step->rest.count; i++) {
        uint32_t check = step->rest.checks[i];
        left.word = check / 64;
        left.mask |= UINT64_C(1) << check % 64;
        if (i + 1 < step->rest.count && step->rest.checks[i + 1] / 64 == left.word) continue;
        print_wake(printer, left);
        left = (Wake){WAKE_CHECKS};
    }
}

static void print_shared_edge(const EntryPrinter *printer, const Edge *edge) {
    if (edge->target == EDGE_LEAVES) {
        g_string_append_printf(printer->out, "wake_leftovers(machine, fields + %u); ", edge->position);
        return;
    }
    for (uint32_t i = 0; i < edge->watches; i++)
        g_string_append_printf(printer->out, "wake_watches(machine, &LAYOUT, read_wake(fields + %u)); ",
                               edge->position + i * WAKE_FIELDS);
}

static void print_step(EntryPrinter *printer, const Chain *chain, const Step *step) {
    GString *out = printer->out;
    g_string_append(out, "    switch (");
    if (!chain->is_shared) print_call(printer, step->record, step->is_inlined);
    else
        g_string_append_printf(out, "%s_%u(machine, now, fields + %u)", step->is_inlined ? "shape" : "called",
                               step->record[RECORD_SHAPE], step->position);
    g_string_append(out, ") {\n    default: return false;\n");

    for (uint32_t outcome = 0; outcome <= shape_of(printer->program, step->record)->outcomes; outcome++) {
        const Edge *edge = &step->edges[outcome];
        g_string_append_printf(out, "    case %u: ", outcome);
        if (chain->is_shared) print_shared_edge(printer, edge);
        else print_known_edge(printer, step, edge);

        if (edge->target < 0) g_string_append(out, "return true;\n");
        else g_string_append_printf(out, "goto step_%u_%d;\n", chain->first_entry, edge->target);
    }
    g_string_append(out, "    }\n");
}

/* Without the table, where each item has a chain of its own. */
static void print_cases_by_item(const EntryPrinter *printer, const ChainPlan *plan) {
    const Chain *chain = plan->chains.items[0];
    g_string_append(printer->out, "    switch (item) {\n");
    for (size_t item = 0; item < printer->program->routine_counts[ROUTINE_ITEM]; item++)
        g_string_append_printf(printer->out, "    case %zu: goto step_%u_%u;\n", item, chain->first_entry,
                               plan->table.items[CHAIN_FIELDS * item + CHAIN_NUMBER] - chain->first_entry);
}

static void print_cases_by_entry(const EntryPrinter *printer, const ChainPlan *plan) {
    g_string_append(printer->out, "    const uint32_t *entry = machine->chains + CHAIN_FIELDS * (size_t)item;\n"
                                  "    const uint32_t *fields = machine->chains + entry[CHAIN_RECORDS];\n"
                                  "    look_ahead(machine, calendar_in(machine, LAYOUT.timers), item);\n"
                                  "    switch (entry[CHAIN_NUMBER]) {\n");
    if (plan->has_others) g_string_append(printer->out, "    case 0: return enter_other_item(machine, now, item);\n");
    EACH (chain, plan->chains)
        for (uint32_t i = 0; i < (chain->is_shared ? 1 : chain->items); i++)
            g_string_append_printf(printer->out, "    case %u: goto step_%u_%u;\n", chain->first_entry + i,
                                   chain->first_entry, i);
}

static void print_chains(EntryPrinter *printer, const ChainPlan *plan) {
    GString *out = printer->out;
    g_string_append(out, "static ALWAYS_INLINE bool enter_item(Machine *machine, Value now, uint32_t item) {\n");
    if (plan->chains.count == 1 && !plan->has_others) print_cases_by_item(printer, plan);
    else print_cases_by_entry(printer, plan);
    g_string_append(out, "    default: __builtin_unreachable();\n    }\n");

    EACH (chain, plan->chains)
        EACH_AT (step, chain->steps) {
            if (!step->edges) continue;
            g_string_append_printf(out, "step_%u_%td:\n", chain->first_entry, step - chain->steps.items);
            print_step(printer, chain, step);
        }
    g_string_append(out, "}\n");
}

static const char *const entry_names[] = {[ROUTINE_CHECK] = "check",
                                          [ROUTINE_WATCH] = "watch",
                                          [ROUTINE_ITEM] = "other_item",
                                          [ROUTINE_DELIVERY] = "delivery"};

static void print_dispatch_by_routine(EntryPrinter *printer, RoutineKind kind, const Step *steps) {
    g_string_append(printer->out, "    switch (routine) {\n");
    for (uint32_t routine = 0; routine < printer->program->routine_counts[kind]; routine++) {
        g_string_append_printf(printer->out, "    case %u:\n", routine);
        print_step(printer, &(Chain){}, &steps[routine]);
    }
    g_string_append(printer->out, "    }\n    __builtin_unreachable();\n");
}

static void print_dispatch_by_shape(const EntryPrinter *printer, RoutineKind kind, bool inlined) {
    const Program *program = printer->program;
    g_string_append_printf(
        printer->out,
        "    const uint32_t *record = find_record(machine->records, &LAYOUT, %d, routine);\n"
        "    int32_t outcome;\n    switch (record[RECORD_SHAPE]) {\n    default: __builtin_unreachable();\n",
        kind);
    for (uint32_t i = 0; i < program->shapes.count; i++)
        if (program->shapes.items[i].kind == kind)
            g_string_append_printf(printer->out, "    case %u: outcome = %s_%u(machine, now, record); break;\n", i,
                                   inlined ? "shape" : "called", i);
    g_string_append(
        printer->out,
        "    }\n    if (outcome > 0) wake_list(machine, &LAYOUT, wakes_position(machine->records, record, outcome));\n"
        "    return outcome >= 0;\n");
}

static void print_dispatch(EntryPrinter *printer, RoutineKind kind, Dispatch dispatch) {
    g_string_append_printf(printer->out, "static %s bool enter_%s(Machine *machine, Value now, uint32_t routine) {\n",
                           dispatch.is_inlined ? "ALWAYS_INLINE" : "OUT_OF_LINE", entry_names[kind]);
    if (dispatch.steps) print_dispatch_by_routine(printer, kind, dispatch.steps);
    else print_dispatch_by_shape(printer, kind, dispatch.is_inlined);
    g_string_append(printer->out, "}\n");
}

static const char wake_functions[] =
    "static OUT_OF_LINE void wake_listed(Machine *machine, uint32_t list) { wake_list(machine, &LAYOUT, list); }\n"
    "static OUT_OF_LINE void wake_leftovers(Machine *machine, const uint32_t *left) {\n"
    "    if (left[0]) wake_list(machine, &LAYOUT, left[0]);\n"
    "    for (uint32_t i = 0; i < left[1]; i++) wake_check(machine, &LAYOUT, left[2 + i]);\n}\n";

static const char run_functions[] =
    "static ALWAYS_INLINE bool run_routine(Machine *machine, RoutineKind kind, uint32_t routine, const void *context) "
    "{\n"
    "    (void)context;\n    Value now = machine->words[WORD_NOW];\n    if (kind == ROUTINE_ITEM) return "
    "enter_item(machine, now, routine);\n"
    "    return kind == ROUTINE_CHECK ? enter_check(machine, now, routine) : enter_watch(machine, now, routine);\n}\n"
    "RunState lanfold_run(Machine *machine) { return drive(machine, &LAYOUT, run_routine, NULL); }\n";

void print_entries(const NativeCode *code, GString *out) {
    g_autoptr(GString) functions = g_string_new(wake_functions);
    g_autoptr(GHashTable) printed = g_hash_table_new(nullptr, nullptr);
    EntryPrinter printer = {code->program, functions, out, printed};

    print_dispatch(&printer, ROUTINE_CHECK, code->dispatches[ROUTINE_CHECK]);
    print_dispatch(&printer, ROUTINE_WATCH, code->dispatches[ROUTINE_WATCH]);
    if (code->chains.has_others) print_dispatch(&printer, ROUTINE_ITEM, code->dispatches[ROUTINE_ITEM]);
    if (code->program->routine_counts[ROUTINE_DELIVERY])
        print_dispatch(&printer, ROUTINE_DELIVERY, code->dispatches[ROUTINE_DELIVERY]);
    print_chains(&printer, &code->chains);
    g_string_append(g_string_append(out, functions->str), run_functions);
}
