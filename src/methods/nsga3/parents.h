/* How NSGA-III chooses parents from a deme's archive. */
#ifndef SK_METHODS_NSGA3_PARENTS_H
#define SK_METHODS_NSGA3_PARENTS_H

#include "base/batch.h"

typedef struct {
    uint32_t items;
    sk_batch batch;
    sk_pool archives;
    uint32_t places;
    uint32_t *parents, *renewed; /* see sk_offspring */
} sk_nsga3_args;

/* The places in use, which come first. */
SK_INLINE uint32_t sk_places_held(const uint32_t *sizes, uint32_t places) {
    uint32_t low = 0, high = places;
    while (low < high) {
        const uint32_t middle = (low + high) / 2;
        low = sizes[middle] ? middle + 1 : low;
        high = sizes[middle] ? high : middle;
    }
    return low;
}

/* An item is a child. Each parent is the nearer to feasible of two random ones. A deme whose
 * evaluations have all failed has none, and is created anew. */
SK_INLINE void sk_choose_archived_item(const sk_nsga3_args *args, uint32_t item, sk_team team) {
    (void)team;
    const uint32_t local = args->batch.members[item / args->batch.size].local,
                   first = local * args->places,
                   held = sk_places_held(args->archives.sizes + first, args->places);
    if (item % args->batch.size == 0)
        args->renewed[local] = held == 0;
    sk_random random = sk_batch_random(&args->batch, item, SK_DRAW_SELECT);
    for (uint32_t i = 0; i < 2; i++) {
        const uint32_t one = first + sk_random_below(&random, held);
        const uint32_t other = first + sk_random_below(&random, held);
        const bool gives_way =
            sk_pool_violation(&args->archives, other) < sk_pool_violation(&args->archives, one);
        args->parents[2 * (size_t)item + i] = gives_way ? other : one;
    }
}

#endif
