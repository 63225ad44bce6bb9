/* Arrivals made up for checking an open net. */
#pragma once

#include "model/net.h"

/* CSV as `--input` takes it, for the inputs and attributes of the first net. Each variant has a pattern of its own.
 * Attributes lie around the constants of the events in `aims`, or else around those of both nets. */
GString *generate_inputs(const Net *const *nets, Elements aims, uint64_t seed, unsigned variant, unsigned count);
