/* Arrivals made up for checking an open net. */
#pragma once

#include "model/net.h"

/* CSV as `--input` takes it, for the inputs and attributes of the first net. Each variant has a pattern of its own. */
GString *generate_inputs(const Net *const *nets, uint64_t seed, unsigned variant);
