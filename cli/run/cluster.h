/* Joining the other processes that `mpirun` started. */
#pragma once

#include "cli/options.h"

/* Null when this process runs alone. All but the first become quiet. */
const LanCluster *cluster_join(Call *call);
/* Whether every process is free of errors; one that has an error of its own then reports it. */
bool cluster_agrees(Call *call, const LanCluster *cluster);
void cluster_leave(Call *call, const LanCluster *cluster);
