/* A program as C text. Nothing from the model's own text gets into it, but for the bytes of channel names as numbers.
 */
#pragma once

#include "engine/backends/native_code.h"

typedef struct {
    Numbers chains; /* for the machine's field of that name */
    uint64_t size;  /* about how many instructions the compiler has to work through */
} NativeFacts;

/* What all generated code starts with. */
void print_preamble(GString *out);
/* Defines `RunState lanfold_run(Machine *machine)`, and `standalone_main` if asked. */
NativeFacts print_program(const Program *program, bool standalone, GString *out, Arena *arena);

/* Its parts, in c_shapes.c and c_entries.c. */
void print_shapes(const NativeCode *code, GString *out);
void print_entries(const NativeCode *code, GString *out);
