/* Scores programs that have several outputs. An interpreter runs each output on its own cases, and
 * the fitness is a weighted sum of their losses. */
#ifndef SK_EVALUATORS_OUTPUTS_OUTPUTS_H
#define SK_EVALUATORS_OUTPUTS_OUTPUTS_H

#include "evaluators/evaluator.h"

/* An output adds weight * (its fitness - units.least). */
typedef struct {
    const sk_cases *cases;
    sk_units units;
    double weight;
} sk_scored_output;

/* The plan's genome must have `of_first_output`. The array must outlive the evaluator. */
sk_evaluator *sk_outputs_evaluator_new(sk_scoring_plan *plan, const sk_scored_output *outputs);

#endif
