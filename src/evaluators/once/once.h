/* Runs a command as it is: one process for each evaluation, in a new copy of the job's folder. */
#ifndef SK_EVALUATORS_ONCE_ONCE_H
#define SK_EVALUATORS_ONCE_ONCE_H

#include "evaluators/black_box.h"
#include "evaluators/once/files.h"
#include "evaluators/workers/spawner.h"

/* It takes single points. The files have been bound. */
sk_evaluator *sk_once_new(sk_scoring_plan *plan, const sk_black_box *box,
                          sk_worker_settings settings, sk_once_files files);

#endif
