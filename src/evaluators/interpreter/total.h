/* Fitness from the sums of blocks. */
#ifndef SK_EVALUATORS_INTERPRETER_TOTAL_H
#define SK_EVALUATORS_INTERPRETER_TOTAL_H

#include "base/batch.h"
#include "base/kernel.h"
#include "eval/sum.h"

/* For the `items` individuals of a batch from `first`, or for those listed, with sums as an
 * sk_evaluation leaves them. */
typedef struct {
    uint32_t items, first, blocks;
    sk_batch batch;
    const float *sums;
    const uint64_t *work; /* 0 for an individual that has its fitness already */
    double weight;
    double *fitness; /* a pool's */
    bool is_listed;
    uint32_t listed[SK_WARP];
} sk_total_args;

/* With a double of scratch for each of the team. Each lane takes a subtree. */
SK_INLINE void sk_total_item(const sk_total_args *args, uint32_t item, sk_team team) {
    const uint32_t own = args->is_listed ? args->listed[item] : args->first + item;
    if (args->work[own] == 0)
        return;
    uint32_t run = 1;
    while (run * team.lanes < args->blocks)
        run *= 2;
    const uint32_t first = SK_MIN(team.lane * run, args->blocks);
    double sum = sk_sum_blocks(args->sums + (size_t)first * args->items + item, args->items,
                               SK_MIN(run, args->blocks - first));
    double *parts = (double *)team.scratch;
    for (uint32_t partner = 1; partner < team.lanes; partner *= 2) {
        parts[team.lane] = sum;
        sk_team_sync(team);
        sum += parts[team.lane ^ partner];
        sk_team_sync(team);
    }
    if (team.lane == 0)
        args->fitness[sk_batch_index(&args->batch, own)] = sk_canonical_fitness(sum * args->weight);
}

#define sk_long_total_item sk_total_item

#endif
