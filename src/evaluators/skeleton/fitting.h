/* The evaluator of skeletons, which fits their constants in float64 on the engine. */
#ifndef SK_EVALUATORS_SKELETON_FITTING_H
#define SK_EVALUATORS_SKELETON_FITTING_H

#include "evaluators/evaluator.h"
#include "genomes/skeleton/skeleton.h"

/* The plan's genome has been bound to the skeleton, which must outlive the engine. */
sk_evaluator *sk_skeleton_evaluator_new(sk_scoring_plan *plan, const sk_skeleton *skeleton);

#endif
