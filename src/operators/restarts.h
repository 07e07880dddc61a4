/* What becomes of a deme that stagnates.
 *
 * First it is squeezed: a falling cap on size makes it shed the parts that matter least, after
 * which it grows others. If several squeezes in a row lead to nothing better, it is created afresh.
 * Vectors cannot be squeezed, so such a deme is created afresh when it stagnates twice in a row.
 */
#ifndef SK_OPERATORS_RESTARTS_H
#define SK_OPERATORS_RESTARTS_H

#include "operators/ranking.h"

enum { SK_MOST_SQUEEZES = 6 };

typedef struct {
    uint32_t items;
    /* The caller sets these, and the ranking's `stagnation`: */
    uint32_t patience;  /* a deme stagnates after so many generations without a gain */
    bool squeezes;      /* whether sizes can change */
    double *violations; /* for each local deme, those of its record and its peak */
    uint32_t *renewed;  /* for each local deme, whether it is now to be created afresh */

    sk_ranking ranking;
    bool is_afresh, was_afresh;
} sk_restarts;

/* A fitness counts as a gain only if it is better by half a per cent. */
SK_INLINE bool sk_gains_on(sk_units units, sk_score leader, sk_score record) {
    leader.fitness += 0.005 * units.reach * sk_excess(units, leader.fitness);
    return sk_is_better(leader, record);
}

/* An item is a member that is about to breed, and the pool is its last generation. */
SK_INLINE void sk_review_item(const sk_restarts *args, uint32_t item, sk_team team) {
    (void)team;
    const uint32_t local = args->ranking.batch.members[item].local,
                   leader = sk_ranked(&args->ranking, item, 0);
    if (args->is_afresh) {
        const sk_stagnation none = {0, 0, 0, 0, 0, 0, 0};
        args->ranking.stagnation[local] = none;
        return;
    }
    const sk_score score = sk_adjusted_score(&args->ranking, &args->ranking.pool, item, leader),
                   worst = {HUGE_VAL, args->ranking.pool.violation ? HUGE_VAL : 0};
    const double size = args->ranking.pool.sizes[leader];
    double *violations = args->violations + 2 * (size_t)local;
    sk_stagnation stagnation = args->ranking.stagnation[local];
    sk_score record = {stagnation.record, violations[0]}, peak = {stagnation.peak, violations[1]};
    bool renewed = false;
    if (args->was_afresh)
        peak = record = worst;
    if (stagnation.cap > 0) {
        const double next = (uint32_t)(stagnation.cap * 0.96);
        stagnation.cap = next >= stagnation.least ? next : 0;
    } else if (sk_gains_on(args->ranking.units, score, record)) {
        record = score;
        stagnation.idle = 0;
    } else if (++stagnation.idle >= args->patience) {
        sk_random random = sk_batch_random(&args->ranking.batch, item * args->ranking.batch.size,
                                           SK_DRAW_STAGNATION);
        stagnation.misses =
            sk_gains_on(args->ranking.units, score, peak) ? 0 : stagnation.misses + 1;
        renewed = stagnation.misses >= (args->squeezes ? SK_MOST_SQUEEZES : 1);
        peak = renewed ? worst : sk_is_better(peak, score) ? peak : score;
        stagnation.cap = renewed || !args->squeezes ? 0 : size - 1;
        stagnation.least = size * (0.7 + 0.25 * (double)sk_random_unit(&random));
        record = worst;
        stagnation.idle = 0;
        stagnation.sheltered = renewed;
    }
    stagnation.record = record.fitness;
    stagnation.peak = peak.fitness;
    violations[0] = record.violation;
    violations[1] = peak.violation;
    args->ranking.stagnation[local] = stagnation;
    args->renewed[local] = renewed;
}

#ifndef __CUDACC__
/* Queues the work that sets `renewed` before the batch's generation, given the ranking of the one
 * before. The flags say whether all demes are created afresh in this generation, and in that one.
 */
void sk_restarts_review(sk_restarts restarts, sk_engine *engine, const sk_ranking *ranking,
                        bool is_afresh, bool was_afresh);
#endif

#endif
