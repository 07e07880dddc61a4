/* Rank 0 hands each slow evaluation to whichever worker is free, on any rank. */
#ifndef SK_RUN_DISPATCH_H
#define SK_RUN_DISPATCH_H

#include "comm/mailbox.h"
#include "problems/worker_pool.h"

#include <signal.h>

typedef struct {
    const sk_comm *comm;
    sk_worker_pool *worker_pool;            /* this rank's */
    size_t gene_bytes;                      /* of one individual */
    const volatile sig_atomic_t *interrupt; /* or NULL */
    uint32_t *counts, *busy; /* each rank's workers, and the evaluations that it has been given */
    uint32_t workers;        /* of all ranks */
    bool is_signalled;       /* some rank has been interrupted */
    sk_mailbox mailbox;
    void *letter; /* room for one */
} sk_dispatch;

/* Collective, with an agreed status. The caller sets the first four fields. */
sk_status sk_dispatch_open(sk_dispatch *own, sk_arena *arena, sk_error *err);

/* Collective: evaluations are made only between these two. Rank 0 comes back from the first at
 * once. The others work there until it calls the second, which drops all that is under way. If the
 * first fails, as it does on all ranks, the second is not to be called. */
sk_status sk_dispatch_begin(sk_dispatch *own, sk_error *err);
void sk_dispatch_end(sk_dispatch *own);

/* The rest are for rank 0. This starts an evaluation if any worker is free, and says whether. */
sk_status sk_dispatch_give(sk_dispatch *own, uint64_t number, const uint32_t *genes, uint32_t seed,
                           bool *given, sk_error *err);

/* Starts one on a rank that has room for it. */
sk_status sk_dispatch_give_to(sk_dispatch *own, uint32_t rank, uint64_t number,
                              const uint32_t *genes, uint32_t seed, sk_error *err);

/* Whether other ranks have evaluations that cannot be dropped, and so are worth waiting for. */
bool sk_dispatch_is_bound(const sk_dispatch *own);

/* As sk_worker_pool.take, with the workers of all ranks numbered in turn. Unless it `waits`, it
 * does no evaluation itself. */
sk_status sk_dispatch_take(sk_dispatch *own, bool waits, sk_verdict *verdict, bool *ended,
                           sk_error *err);

#endif
