/* Whether compiling a program pays, judged by the time that it has been interpreted. What earlier runs spent counts
 * too, so that a net that is run again and again is not slow for ever. */
#pragma once

#include "engine/backends/compiler.h"

typedef struct {
    NativeSource source;            /* without a text until that is needed */
    double seconds, seconds_before; /* that were interpreted, by this run and by earlier ones */
} Payoff;

/* Takes over the source. Returns its function if the cache has it, and else recalls the earlier runs. */
NativeRun *payoff_look_up(Payoff *payoff, NativeSource source, Arena *arena);
/* For the work that is expected and not yet done, in any one unit. */
double payoff_seconds_left(const Payoff *payoff, double done, double expected);
/* A forecast may be wrong, so the interpreter must first have spent the share `patience` of what compiling costs. */
bool compiling_pays(const Payoff *payoff, double seconds_left, double share_saved, double patience);
/* Leaves the time to later runs, if it is at least this share of what compiling costs. */
void payoff_remember(const Payoff *payoff, double share);
void payoff_clear(Payoff *payoff);
