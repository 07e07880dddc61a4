/* Scores vectors by their problem's own kernels. */
#ifndef SK_EVALUATORS_KERNEL_KERNEL_H
#define SK_EVALUATORS_KERNEL_KERNEL_H

#include "evaluators/evaluator.h"

/* An objective with no kernel is for a method that scores itself, and its evaluator has no submit.
 */
sk_evaluator *sk_kernel_evaluator_new(sk_scoring_plan *plan, const sk_objective *objective);

#endif
