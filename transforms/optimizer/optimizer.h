#pragma once

#include "transforms/rules/rules.h"

typedef VECTOR(LanStep) Steps;

/* Applies the rules of the table until none helps. Lists them in `steps`, unless that is null. */
void optimize_rewrite(Rewrite *rewrite, const Rule *table, Steps *steps);
