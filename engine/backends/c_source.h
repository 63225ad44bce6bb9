/* A program as C text. Nothing from the model's own text gets into it, but for the bytes of channel names as numbers.
 */
#pragma once

#include "engine/program.h"

/* Defines `RunState lanfold_run(Machine *machine)`. */
void print_program(const Program *program, GString *out);

/* cascades.c */
/* Prints one function for each item, which runs the item and as much as it can of what follows from it. Adds to
 * `copies`, by check, the number of places that call it. */
void print_items(const Program *program, GString *out, uint32_t *copies);
/* Prints statements that wake what the outcome does. */
void print_wakes(const Program *program, uint32_t outcome, GString *out);
/* Prints a `switch` on the routine's outcome, up to the cases that it can have besides 0. */
void print_call(RoutineKind kind, uint32_t routine, GString *out);
