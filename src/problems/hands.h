/* A rank's means of slow scoring, which goes one evaluation at a time. */
#ifndef SK_PROBLEMS_HANDS_H
#define SK_PROBLEMS_HANDS_H

#include "problems/own/goals.h"

/* These numbers travel between ranks. */
typedef enum {
    SK_ANSWERED,
    SK_CRASHED,
    SK_TIMED_OUT,
    SK_BAD_ANSWER,
    SK_OUTCOMES
} sk_evaluation_outcome;

typedef struct {
    uint64_t number;
    uint32_t outcome, worker; /* the worker is from 0, on its rank */
    double seconds;
    double values[SK_MOST_VALUES];
    char message[600]; /* of a failure */
} sk_verdict;

/* All calls are local. A bad status means that no evaluation can go on, not that one failed. */
typedef struct sk_hands {
    uint32_t count; /* evaluations that may be under way at once */
    bool blocks;    /* the evaluation itself happens within `take` */
    /* Starts an evaluation, if fewer than `count` are under way. The genes are copied. */
    sk_status (*give)(struct sk_hands *hands, uint64_t number, const uint32_t *genes, uint32_t seed,
                      sk_error *err);
    /* Waits up to so many seconds for one to end, and says whether one has. */
    sk_status (*take)(struct sk_hands *hands, double wait, sk_verdict *verdict, bool *ended,
                      sk_error *err);
    /* Ends those that are under way, with no verdict. */
    void (*drop)(struct sk_hands *hands);
} sk_hands;

#endif
