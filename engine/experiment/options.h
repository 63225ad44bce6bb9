#pragma once

#include "lanfold.h"

/* Options that are null or all zero stand for a run up to the net's `stop` condition. */
LanRunOptions run_options_or_defaults(const LanRunOptions *options);
/* Whether they ask for vector lanes, and for nothing that those cannot give. */
bool allows_lanes(const LanRunOptions *options);
