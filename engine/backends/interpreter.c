/* Executes a program, one instruction jumping straight to the next. */
#include "engine/backends/interpreter.h"

typedef struct {
    const Program *program;
    const Plugins *plugins;
} Interpreter;

#define D words[at->d]
#define A words[at->a]
#define B words[at->b]
#define C words[at->c]
#define N (at->n)
#define LAYOUT (program->layout)
#define RESOLUTION (program->net->resolution)
#define DISPATCH goto *handlers[at->op]
#define JUMP \
    do { \
        at = program->code.items + N; \
        DISPATCH; \
    } while (0)
#define EXIT return N
#define CALL \
    if (execute(machine, interpreter, &program->routines[ROUTINE_SHARED].items[N]) < 0) return -1
#define CALL_EXTERNAL D = plugins_call(interpreter->plugins, (uint32_t)N, &A)
#define REQUIRE(condition, reason) \
    if (UNLIKELY(!(condition))) return machine_fail(machine, reason, (uint32_t)(at - program->code.items))
#define HANDLER_ADDRESS(name, ...) &&handle_##name,
#define HANDLER(name, ...) \
    handle_##name : { __VA_ARGS__; } \
    at++; \
    DISPATCH;

/* Returns the routine's outcome, or -1 at a fault. */
static int32_t execute(Machine *machine, const Interpreter *interpreter, const Routine *routine) {
    static const void *const handlers[] = {INSTRUCTIONS(HANDLER_ADDRESS)};
    const Program *program = interpreter->program;
    const Instruction *at = program->code.items + routine->code.first;
    Value *words = machine->words;
    DISPATCH;
    INSTRUCTIONS(HANDLER)
}

static ALWAYS_INLINE bool run_routine(Machine *machine, RoutineKind kind, uint32_t routine, const void *context) {
    const Interpreter *interpreter = context;
    const Program *program = interpreter->program;
    int32_t outcome = execute(machine, interpreter, &program->routines[kind].items[routine]);
    if (outcome > 0)
        EACH (span, program->outcomes.items[outcome])
            wake_all(machine, &program->layout, program->wakes.items + span.first, span.count);
    return outcome >= 0;
}

RunState interpret(Machine *machine, const Program *program, const Plugins *plugins) {
    const Layout layout = program->layout;
    return drive(machine, &layout, run_routine, &(Interpreter){program, plugins});
}
