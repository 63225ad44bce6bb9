/* A report is one page that draws itself from the JSON in it. These gather that. A part that cannot be had, such as the
 * results of a net that fails, becomes an object with its `error`, and the rest of the report stands. */
#pragma once

#include "workflows/json/json.h"

typedef struct {
    LanReportOptions options;
    LanError **error;
    bool repeatable; /* as in Optimizing */
    double until;    /* of all runs; LAN_UNTIL_STOP until the first net has set it */
} Reporter;

/* Takes the error, if there is one, as such an object; else returns `value`. */
json_t *or_error(Reporter *reporter, json_t *value);

/* recording.c: the state before the firings, and what each of them changed. It records the last ones up to `until`,
 * or if that is infinite the first. `start` makes the run, and may be called twice. */
typedef LanStepper *StepperMaker(void *context, LanError **error);
json_t *record_run(Reporter *reporter, const LanNet *net, double until, StepperMaker *start, void *context);

/* measuring.c: the results of a run, with the time plots, and those of each point of a sweep. */
json_t *measure_net(Reporter *reporter, const LanNet *net);
json_t *measure_sweep(Reporter *reporter);
