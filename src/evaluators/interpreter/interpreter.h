/* Scores programs: lowers them to their genome's form, and runs that over the cases. */
#ifndef SK_EVALUATORS_INTERPRETER_INTERPRETER_H
#define SK_EVALUATORS_INTERPRETER_INTERPRETER_H

#include "evaluators/evaluator.h"

/* The most blocks of outputs that are held at once. */
enum { SK_MOST_OUTPUTS = 1 << 15 };

typedef struct {
    sk_evaluator evaluator;
    const sk_workspace *workspace;
    sk_cases cases;           /* the largest that this rank scores */
    uint32_t blocks;          /* of those: all, but a trial may take only the first few */
    const sk_row_share *rows; /* see sk_evaluator_setup */
    float *sums, *outputs;    /* see sk_evaluation */
    uint32_t most_programs;   /* whose sums fit at once */
    uint32_t *claims;         /* if the cases' sampler checks programs */
} sk_interpreter;

sk_interpreter *sk_interpreter_new(sk_scoring_plan *plan);

/* Those of the offspring's cases that this rank scores. */
sk_cases sk_scored_cases(const sk_interpreter *self, const sk_offspring *offspring);

/* Queues the scoring of lowered offspring, on the first so many blocks, or all if they are fewer.
 */
void sk_interpret(const sk_interpreter *self, const sk_offspring *offspring, uint32_t blocks);

/* Queues the work that turns an evaluation's sums into fitnesses. `items` is NULL, or has the item
 * of each of its programs, which are then at most SK_WARP. */
void sk_total_losses(const sk_interpreter *self, const sk_offspring *offspring,
                     const sk_evaluation *done, const uint32_t *items);

#endif
