/* Straight-line cascades. An item runs when no check is waiting, so from there on the set of waiting checks follows
 * from the outcomes alone. Each such set becomes a label, and the agenda is needed only where there would be too many.
 */
#include "engine/backends/c_source.h"

#include <inttypes.h>

enum { MOST_WAITING = 24, MOST_STATES = 48, MOST_STATES_IN_ALL = 4000, LONGEST_UNROLLED_WAKES = 6 };

typedef struct {
    uint32_t count, checks[MOST_WAITING]; /* ascending */
} Waiting;

typedef struct {
    const Program *program;
    GString *out;
    Waiting states[MOST_STATES];
    uint32_t state_count, state_limit;
} Cascade;

static void print_wake(Wake wake, GString *out) {
    g_string_append_printf(out, "agenda_add(machine, LAYOUT.agendas[%d], %u, 0x%" PRIx64 "); ", wake.kind, wake.word,
                           wake.mask);
}

void print_wakes(const Program *program, uint32_t outcome, GString *out) {
    EACH (span, program->outcomes.items[outcome]) {
        if (span.count > LONGEST_UNROLLED_WAKES)
            g_string_append_printf(out, "wake_all(machine, &LAYOUT, wakes + %u, %u); ", span.first, span.count);
        else
            for (uint32_t i = 0; i < span.count; i++) print_wake(program->wakes.items[span.first + i], out);
    }
}

void print_call(RoutineKind kind, uint32_t routine, GString *out) {
    g_string_append_printf(out, "    switch (routine_%d_%u(machine)) {\n    default: return false;\n", kind, routine);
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

static bool add_outcome(const Program *program, Waiting *waiting, uint32_t outcome) {
    EACH (span, program->outcomes.items[outcome])
        for (const Wake *wake = program->wakes.items + span.first;
             wake < program->wakes.items + span.first + span.count; wake++)
            for (uint64_t mask = wake->kind == ROUTINE_CHECK ? wake->mask : 0; mask; mask &= mask - 1)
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

static void print_case(Cascade *cascade, const Waiting *rest, uint32_t outcome) {
    const Program *program = cascade->program;
    GString *out = cascade->out;
    Waiting waiting = *rest;
    bool listed = add_outcome(program, &waiting, outcome);
    int state = listed && waiting.count ? find_state(cascade, &waiting) : -1;
    g_string_append_printf(out, "    case %u: ", outcome);
    if (state < 0) {
        for (uint32_t i = 0; i < rest->count; i++)
            print_wake((Wake){ROUTINE_CHECK, rest->checks[i] / 64, UINT64_C(1) << rest->checks[i] % 64}, out);
        print_wakes(program, outcome, out);
        g_string_append(out, "return true;\n");
        return;
    }
    EACH (span, program->outcomes.items[outcome])
        for (uint32_t i = span.first; i < span.first + span.count; i++)
            if (program->wakes.items[i].kind == ROUTINE_WATCH) print_wake(program->wakes.items[i], out);
    g_string_append_printf(out, "goto state_%d;\n", state);
}

static void print_step(Cascade *cascade, RoutineKind kind, uint32_t routine, const Waiting *rest) {
    Span outcomes = cascade->program->routines[kind].items[routine].outcomes;
    print_call(kind, routine, cascade->out);
    print_case(cascade, rest, 0);
    for (uint32_t i = 0; i < outcomes.count; i++) print_case(cascade, rest, outcomes.first + i);
    g_string_append(cascade->out, "    }\n");
}

void print_items(const Program *program, GString *out, uint32_t *copies) {
    uint32_t items = program->routines[ROUTINE_ITEM].count;
    for (uint32_t item = 0; item < items; item++) {
        Cascade cascade = {.program = program, .out = out, .state_limit = MIN(MOST_STATES, MOST_STATES_IN_ALL / items)};
        g_string_append_printf(out, "static inline bool enter_%d_%u(Machine *machine) {\n", ROUTINE_ITEM, item);
        print_step(&cascade, ROUTINE_ITEM, item, &(Waiting){0});
        for (uint32_t state = 0; state < cascade.state_count; state++) {
            const Waiting *waiting = &cascade.states[state];
            Waiting rest = {.count = waiting->count - 1};
            memcpy(rest.checks, waiting->checks + 1, rest.count * sizeof *rest.checks);
            g_string_append_printf(out, "state_%u:\n", state);
            print_step(&cascade, ROUTINE_CHECK, waiting->checks[0], &rest);
            copies[waiting->checks[0]]++;
        }
        g_string_append(out, "}\n");
    }
}
