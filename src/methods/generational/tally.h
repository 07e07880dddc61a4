/* Taking a deme's census, and keeping its champion. Both kernels need a tally of scratch for each
 * of the team.
 *
 * Both engines add fitnesses in one order: slots in short runs; these, dealt out in turn, to parts;
 * and then the parts. */
#ifndef SK_METHODS_GENERATIONAL_TALLY_H
#define SK_METHODS_GENERATIONAL_TALLY_H

#include "methods/generational/rank.h"

enum { SK_CENSUS_RUN = 8, SK_CENSUS_PARTS = 32 };

SK_INLINE sk_tally sk_tally_none(void) {
    const sk_tally none = {0, 0, 0, 0, 0, HUGE_VAL, UINT32_MAX, UINT32_MAX};
    return none;
}

SK_INLINE sk_tally sk_tally_add(sk_tally a, sk_tally b) {
    const bool first =
        (a.best < b.best) | ((a.best == b.best) & (((uint64_t)a.best_size << 32 | a.best_index) <
                                                   ((uint64_t)b.best_size << 32 | b.best_index)));
    const sk_tally sum = {a.fitness + b.fitness,
                          a.nodes + b.nodes,
                          a.work + b.work,
                          a.finite + b.finite,
                          a.distinct + b.distinct,
                          first ? a.best : b.best,
                          first ? a.best_size : b.best_size,
                          first ? a.best_index : b.best_index};
    return sum;
}

/* Adds to `sum` the tallies of the first `count` lanes, in their order. */
SK_INLINE sk_tally sk_tally_gather(sk_tally sum, sk_tally own, uint32_t count, sk_team team) {
    sk_tally *all = (sk_tally *)team.scratch;
    all[team.lane] = own;
    sk_team_sync(team);
    SK_BY_EIGHTS for (uint32_t lane = 0; lane < SK_MIN(count, team.lanes); lane++) sum =
        sk_tally_add(sum, all[lane]);
    sk_team_sync(team);
    return sum;
}

/* All but the sum of fitnesses. `at` is a slot, and for the sorted keys a rank. */
SK_INLINE sk_tally sk_tally_one(const sk_deme_args *args, uint32_t member, uint32_t at) {
    const uint32_t item = member * args->batch.size + at;
    const uint32_t index = args->batch.members[member].local * args->batch.size + at;
    const uint64_t key = args->keys[item].major, before = args->keys[item - (at > 0)].major;
    const double fitness = args->pool.fitness[index];
    const uint32_t size = args->pool.sizes[index];
    const sk_tally one = {
        0,
        size,
        args->work[item],
        fitness < HUGE_VAL,
        (uint32_t)((at == 0) | (args->likeness ? key < SK_DUPLICATE : key != before)),
        fitness,
        size,
        index};
    return one;
}

/* One part's sum of the finite ones among a deme's fitnesses. */
SK_INLINE double sk_sum_part(const double *fitness, uint32_t size, uint32_t part, sk_team team) {
    const uint32_t runs =
        (SK_DIVIDE_UP(size, SK_CENSUS_RUN) + SK_CENSUS_PARTS - 1 - part) / SK_CENSUS_PARTS;
    double *all = (double *)team.scratch, sum = 0;
    SK_TEAM_ROUNDS (run, team, runs) {
        const uint32_t first = (run * SK_CENSUS_PARTS + part) * SK_CENSUS_RUN;
        double own = 0;
        SK_UNROLLED for (uint32_t i = 0; i < SK_CENSUS_RUN; i++) {
            const uint32_t at = first + i;
            const double value = fitness[SK_MIN(at, size - 1)];
            own += at < size && value < HUGE_VAL ? value : 0;
        }
        all[team.lane] = own;
        sk_team_sync(team);
        for (uint32_t lane = 0; lane < team.lanes; lane++)
            sum += all[lane];
        sk_team_sync(team);
    }
    return sum;
}

/* An item is a part of a member. What can be added in any order is taken from one stretch of slots.
 */
SK_INLINE void sk_count_item(const sk_deme_args *args, uint32_t item, sk_team team) {
    const uint32_t size = args->batch.size, member = item / SK_CENSUS_PARTS,
                   part = item % SK_CENSUS_PARTS;
    const uint32_t each = SK_DIVIDE_UP(size, SK_CENSUS_PARTS), first = SK_MIN(part * each, size);
    const uint32_t count = SK_MIN(each, size - first);
    sk_tally own = sk_tally_none();
    SK_BY_EIGHTS SK_TEAM_FOR (i, team, count) own =
        sk_tally_add(own, sk_tally_one(args, member, first + i));
    sk_tally sum = sk_tally_gather(sk_tally_none(), own, count, team);
    sum.fitness = sk_sum_part(args->pool.fitness + (size_t)args->batch.members[member].local * size,
                              size, part, team);
    if (team.lane == 0)
        args->tallies[item] = sum;
}

/* The champion gives way to a fitter individual, or to a smaller one that is as fit. */
SK_INLINE void sk_challenge_champion(const sk_deme_args *args, uint32_t member, uint32_t best,
                                     sk_team team) {
    const sk_pool *pool = &args->pool, *champions = &args->champions;
    const uint32_t local = args->batch.members[member].local;
    const double fitness = pool->fitness[best], held = champions->fitness[local];
    const bool wins = args->batch.generation == 1 || fitness < held ||
                      (fitness == held && pool->sizes[best] < champions->sizes[local]);
    sk_team_sync(team);
    if (wins)
        sk_pool_copy(champions, local, pool, best, team);
}

/* An item is a member. */
SK_INLINE void sk_take_census_item(const sk_deme_args *args, uint32_t item, sk_team team) {
    const uint32_t size = args->batch.size, leader = sk_ranked(args, item, 0);
    sk_tally all = sk_tally_none();
    SK_TEAM_FOR (part, team, SK_CENSUS_PARTS)
        all = sk_tally_gather(all, args->tallies[item * SK_CENSUS_PARTS + part], SK_CENSUS_PARTS,
                              team);
    const uint32_t best = args->weighs ? all.best_index : leader;
    if (team.lane == 0) {
        const sk_census census = {all.best,
                                  all.finite ? all.fitness / all.finite : HUGE_VAL,
                                  (double)all.nodes / size,
                                  (double)all.distinct / size,
                                  (double)all.work,
                                  0};
        args->census[item] = census;
    }
    sk_challenge_champion(args, item, best, team);
}

#endif
