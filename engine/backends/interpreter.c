/* Executes a program, one instruction jumping straight to the next. */
#include "engine/backends/interpreter.h"

#define WORD(operand) words[record[at->operand.base] + at->operand.offset]
#define D WORD(d)
#define A WORD(a)
#define B WORD(b)
#define C WORD(c)
#define SLOT record[at->n]
#define N (at->n)
#define LAYOUT (program->layout)
#define RESOLUTION (program->net->resolution)
#define DISPATCH goto *handlers[at->op]
#define JUMP \
    do { \
        at = first + N; \
        DISPATCH; \
    } while (0)
#define EXIT return N
#define CALL \
    if (execute(machine, interpreter, program_record(program, ROUTINE_SHARED, (uint32_t)N)) < 0) return -1
#define CALL_EXTERNAL D = plugins_call(interpreter->plugins, (uint32_t)N, &A)
#define RUN_DELIVERY(routine) run_delivery(machine, routine, interpreter)
#define REQUIRE(condition, reason) \
    if (UNLIKELY(!(condition))) { \
        failure = reason; \
        goto failed; \
    }
#define HANDLER_ADDRESS(name, ...) &&handle_##name,
#define HANDLER(name, ...) \
    handle_##name : { __VA_ARGS__; } \
    at++; \
    DISPATCH;

static bool run_delivery(Machine *machine, uint32_t routine, const Interpreter *interpreter);

/* Returns the routine's outcome, or -1 at a fault. */
static int32_t execute(Machine *machine, const Interpreter *interpreter, const uint32_t *record) {
    static const void *const handlers[] = {INSTRUCTIONS(HANDLER_ADDRESS)};
    const Program *program = interpreter->program;
    const Operation *first = program->code.items + record[RECORD_CODE], *at = first;
    Value *words = machine->words;
    Fault failure;
    DISPATCH;
    INSTRUCTIONS(HANDLER)

failed:
    if (!at->rescue) return machine_fail(machine, failure, record[RECORD_SITES] + at->site);
    at = first + at->rescue;
    DISPATCH;
}

int32_t interpret_routine(Machine *machine, uint32_t kind, uint32_t routine) {
    const Interpreter *interpreter = machine->interpreter;
    return execute(machine, interpreter, program_record(interpreter->program, (RoutineKind)kind, routine));
}

static ALWAYS_INLINE bool run_routine(Machine *machine, RoutineKind kind, uint32_t routine, const void *context) {
    const Interpreter *interpreter = context;
    const Program *program = interpreter->program;
    const uint32_t *record = program_record(program, kind, routine);
    int32_t outcome = execute(machine, interpreter, record);
    if (outcome > 0) wake_list(machine, &program->layout, wakes_position(machine->records, record, outcome));
    return outcome >= 0;
}

static OUT_OF_LINE bool run_delivery(Machine *machine, uint32_t routine, const Interpreter *interpreter) {
    return run_routine(machine, ROUTINE_DELIVERY, routine, interpreter);
}

RunState interpret(Machine *machine) {
    const Interpreter interpreter = *(const Interpreter *)machine->interpreter;
    const Layout layout = interpreter.program->layout;
    return drive(machine, &layout, run_routine, &interpreter);
}

static bool run_until_change(Machine *machine, RoutineKind kind, uint32_t routine, const void *context) {
    int64_t firings = machine_firings(machine);
    const Program *program = ((const Interpreter *)context)->program;
    bool changes = kind == ROUTINE_ITEM ? (int32_t)routine == program->arrival_slot
                                        : kind == ROUTINE_CHECK && routine == program->last_setup;
    return run_routine(machine, kind, routine, context) && machine_firings(machine) == firings && !changes;
}

/* All of a run's state is in the machine, so the driver can be left after any routine and entered again. */
RunState interpret_one_change(Machine *machine) {
    const Interpreter *interpreter = machine->interpreter;
    RunState state = drive(machine, &interpreter->program->layout, run_until_change, interpreter);
    return state == RUN_FAILED && !machine->fault ? RUN_PAUSED : state;
}
