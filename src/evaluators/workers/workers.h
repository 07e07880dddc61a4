/* A command's workers on one rank: processes that read a line and answer with one. */
#ifndef SK_EVALUATORS_WORKERS_WORKERS_H
#define SK_EVALUATORS_WORKERS_WORKERS_H

#include "evaluators/black_box.h"
#include "evaluators/workers/spawner.h"

/* It takes single points. */
sk_evaluator *sk_workers_new(sk_scoring_plan *plan, const sk_black_box *box,
                             sk_worker_settings settings);

#endif
