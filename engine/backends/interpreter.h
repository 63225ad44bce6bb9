#pragma once

#include "engine/backends/plugins.h"
#include "engine/program/program.h"

/* What a machine's field `interpreter` points to. */
typedef struct {
    const Program *program;
    const Plugins *plugins;
} Interpreter;

RunState interpret(Machine *machine);
/* The same, but it also pauses in mid-instant: once the initial tokens are in place, and after each firing and arrival.
 */
RunState interpret_one_change(Machine *machine);
/* For the machine's field `interpret`. */
int32_t interpret_routine(Machine *machine, uint32_t kind, uint32_t routine);
