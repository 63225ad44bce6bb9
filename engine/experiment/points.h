/* An experiment under way, and where each of its nets stands. */
#pragma once

#include "engine/experiment/admission.h"
#include "engine/experiment/summary.h"
#include "engine/lanes/lanes.h"

/* One net of the experiment. */
typedef struct {
    ReplicationSetup setup;
    Summary *summary;
    uint32_t begun, wanted; /* replications */
    bool lengthens;         /* precision comes from a longer run, not from more of them */
    bool uncut;             /* by an automatic warm-up */
    LanError *error;
    _Atomic uint32_t first_failed; /* the replications after it need not run */
    Lanes *lanes;                  /* or null */
    const char *why_no_lanes;
    bool lanes_failed;
} Point;

typedef struct {
    const LanRunOptions *options;
    Admission admission;
    LanCluster cluster;
    Arena *arena;
    VECTOR(Point) points;
    GMutex lock;
    double ticks_done, ticks_expected;
    _Atomic bool interrupted;
} Experiment;

static inline bool seeks_steady_state(const Experiment *experiment) {
    return experiment->options->warmup == LAN_WARMUP_AUTO;
}

/* Announces that this process will run the net for so many more ticks. */
void expect_ticks(Experiment *experiment, const Point *point, double ticks);
/* For a replication in the point's lanes, if it has any. */
ReplicationSetup current_setup(const Point *point);
/* Forgets the replications so far. */
void begin_again(Experiment *experiment, Point *point);
