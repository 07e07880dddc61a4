/* A command's workers on one rank: processes that read a line and answer with one. */
#ifndef SK_PROBLEMS_OWN_WORKERS_H
#define SK_PROBLEMS_OWN_WORKERS_H

#include "problems/problem.h"
#include "system/process.h"

typedef struct {
    sk_program program;
    uint32_t count, rank, ranks;
    double timeout;            /* 0 for none */
    const char *const *shared; /* see sk_folders_open() */
} sk_worker_settings;

/* Starts them; a bad status may leave them to be closed too. The problem's describe writes their
 * requests. */
sk_status sk_workers_open(const sk_problem *problem, const sk_worker_settings *settings,
                          sk_arena *arena, sk_worker_pool **worker_pool, sk_error *err);

/* Gives idle workers a second to end by themselves, and then kills all. `worker_pool` may be NULL.
 */
void sk_workers_close(sk_worker_pool *worker_pool);

#endif
