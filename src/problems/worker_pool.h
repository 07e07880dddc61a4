/* A rank's means of slow scoring, which goes one evaluation at a time. */
#ifndef SK_PROBLEMS_WORKER_POOL_H
#define SK_PROBLEMS_WORKER_POOL_H

#include "problems/own/goals.h"

/* These numbers travel between ranks. */
typedef enum {
    SK_ANSWERED,
    SK_CRASHED,
    SK_TIMED_OUT,
    SK_BAD_ANSWER,
    SK_OUTCOMES,
    SK_NOTICE,     /* no evaluation has ended: the number is an sk_notice, with a message */
    SK_OUT_OF_STEP /* any earlier answer may belong to another point, so the run must end */
} sk_evaluation_outcome;

/* What the user is told of workers, once in a run. */
typedef enum {
    SK_STRAY_LINE,
    SK_UNFLUSHED,
    SK_OVERDUE,
    SK_SILENT,
    SK_OWN_FOLDERS,
    SK_TAKING_TURNS,
    SK_NOTICES
} sk_notice;

typedef struct {
    uint64_t number;
    uint32_t outcome, worker; /* the worker is from 0, on its rank */
    double seconds;
    double values[SK_MOST_VALUES];
    char message[700]; /* of a failure */
} sk_verdict;

/* All calls are local. A bad status means that no evaluation can go on, not that one failed. */
typedef struct sk_worker_pool {
    uint32_t count; /* evaluations that may be under way at once */
    bool blocks;    /* the evaluation itself happens within `take` */
    /* Starts an evaluation, if fewer than `count` are under way. The genes are copied. */
    sk_status (*give)(struct sk_worker_pool *worker_pool, uint64_t number, const uint32_t *genes,
                      uint32_t seed, sk_error *err);
    /* Waits up to so many seconds for one to end, and says whether one has. */
    sk_status (*take)(struct sk_worker_pool *worker_pool, double wait, sk_verdict *verdict,
                      bool *ended, sk_error *err);
    /* Ends those that are under way, with no verdict. */
    void (*drop)(struct sk_worker_pool *worker_pool);
    /* NULL, or ends all work. A bad status means what SK_OUT_OF_STEP does. */
    sk_status (*finish)(struct sk_worker_pool *worker_pool, bool is_hurried, sk_error *err);
    bool needs_confirming; /* answers come from other processes; see run/confirm.h */
} sk_worker_pool;

#endif
