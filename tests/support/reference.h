/* The reference interpreter: docs/language.md, carried out word for word on the net. It keeps plain lists of tokens and
 * looks at everything again after each firing. It must share nothing with the lowering, which it is there to check.
 *
 * A new operator goes into reference_expressions.c, a distribution into reference_draws.c, a clause or a statement into
 * reference_firing.c, and whatever has to do with the clock into reference.c. */
#pragma once

#include "model/net.h"

typedef struct {
    double until, step; /* as in LanRunOptions */
    uint64_t seed;
    const char *input;   /* plain CSV with the columns time, input and any attributes; or null */
    int64_t max_firings; /* in one instant; 0 for no limit */
    int64_t patience;    /* the run ends soon after it passes so many firings; 0 for no limit */
} ReferenceOptions;

typedef struct {
    const char *events;     /* CSV, as lan_run writes it */
    Fault fault;            /* FAULT_STOP after a `stop` */
    int64_t end;            /* the tick of the fault, or the last one that the run covers */
    int64_t too_fine_since; /* from this tick on, an engine may find that the resolution is too coarse */
    int64_t firings;
    bool evaluated[OPERATOR_COUNT];
} ReferenceRun;

/* The text lives in the arena. An `extern` is one of tests/engine/plugin.c. */
ReferenceRun reference_run(Arena *arena, const Net *net, ReferenceOptions options);
