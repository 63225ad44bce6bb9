#pragma once

#include "transforms/optimizer/rewrite.h"

typedef VECTOR(LanStep) Steps;

/* Applies rules until none helps. Lists them in `steps`, unless that is NULL. */
void optimize_rewrite(Rewrite *rewrite, Steps *steps);
