/* What `run --optimize` does to a net first. */
#pragma once

#include "cli/options.h"

/* A new net, or NULL after an error. */
LanNet *optimized_for_run(Call *call, const LanNet *net);
