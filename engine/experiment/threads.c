#include "engine/experiment/threads.h"

#include <pthread.h>

typedef struct {
    Task *task;
    void *context;
    size_t count;
    _Atomic size_t next;
} Work;

static void *work_through(void *shared) {
    Work *work = shared;
    for (size_t index = work->next++; index < work->count; index = work->next++) work->task(work->context, index);
    return nullptr;
}

bool share_among_threads(size_t threads, size_t count, Task *task, void *context, LanError **error) {
    Work work = {task, context, count, 0};
    size_t wanted = MIN(threads, count), started = 0;
    g_autofree pthread_t *others = g_new(pthread_t, wanted);
    int failure = 0;
    while (started + 1 < wanted && !failure) {
        failure = pthread_create(&others[started], nullptr, work_through, &work);
        started += !failure;
    }

    if (failure) work.next = count;
    work_through(&work);
    for (size_t i = 0; i < started; i++) pthread_join(others[i], nullptr);

    if (!failure) return true;
    return fail(error, NOWHERE,
                "cannot start %zu threads: %s\nask for fewer with the option `jobs`, or raise the `ulimit`", wanted,
                g_strerror(failure));
}
