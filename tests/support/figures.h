/* The figures of a run as text, to compare two runs bit for bit. */
#pragma once

#include "tests/support/support.h"

/* Each channel's count, mean, extremes and median; or the error. For g_free. */
char *run_figures(const Net *net, LanRunOptions options);
