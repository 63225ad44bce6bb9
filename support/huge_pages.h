/* Large memory in large pages, which spares page faults and address translation. It is pasted into generated programs.
 */
#pragma once

#include <stdint.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 1 << 21 };

/* Only advice, for memory that has not been touched yet. */
static inline void prefer_huge_pages(void *memory, size_t size) {
#ifdef MADV_HUGEPAGE
    size_t skipped = -(uintptr_t)memory % HUGE_PAGE;
    if (memory && size >= skipped + HUGE_PAGE)
        madvise((char *)memory + skipped, (size - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
#else
    (void)memory, (void)size;
#endif
}
