/* A bar on a terminal, and Ctrl-C. The first Ctrl-C ends the run with its results so far; a second ends the program. */
#pragma once

#include "lanfold.h"

typedef struct {
    bool visible, drawn;
    int64_t began, last_drawn;
} Progress;

void progress_begin(Progress *progress, LanRunOptions *options, bool quiet);
void progress_end(Progress *progress);
