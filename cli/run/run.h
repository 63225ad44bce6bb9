/* What `run` shares with `report`. */
#pragma once

#include "cli/models.h"
#include "cli/run/results.h"

LanRunOptions run_options(Call *call);
/* With the settings of that point, and with --watch-all and --optimize done. */
LanNet *net_at_point(Call *call, ModelText *model, const Sweep *sweep, size_t point);
