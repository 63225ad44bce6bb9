/* Threads that last for one call, so that none is missing in a forked child. */
#pragma once

#include "support/diagnostic.h"

typedef void Task(void *context, size_t index);

/* Does the task for each index below `count`, begun in order, on at most `threads` threads with the caller's. Fails,
 * with some left undone, if a thread cannot be started. */
bool share_among_threads(size_t threads, size_t count, Task *task, void *context, LanError **error);
