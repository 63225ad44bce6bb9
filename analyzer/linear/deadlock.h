/* Showing, without exploring, that a net never deadlocks. */
#pragma once

#include "analyzer/linear/incidence.h"

/* For a net without `where`, whose weights and rates are above zero. False if that could not be shown within the
 * budget, which is that of the state equation. */
bool equation_rules_out_deadlock(const Incidence *incidence, double budget, Arena *arena);
