/* Runs a job, from its file to its result. */
#ifndef SK_RUN_RUN_H
#define SK_RUN_RUN_H

#include "record/summary.h"
#include "run/history.h"
#include "run/rank_context.h"

#include <signal.h>

typedef struct {
    sk_job_request job;
    const char *output;
    bool force, resume;
    uint32_t strays;                        /* see sk_comm_strays() */
    const volatile sig_atomic_t *interrupt; /* NULL, or set on any rank to save and stop */
    sk_tuning tuning;
    const sk_listener *listener; /* both may be NULL, and are called on rank 0 only */
    const sk_watcher *watcher;
    sk_score_function
        *callback; /* NULL, or the caller's own function, which is to do the scoring */
    void *context;
} sk_run_request;

/* Collective, with an agreed status. All that can be checked is checked before the first
 * generation. Rank 0 gets the summary, whose texts go in `arena`; with no generations, it has only
 * a status. */
sk_status sk_run(const sk_comm *comm, const sk_run_request *request, sk_arena *arena,
                 sk_summary *summary, sk_error *err);

#endif
