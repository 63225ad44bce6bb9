/* The words of an operation or of the `model` line in a script, which are written as on the command line. */
#pragma once

#include "workflows/script/operations.h"

typedef VECTOR(LanSetting) Settings;

typedef struct {
    Names operands;
    Settings settings, pairs;
    Names keep, elements; /* lists with commas */
    const char *net, *dialect, *name, *condition;
} ScriptLine;

/* `operation` is null for the `model` line. `words` starts with its name, and ends with null. */
bool parse_line(const NetOperation *operation, const char **words, Arena *arena, ScriptLine *line, LanError **error);
