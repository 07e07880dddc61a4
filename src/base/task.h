/* One call that may run on a thread of its own, while its caller goes on. */
#ifndef SK_BASE_TASK_H
#define SK_BASE_TASK_H

#include "base/status.h"

#include <locale.h>
#include <pthread.h>
#include <stdatomic.h>

typedef sk_status sk_task_call(void *context, sk_error *err);

/* A zeroed sk_task has ended well. */
typedef struct {
    sk_task_call *call;
    void *context;
    locale_t locale; /* the caller's */
    int threads;     /* likewise, of OpenMP */
    pthread_t thread;
    bool has_thread;
    atomic_bool is_running;
    sk_status status;
    sk_error error;
} sk_task;

/* Makes the call at once unless it is to be `in_background`, or if no thread can be started. The
 * task must not move until it has been joined. */
void sk_task_start(sk_task *task, sk_task_call *call, void *context, bool in_background);

/* Waits for the call to end, gives its status, and leaves the task zeroed. */
sk_status sk_task_join(sk_task *task, sk_error *err);

#endif
