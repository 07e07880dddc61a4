/* What becomes of a deme that has gone stale.
 *
 * First it is squeezed: a falling cap on size makes it shed the parts that matter least, after
 * which it grows others. If several squeezes in a row lead to nothing better, it is created afresh.
 * Vectors cannot be squeezed, so such a deme is created afresh when it is stale twice in a row.
 */
#ifndef SK_METHODS_GENERATIONAL_STAGNATION_H
#define SK_METHODS_GENERATIONAL_STAGNATION_H

#include "methods/generational/rank.h"

enum { SK_MOST_SQUEEZES = 6 };

/* A leader must gain half a per cent of its reach to count as better. */
SK_INLINE bool sk_gains_on(const sk_deme_args *args, double standing, double record) {
    return standing + 0.005 * args->units.reach * sk_excess(args->units, standing) < record;
}

/* An item is a member that is about to breed, and the pool is its last generation. */
SK_INLINE void sk_review_item(const sk_deme_args *args, uint32_t item, sk_team team) {
    (void)team;
    const uint32_t local = args->batch.members[item].local, leader = sk_ranked(args, item, 0);
    if (args->is_afresh) {
        const sk_stagnation none = {0, 0, 0, 0, 0, 0, 0};
        args->stagnation[local] = none;
        return;
    }
    const double standing = sk_adjusted_fitness(args, item, leader),
                 size = args->pool.sizes[leader];
    sk_stagnation stagnation = args->stagnation[local];
    bool renewed = false;
    if (args->was_afresh)
        stagnation.peak = stagnation.record = HUGE_VAL;
    if (stagnation.cap > 0) {
        const double next = (uint32_t)(stagnation.cap * 0.96);
        stagnation.cap = next >= stagnation.least ? next : 0;
    } else if (sk_gains_on(args, standing, stagnation.record)) {
        stagnation.record = standing;
        stagnation.idle = 0;
    } else if (++stagnation.idle >= args->patience) {
        sk_random random =
            sk_batch_random(&args->batch, item * args->batch.size, SK_DRAW_STAGNATION);
        stagnation.misses =
            sk_gains_on(args, standing, stagnation.peak) ? 0 : stagnation.misses + 1;
        renewed = stagnation.misses >= (args->squeezes ? SK_MOST_SQUEEZES : 1);
        stagnation.peak = renewed ? HUGE_VAL : SK_MIN(stagnation.peak, standing);
        stagnation.cap = renewed || !args->squeezes ? 0 : size - 1;
        stagnation.least = size * (0.7 + 0.25 * (double)sk_random_unit(&random));
        stagnation.record = HUGE_VAL;
        stagnation.idle = 0;
        stagnation.sheltered = renewed;
    }
    args->stagnation[local] = stagnation;
    args->renewed[local] = renewed;
}

#endif
