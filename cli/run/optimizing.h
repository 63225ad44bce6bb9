/* What `run --optimize` does to a net first. The option only saves time, so whatever goes wrong leaves the plain net.
 */
#pragma once

#include "cli/options.h"

/* A new net: the optimized one, if a short run beside the original finds no difference, and else a copy. */
LanNet *optimized_for_run(Call *call, const LanNet *net);
/* Whether a run that fails can be made again without the option. */
bool has_plain_fallback(const Call *call);
/* A fold works times out ahead, so it can reach the end of the clock or of the memory before the original would. If an
 * optimized run has failed, this takes the error and the option out of the call and returns true: make it again. */
bool falls_back_to_plain_run(Call *call);
