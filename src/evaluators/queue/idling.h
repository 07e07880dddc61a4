/* Warnings of workers that have too little to do, each with the setting that would help. */
#ifndef SK_EVALUATORS_QUEUE_IDLING_H
#define SK_EVALUATORS_QUEUE_IDLING_H

#include "evaluators/evaluator.h"

/* What has been seen in this start of the run. */
typedef struct {
    uint64_t evaluated, cached;
    double longest_timeout;
    bool has_warned;
} sk_idling;

/* Once the workers have started: warns if a generation is too small for them. */
void sk_warn_of_few_points(const sk_evaluator *queue);

/* Takes each reply that ends a request. */
void sk_idling_add(sk_idling *self, const sk_reply *reply);

/* After a segment: warns, once, if the workers have often been idle. */
void sk_warn_of_idling(sk_idling *self, const sk_evaluator *queue);

#endif
