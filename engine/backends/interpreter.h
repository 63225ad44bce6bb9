#pragma once

#include "engine/backends/plugins.h"
#include "engine/program.h"

RunState interpret(Machine *machine, const Program *program, const Plugins *plugins);
/* The same, but it also pauses in mid-instant: once the initial tokens are in place, and after each firing and arrival.
 */
RunState interpret_one_change(Machine *machine, const Program *program, const Plugins *plugins);
