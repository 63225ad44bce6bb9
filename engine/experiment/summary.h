/* Results from packed replications. Summing those in a fixed order makes the results independent of who ran what. */
#pragma once

#include "engine/experiment/packing.h"

typedef struct Summary Summary;

/* With `seeks_steady_state`, replications that have not settled get no interval; otherwise theirs is for the stretch of
 * time that was asked for. */
Summary *summary_new(const ReplicationSetup *setup, bool seeks_steady_state);
/* The first replication must be added first. */
void summary_add(Summary *summary, const uint8_t *packed);
/* Valid until the next addition; lan_results_free frees the summary too. */
LanResults *summary_results(Summary *summary);
/* A copy that lives as long as the results. */
const char *summary_text(Summary *summary, const char *text);
/* Results that hold only the error, which they own. */
LanResults *failed_results(LanError *error);

/* The largest half-width as a share of its estimate; infinite if one is missing. */
double results_precision(const LanResults *results);
/* Whether going on is unlikely to bring every half-width within that share. */
bool precision_is_out_of_reach(const LanResults *results, double share);
