#include "engine/states/runner.h"

#include <stdckdint.h>

void runner_start(MoveRunner *runner, MoveWords words, const Plugins *plugins, Arena *arena) {
    Machine *machine = machine_new(words.program->words.items, words.program->words.count, nullptr);
    if (!machine) g_error("out of memory");

    arena_own(arena, machine, (GDestroyNotify)machine_free);
    *runner = (MoveRunner){{words.program, plugins}, words, machine, machine->words + words.marking};
    machine->interpreter = &runner->interpreter;
}

bool run_lowered(MoveRunner *runner, RoutineKind kind, uint32_t routine) {
    Machine *machine = runner->machine;
    machine->firings_left = machine->firings_per_instant;
    if (interpret_routine(machine, kind, routine) >= 0) return true;

    return fail(runner->error, *runner->words.program->sites.items[machine->fault_site], "%s",
                runner->refusal ? runner->refusal : fault_text(machine->fault));
}

bool run_move(MoveRunner *runner, LoweredMove *move, bool fires) {
    Value *words = runner->machine->words;
    words[runner->words.fires].integer = fires;
    words[runner->words.intensity].real = 0;
    if (!run_lowered(runner, ROUTINE_ITEM, move->routine)) return false;

    move->intensity = words[runner->words.intensity].real;
    return move->intensity != 0;
}

bool fire_move(MoveRunner *runner, LoweredMove *move) {
    if (move->varies) return run_move(runner, move, true);

    EACH (change, move->effect) {
        int64_t *tokens = &runner->marking[change.index].integer;
        if (ckd_add(tokens, *tokens, change.value)) return false;
    }
    return true;
}
