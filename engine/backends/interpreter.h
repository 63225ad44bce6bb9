#pragma once

#include "engine/backends/plugins.h"
#include "engine/program.h"

RunState interpret(Machine *machine, const Program *program, const Plugins *plugins);
