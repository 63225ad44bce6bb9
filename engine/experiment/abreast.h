/* Replications that run side by side, in vector lanes. A lane whose replication has ended takes the next one. */
#pragma once

#include "engine/experiment/replication.h"
#include "engine/lanes/lanes.h"

typedef struct {
    size_t count;
    /* Starts a replication on the simulator of the lanes, or returns null to leave it out. */
    Replication *(*start)(void *context, size_t index);
    /* Takes one that has ended. */
    void (*finish)(void *context, size_t index, Replication *replication);
    /* Asked now and then. If so, those under way are interrupted. */
    bool (*is_in_vain)(void *context);
    void *context;
} Roster;

void run_abreast(Lanes *lanes, Roster roster);
