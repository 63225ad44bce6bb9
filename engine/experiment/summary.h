/* Results from replications. A replication is first packed into bytes, so that it can come from another thread or
 * another process; summing those in a fixed order makes the results independent of who ran what. */
#pragma once

#include "engine/experiment/replication.h"

typedef struct Summary Summary;

/* Appends the replication to `bytes`. With `batched`, also what its batches tell. */
void pack_replication(const Replication *replication, bool batched, GByteArray *bytes);
/* The length of the packed replication that starts here. */
size_t packed_length(const uint8_t *packed);
bool packed_has_failed(const uint8_t *packed);

Summary *summary_new(const Net *net, bool distributions);
/* The first replication must be added first, and be batched. */
void summary_add(Summary *summary, const uint8_t *packed);
/* Valid until the next addition; lan_results_free frees the summary too. */
LanResults *summary_results(Summary *summary);
/* The largest half-width as a share of its estimate; infinite where there are data but no interval yet. */
double results_precision(const LanResults *results);
