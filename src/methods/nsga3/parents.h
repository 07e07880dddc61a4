/* How NSGA-III chooses parents from a deme's archive. */
#ifndef SK_METHODS_NSGA3_PARENTS_H
#define SK_METHODS_NSGA3_PARENTS_H

#include "base/batch.h"

enum { SK_MOST_PARENT_DRAWS = 12 };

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

/* The first feasible one of up to SK_MOST_PARENT_DRAWS places, or else the nearest to feasible. The
 * archive holds several generations, so two draws would approach the constraints very slowly. */
SK_INLINE uint32_t sk_draw_parent(const sk_pool *archives, uint32_t first, uint32_t held,
                                  sk_random *random) {
    uint32_t best = first + sk_random_below(random, held);
    for (uint32_t draws = 1; draws < SK_MOST_PARENT_DRAWS; draws++) {
        const uint32_t other = first + sk_random_below(random, held);
        if (sk_pool_violation(archives, other) < sk_pool_violation(archives, best))
            best = other;
        if (sk_pool_violation(archives, best) == 0)
            break;
    }
    return best;
}

/* An item is a child. A deme whose evaluations have all failed has no parents, and is created anew.
 */
SK_INLINE void sk_choose_archived_item(const sk_nsga3_args *args, uint32_t item, sk_team team) {
    (void)team;
    const uint32_t local = args->batch.members[item / args->batch.size].local,
                   first = local * args->places,
                   held = sk_places_held(args->archives.sizes + first, args->places);
    if (item % args->batch.size == 0)
        args->renewed[local] = held == 0;
    sk_random random = sk_batch_random(&args->batch, item, SK_DRAW_SELECT);
    for (uint32_t i = 0; i < 2; i++)
        args->parents[2 * (size_t)item + i] = sk_draw_parent(&args->archives, first, held, &random);
}

#endif
