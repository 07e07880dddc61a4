/* Taking a deme's census, and keeping its champion. Both kernels need SK_WARP tallies of scratch,
 * and both engines add in a warp's order. */
#ifndef SK_METHODS_GENERATIONAL_TALLY_H
#define SK_METHODS_GENERATIONAL_TALLY_H

#include "methods/generational/rank.h"

SK_INLINE uint32_t sk_fitter(const sk_pool *pool, uint32_t a, uint32_t b) {
    if (pool->fitness[a] != pool->fitness[b])
        return pool->fitness[a] < pool->fitness[b] ? a : b;
    return pool->sizes[a] != pool->sizes[b] ? (pool->sizes[a] < pool->sizes[b] ? a : b)
                                            : SK_MIN(a, b);
}

SK_INLINE sk_tally sk_tally_add(const sk_deme_args *args, sk_tally a, sk_tally b) {
    const sk_tally sum = {
        a.fitness + b.fitness,   a.nodes + b.nodes,
        a.work + b.work,         a.finite + b.finite,
        a.distinct + b.distinct, args->weighs ? sk_fitter(&args->pool, a.fittest, b.fittest) : 0};
    return sum;
}

/* The sum of the first `count` tallies of the scratch. */
SK_INLINE sk_tally sk_tally_fold(const sk_deme_args *args, uint32_t count, sk_team team) {
    sk_tally *parts = (sk_tally *)team.scratch;
    sk_team_sync(team);
    for (uint32_t half = SK_WARP / 2; half > 0; half /= 2) {
        SK_TEAM_FOR (part, team, half)
            if (part + half < count)
                parts[part] = sk_tally_add(args, parts[part], parts[part + half]);
        sk_team_sync(team);
    }
    return parts[0];
}

/* `at` is a slot, and for the sorted keys a rank. */
SK_INLINE sk_tally sk_tally_one(const sk_deme_args *args, uint32_t member, uint32_t at) {
    const uint32_t item = member * args->batch.size + at;
    const uint32_t index = args->batch.members[member].local * args->batch.size + at;
    const uint64_t key = args->keys[item].major, before = args->keys[item - (at > 0)].major;
    const double fitness = args->pool.fitness[index];
    const sk_tally one = {fitness < HUGE_VAL ? fitness : 0,
                          args->pool.sizes[index],
                          args->work[item],
                          fitness < HUGE_VAL,
                          at == 0 || (args->likeness ? key < SK_DUPLICATE : key != before),
                          index};
    return one;
}

/* An item is a tally. */
SK_INLINE void sk_count_item(const sk_deme_args *args, uint32_t item, sk_team team) {
    const uint32_t size = args->batch.size, tallies = SK_DIVIDE_UP(size, SK_TALLY_INDIVIDUALS);
    const uint32_t member = item / tallies, first = item % tallies * SK_TALLY_INDIVIDUALS;
    const uint32_t count = SK_MIN(size - first, (uint32_t)SK_TALLY_INDIVIDUALS);
    SK_TEAM_FOR (part, team, SK_MIN(count, (uint32_t)SK_WARP)) {
        sk_tally sum = sk_tally_one(args, member, first + part);
        SK_UNROLLED for (uint32_t step = SK_WARP; step < SK_TALLY_INDIVIDUALS; step += SK_WARP) {
            const sk_tally one = sk_tally_one(args, member, first + SK_MIN(part + step, count - 1));
            sum = part + step < count ? sk_tally_add(args, sum, one) : sum;
        }
        ((sk_tally *)team.scratch)[part] = sum;
    }
    const sk_tally all = sk_tally_fold(args, count, team);
    if (team.lane == 0)
        args->tallies[item] = all;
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
    const uint32_t size = args->batch.size, count = SK_DIVIDE_UP(size, SK_TALLY_INDIVIDUALS);
    const sk_tally *tallies = args->tallies + (size_t)item * count;
    SK_TEAM_FOR (part, team, SK_MIN(count, (uint32_t)SK_WARP)) {
        sk_tally sum = tallies[part];
        for (uint32_t i = part + SK_WARP; i < count; i += SK_WARP)
            sum = sk_tally_add(args, sum, tallies[i]);
        ((sk_tally *)team.scratch)[part] = sum;
    }
    const sk_tally all = sk_tally_fold(args, count, team);
    const uint32_t best = args->weighs ? all.fittest : sk_ranked(args, item, 0);
    if (team.lane == 0) {
        const sk_census census = {
            args->pool.fitness[best], all.finite ? all.fitness / all.finite : HUGE_VAL,
            (double)all.nodes / size, (double)all.distinct / size,
            (double)all.work,         0};
        args->census[item] = census;
    }
    sk_challenge_champion(args, item, best, team);
}

#endif
