/* Whether the replications of a net go into vector lanes. */
#pragma once

#include "engine/lanes/instructions.h"
#include "model/net.h"

typedef struct Lanes Lanes;

/* Whether the options ask for lanes, and for nothing that those cannot give. */
bool allows_lanes(const LanRunOptions *options);
/* The arena owns the result. Returns null, and says why, if lanes cannot be had or would be the slower way. */
Lanes *lanes_that_pay(const Net *net, const LanRunOptions *options, LaneNumbers numbers, Arena *arena,
                      const char **obstacle);
/* As a share of what the ordinary engine takes; infinite if the net would not go into them. */
double cost_in_lanes(const Net *net, const LanRunOptions *options);
