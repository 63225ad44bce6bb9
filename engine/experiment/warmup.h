/* The automatic warm-up. It comes from a pilot with random numbers of its own: a cut chosen on the measured run would
 * fall just after its large values, and the estimate would come out low. */
#pragma once

#include "engine/experiment/replication.h"

/* In ticks, and at most half the run. Returns false, and leaves `*warmup` alone, if the pilot comes to a dead end: such
 * a run has no steady state to wait for. */
bool find_warmup(ReplicationSetup setup, int64_t *warmup);
