/* Choosing the form in which a net will run fastest. */
#pragma once

#include "model/net.h"

/* An optimized copy, not yet checked; or null if the net is best as it is. Only a run that can be made again with the
 * original may work times out ahead. */
Net *fastest_copy(const Net *net, const LanRunOptions *run, LanLevel preserve, bool is_repeatable);
