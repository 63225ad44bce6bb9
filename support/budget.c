#include "support/budget.h"

#include <sys/resource.h>

enum { MOST_MEBIBYTES = 3072 };

/* The rest of a limit is left for the file's text, the hash tables and the program itself. */
static uint64_t share_of(struct rlimit limit) {
    return limit.rlim_cur == RLIM_INFINITY ? UINT64_MAX : limit.rlim_cur / 8 * 5;
}

size_t reading_budget(void) {
    struct rlimit address_space = {RLIM_INFINITY, RLIM_INFINITY}, data = address_space;
    getrlimit(RLIMIT_AS, &address_space);
    getrlimit(RLIMIT_DATA, &data);
    return (size_t)MIN((uint64_t)MOST_MEBIBYTES << 20, MIN(share_of(address_space), share_of(data)));
}

bool fail_over_budget(LanError **error, Location location) {
    size_t mebibytes = reading_budget() >> 20;
    return fail(error, location, "reading this model is over the limit of %zu MiB of memory\n%s", mebibytes,
                mebibytes < MOST_MEBIBYTES ? "make the model smaller, or raise the process's `ulimit`"
                                           : "make the model smaller, or its names shorter");
}
