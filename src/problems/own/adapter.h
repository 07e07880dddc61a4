/* Puts individuals before a plug-in: in batches, on either engine, or one at a time if it is slow.
 */
#ifndef SK_PROBLEMS_OWN_ADAPTER_H
#define SK_PROBLEMS_OWN_ADAPTER_H

#include "problems/own/user_code.h"
#include "problems/problem.h"

/* What a problem with a plug-in begins with. */
typedef struct {
    sk_problem problem;
    sk_user_code user_code;
    uint32_t demes, size; /* of the run */
} sk_adapter;

/* Once it has its layout: gives the problem an objective that calls the plug-in. */
void sk_adapter_score_batches(sk_adapter *adapter);

/* In the arena. The plug-in must score on the host. */
sk_status sk_adapter_score_singly(sk_adapter *adapter, sk_arena *arena,
                                  sk_worker_pool **worker_pool, sk_error *err);

#endif
