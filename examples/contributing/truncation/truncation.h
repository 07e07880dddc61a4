/* Truncation selection: every parent is drawn evenly from the best few of a deme. */
#ifndef SK_METHODS_TRUNCATION_TRUNCATION_H
#define SK_METHODS_TRUNCATION_TRUNCATION_H

#include "base/kernel.h"
#include "operators/ranking.h"

typedef struct {
    uint32_t items;
    sk_ranking ranking; /* of the last generation */
    uint32_t kept;      /* how many of its best may be parents */
    uint32_t *parents;  /* two for each child */
} sk_truncation_args;

SK_INLINE void sk_truncate_item(const sk_truncation_args *args, uint32_t item, sk_team team) {
    (void)team;
    const sk_batch *batch = &args->ranking.batch;
    sk_random random = sk_batch_random(batch, item, SK_DRAW_SELECT);
    for (uint32_t i = 0; i < 2; i++) {
        const uint32_t rank = sk_random_below(&random, args->kept);
        args->parents[2 * item + i] = sk_ranked(&args->ranking, item / batch->size, rank);
    }
}

#endif
