/* Adds one output's loss to the fitness of each individual of a batch. */
#ifndef SK_EVALUATORS_OUTPUTS_SUM_H
#define SK_EVALUATORS_OUTPUTS_SUM_H

#include "base/batch.h"
#include "base/kernel.h"

typedef struct {
    uint32_t items;
    sk_batch batch;
    const double *losses; /* laid out as a pool's fitness is */
    double *fitness;
    double least, weight;
    bool is_first;
} sk_output_sum_args;

SK_INLINE void sk_add_output_item(const sk_output_sum_args *args, uint32_t item, sk_team team) {
    (void)team;
    const uint32_t index = sk_batch_index(&args->batch, item);
    const double own = args->weight * (args->losses[index] - args->least);
    args->fitness[index] = sk_canonical_fitness(args->is_first ? own : args->fitness[index] + own);
}

#endif
