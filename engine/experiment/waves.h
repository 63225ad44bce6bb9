/* Replications spread over threads and processes, a wave at a time. */
#pragma once

#include "engine/experiment/points.h"

size_t thread_count(const Experiment *experiment);
/* All processes must call it after they have tried to start threads. */
bool all_go_on(const LanCluster *cluster, LanError **error);
/* Runs some of the replications that are wanted, and adds them to their summaries in order. Returns whether to go on.
 */
bool run_wave(Experiment *experiment, LanError **error);
