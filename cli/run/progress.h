/* A bar on a terminal, and Ctrl-C. The first Ctrl-C ends the run with its results so far; a second ends the program. */
#pragma once

#include <lanfold.h>

/* For the option `progress` of the library. */
bool follow_progress(void *context, double share);
void progress_begin(bool quiet);
/* Takes the bar away, until the run reports again. */
void progress_erase(void);
