#pragma once

#include "lanfold.h"

/* Options that are null or all zero stand for a run up to the net's `stop` condition. */
LanRunOptions run_options_or_defaults(const LanRunOptions *options);
