/* A report is one page that draws itself from the JSON in it. These gather that. A part that cannot be had, such as the
 * results of a net that fails, becomes an object with its `error`, and the rest of the report stands. */
#pragma once

#include "cli/commands.h"

/* Takes the call's error, if it has one, as such an object; else returns `value`. */
json_t *or_error(Call *call, json_t *value);

/* recording.c: the state before the firings, and what each of them changed. It records the last ones up to `until`,
 * or if that is infinite the first. `start` makes the run, and may be called twice. */
typedef LanStepper *StepperMaker(void *context, LanError **error);
json_t *record_run(Call *call, const LanNet *net, double until, StepperMaker *start, void *context);

/* measuring.c: the results of a run, with the time plots, and those of each point of a sweep. `until` is set if it is
 * LAN_UNTIL_STOP, so that a second net gets the same. */
json_t *measure_net(Call *call, const LanNet *net, double *until);
json_t *measure_sweep(Call *call, ModelText *model, double until);
