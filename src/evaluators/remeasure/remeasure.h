/* For a problem with one objective whose values vary with the seed. The search's best value is then
 * a lucky draw. So this keeps the points with the best draws as finalists, and when the run ends it
 * evaluates them with new seeds, and drops the worse half until one is left. That one is evaluated
 * afresh again, so that its mean owes nothing to having been chosen. */
#ifndef SK_EVALUATORS_REMEASURE_REMEASURE_H
#define SK_EVALUATORS_REMEASURE_REMEASURE_H

#include "evaluators/log/log.h"

/* It reports the group `best`. The evaluations that it adds are not logged. */
sk_evaluator *sk_remeasure_new(sk_evaluation_log *log);

#endif
