/* Rules take the net for the whole model. What they assumed thereby becomes a requirement of the result. */
#pragma once

#include "transforms/optimizer/rewrite.h"

void record_assumptions(Rewrite *rewrite);
