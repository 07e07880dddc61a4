#include "base/task.h"

#include "base/thread.h"

#include <omp.h>

static void *perform(void *context) {
    sk_task *task = context;
    uselocale(task->locale);
    omp_set_num_threads(task->threads);
    task->status = task->call(task->context, &task->error);
    task->is_running = false;
    return NULL;
}

void sk_task_start(sk_task *task, sk_task_call *call, void *context, bool in_background) {
    *task =
        (sk_task){call, context, uselocale((locale_t)0), omp_get_max_threads(), .is_running = true};
    task->has_thread =
        in_background && sk_start_background_thread(&task->thread, perform, task) == 0;
    if (!task->has_thread)
        perform(task);
}

sk_status sk_task_join(sk_task *task, sk_error *err) {
    if (task->has_thread)
        pthread_join(task->thread, NULL);
    const sk_status status = task->status;
    if (status != SK_OK)
        *err = task->error;
    *task = (sk_task){0};
    return status;
}
