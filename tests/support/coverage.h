/* How often the intervals of models with a known mean are given, and how often they miss it. Uses only the C API. */
#pragma once

#include <lanfold.h>

/* Its one channel is the one to judge. */
typedef struct {
    const char *name, *source;
    double mean;
} KnownModel;

/* Null past the last. */
const KnownModel *known_model(size_t index);

typedef struct {
    unsigned given, missed;
} IntervalCounts;

/* With the seeds from 1 on. Ends the process at an error. */
IntervalCounts count_intervals(const KnownModel *model, LanRunOptions options, unsigned seeds);
