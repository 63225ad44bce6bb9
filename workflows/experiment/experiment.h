/* What experiments share with the report. */
#pragma once

#include "workflows/workflow.h"

#define EACH_CHANNEL(channel, results) \
    for (const LanChannelResult *channel = (results)->channels; \
         channel && channel < (results)->channels + (results)->channel_count; channel++)

/* experiment.c: puts the label before each message of the chain. */
void label_errors(LanError *error, const char *label);

/* optimizing.c: optimizing a net just before it is run. That only saves time, so whatever goes wrong leaves the plain
 * net. */
typedef struct {
    const LanRunOptions *options;
    const LanListener *listener;
    bool repeatable; /* a run that fails can be made again with the plain net */
    bool verbose;
    LanLevel preserve;
} Optimizing;

/* All processes of a cluster must call it, and get the same answer. */
bool can_run_again(const LanModel *model, const LanRunOptions *options);
/* Takes the net. Returns the optimized one, if a short run beside the original finds no difference, or else the net. */
Net *optimized_for_run(const Optimizing *optimizing, Net *net);
