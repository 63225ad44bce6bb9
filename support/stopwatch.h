/* The processor time of the calling thread. Unlike the time of day, it does not count waits for a busy processor. */
#pragma once

#include <time.h>

static inline double thread_seconds(void) {
    struct timespec time = {};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}
