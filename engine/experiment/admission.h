/* Whether the replications of a net go into vector lanes. */
#pragma once

#include "engine/lanes/instructions.h"
#include "model/net.h"

typedef struct Lanes Lanes;

typedef struct {
    double most_cost;    /* as a share of what the ordinary engine takes */
    LaneNumbers numbers; /* to begin with */
} Admission;

static constexpr Admission USUAL_ADMISSION = {1, NUMBERS_NARROW};

/* Whether the options ask for lanes, and for nothing that those cannot give. */
bool allows_lanes(const LanRunOptions *options);
/* The arena owns the result. Returns null, and says why, if lanes cannot be had or would cost too much. */
Lanes *admit_to_lanes(const Net *net, const LanRunOptions *options, Admission admission, Arena *arena,
                      const char **obstacle);
/* As a share of what the ordinary engine takes; infinite if the net would not go into them. */
double cost_in_lanes(const Net *net, const LanRunOptions *options);

/* experiment.c: lan_run_all, on other terms than the usual. */
bool run_all(const Net *const *nets, size_t count, const LanRunOptions *options, Admission admission,
             LanResults **results, LanError **error);
