/* Continuous registers advance just before an event that assigns one or changes what a flow reads. Such an event
 * therefore affects all of them. */
#pragma once

#include "model/net.h"

/* By element id: the continuous registers and what their flows read. Null if the net has none. */
const bool *flow_inputs(const Net *net, Arena *arena);
/* For an activity, `start` says which of its two events is meant. */
bool advances_flows(const bool *inputs, const Element *event, bool start);
