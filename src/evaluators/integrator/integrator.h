/* Adds to each program's fitness its error as the right-hand side of a differential equation. */
#ifndef SK_EVALUATORS_INTEGRATOR_INTEGRATOR_H
#define SK_EVALUATORS_INTEGRATOR_INTEGRATOR_H

#include "evaluators/evaluator.h"
#include "evaluators/integrator/segments.h"

/* Wraps an evaluator that lowers programs to stack code, and replies at once. There are segments
 * for each subproblem, in host memory that outlives the run. */
sk_evaluator *sk_integrator_new(sk_evaluator *inner, const sk_segments *segments);

#endif
