/* A command's workers on one rank: processes that read a line and answer with one. */
#ifndef SK_EVALUATORS_WORKERS_WORKERS_H
#define SK_EVALUATORS_WORKERS_WORKERS_H

#include "evaluators/black_box.h"
#include "evaluators/evaluator.h"
#include "system/process.h"

typedef struct {
    sk_program program;
    uint32_t count;        /* 0 for one on each of the rank's threads */
    double timeout;        /* 0 for none */
    const sk_node *shared; /* NULL, or a list of patterns; see sk_folders_open() */
} sk_worker_settings;

/* It takes single points. The workers may want all of a GPU, so it has the search run on the CPU.
 */
sk_evaluator *sk_workers_new(sk_scoring_plan *plan, const sk_black_box *box,
                             sk_worker_settings settings);

#endif
