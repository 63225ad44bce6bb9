/* A program as C text. Nothing from the model's own text gets into it, but for the bytes of channel names as numbers.
 */
#pragma once

#include "engine/program.h"

typedef struct {
    Numbers cascades; /* for the machine's field of that name */
    uint64_t size;    /* about how many instructions the compiler has to work through */
} NativeFacts;

/* Defines `RunState lanfold_run(Machine *machine)`, and `standalone_main` if asked. */
NativeFacts print_program(const Program *program, bool standalone, GString *out, Arena *arena);

/* cascades.c */
/* Prints `enter_item`, which runs an item and as much as it can of what follows from it, and returns the table that it
 * reads. Adds to `copies`, by shape, the number of places that call it. */
Numbers print_items(const Program *program, GString *out, uint32_t *copies, Arena *arena);
/* Whether print_items has also printed the driver's way into routines of this kind. */
bool has_direct_entry(const Program *program, RoutineKind kind);
