/* Testing and firing lowered moves on the marking in a machine. */
#pragma once

#include "engine/backends/interpreter.h"
#include "engine/lower/moves.h"

typedef struct {
    Interpreter interpreter; /* first, so that the machine leads here */
    MoveWords words;
    Machine *machine;
    Value *marking;      /* in the machine */
    const char *refusal; /* stands for the text of the next fault */
    LanError **error;
} MoveRunner;

/* The runner must stay where it is. The arena owns its machine, and `plugins` may be null. */
void runner_start(MoveRunner *runner, MoveWords words, const Plugins *plugins, Arena *arena);
/* These return false after an error. */
bool run_lowered(MoveRunner *runner, RoutineKind kind, uint32_t routine);
/* Returns whether the move is enabled, and sets its intensity. */
bool run_move(MoveRunner *runner, LoweredMove *move, bool fires);
/* The move is enabled. Also returns false at an overflow. */
bool fire_move(MoveRunner *runner, LoweredMove *move);

static inline bool is_move_enabled(MoveRunner *runner, LoweredMove *move) {
    for (uint32_t i = 0; i < move->ranges.count; i++) {
        const Range *range = &move->ranges.items[i];
        if (runner->marking[range->place].bits - range->least > range->span) return false;
    }
    return !move->has_more_tests || run_move(runner, move, false);
}
