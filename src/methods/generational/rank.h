/* Ranking a deme, selecting from it, and taking its census. */
#ifndef SK_METHODS_GENERATIONAL_RANK_H
#define SK_METHODS_GENERATIONAL_RANK_H

#include "base/power.h"
#include "genomes/genome.h"
#include "methods/front.h"
#include "methods/generational/deme.h"
#include "methods/generational/tournament.h"

/* What an individual of a member is ranked by. */
SK_INLINE double sk_standing_of(const sk_deme_args *args, uint32_t member, uint32_t index) {
    if (!args->weighs)
        return args->pool.fitness[index];
    const sk_member own = args->batch.members[member];
    const uint32_t size = args->pool.sizes[index],
                   cap = args->patience ? (uint32_t)args->careers[own.local].cap : 0;
    double factor = sk_whole_power(args->growths[own.deme % SK_PARSIMONIES], size);
    if (cap && size > cap)
        factor *= sk_whole_power(1.1, size - cap);
    return sk_worsened(&args->pool, index, args->handicapped, factor, args->units);
}

/* An item is an individual. */
SK_INLINE void sk_likeness_key_item(const sk_deme_args *args, uint32_t item, sk_team team) {
    (void)team;
    const uint32_t size = args->batch.size, index = sk_batch_index(&args->batch, item);
    const uint64_t standing = sk_fitness_order(sk_standing_of(args, item / size, index));
    const sk_sort_key key = {sk_fitness_order(args->pool.fitness[index] + args->units.floor) >>
                                 args->likeness,
                             standing >> 32 << 32 | item % size};
    args->keys[item] = key;
}

/* Marks the keys of duplicates, which come after all that are finite and no duplicates. */
#define SK_DUPLICATE ((uint64_t)1 << 63)

/* An item is an individual, or one of `alike`. A draw decides between equals, and the slot between
 * equal draws. */
SK_INLINE void sk_rank_key_item(const sk_deme_args *args, uint32_t item, sk_team team) {
    (void)team;
    const uint32_t size = args->batch.size, member = item / size;
    const uint32_t slot = args->likeness ? (uint32_t)args->alike[item].minor : item % size;
    const double standing =
        sk_standing_of(args, member, args->batch.members[member].local * size + slot);
    sk_random random = sk_batch_random(&args->batch, item, SK_DRAW_TIE);
    sk_sort_key key = {sk_fitness_order(standing), (uint64_t)sk_random_word(&random) << 32 | slot};
    if (args->likeness) {
        const bool repeats =
            item % size > 0 && args->alike[item - 1].major == args->alike[item].major;
        key.major = key.major >> 1 | (repeats || standing == HUGE_VAL ? SK_DUPLICATE : 0);
    }
    args->keys[item] = key;
}

/* An item is a rank, and the keys are sorted. */
SK_INLINE void sk_rank_order_item(const sk_deme_args *args, uint32_t item, sk_team team) {
    (void)team;
    args->order[sk_batch_index(&args->batch, item)] = (uint32_t)args->keys[item].minor;
}

/* An item is a child. The first slots go to the elite. */
SK_INLINE void sk_choose_item(const sk_deme_args *args, uint32_t item, sk_team team) {
    (void)team;
    const uint32_t size = args->batch.size, member = item / size, slot = item % size;
    uint32_t *parents = args->parents + 2 * (size_t)item;
    if (slot < args->elite &&
        !(args->patience && args->renewed[args->batch.members[member].local])) {
        parents[0] = sk_ranked(args, member, slot);
        parents[1] = SK_CLONE;
        return;
    }
    sk_random random = sk_batch_random(&args->batch, item, SK_DRAW_SELECT);
    for (uint32_t i = 0; i < 2; i++) {
        const uint32_t word = sk_random_word(&random);
        parents[i] = sk_ranked(args, member, sk_tournament_winner(args->odds, size, word));
    }
}

SK_INLINE uint32_t sk_fitter(const sk_pool *pool, uint32_t a, uint32_t b) {
    if (pool->fitness[a] != pool->fitness[b])
        return pool->fitness[a] < pool->fitness[b] ? a : b;
    return pool->sizes[a] != pool->sizes[b] ? (pool->sizes[a] < pool->sizes[b] ? a : b)
                                            : SK_MIN(a, b);
}

/* An item is a tally, and the keys are sorted. */
SK_INLINE void sk_count_item(const sk_deme_args *args, uint32_t item, sk_team team) {
    (void)team;
    const uint32_t size = args->batch.size, tallies = SK_DIVIDE_UP(size, SK_TALLY_INDIVIDUALS);
    const uint32_t member = item / tallies, first = item % tallies * SK_TALLY_INDIVIDUALS;
    const uint32_t start = args->batch.members[member].local * size;
    const sk_sort_key *keys = args->keys + (size_t)member * size;
    sk_tally tally = {0, 0, 0, 0, 0, start + first};
    for (uint32_t i = 0; i < SK_TALLY_INDIVIDUALS; i++) {
        const uint32_t at = first + i; /* a slot, and for the keys a rank */
        if (at >= size)
            break;
        const double fitness = args->pool.fitness[start + at];
        tally.fitness += fitness < HUGE_VAL ? fitness : 0;
        tally.finite += fitness < HUGE_VAL;
        tally.nodes += args->pool.sizes[start + at];
        tally.work += args->work[member * size + at];
        tally.distinct += at == 0 || (args->likeness ? keys[at].major < SK_DUPLICATE
                                                     : keys[at].major != keys[at - 1].major);
        if (args->weighs)
            tally.fittest = sk_fitter(&args->pool, tally.fittest, start + at);
    }
    args->tallies[item] = tally;
}

SK_INLINE sk_tally sk_tally_sum(const sk_deme_args *args, const sk_tally *tallies, uint32_t first,
                                uint32_t count, uint32_t step) {
    sk_tally sum = {0, 0, 0, 0, 0, tallies[0].fittest};
    for (uint32_t i = first; i < count; i += step) {
        sum.fitness += tallies[i].fitness;
        sum.nodes += tallies[i].nodes;
        sum.work += tallies[i].work;
        sum.finite += tallies[i].finite;
        sum.distinct += tallies[i].distinct;
        if (args->weighs)
            sum.fittest = sk_fitter(&args->pool, sum.fittest, tallies[i].fittest);
    }
    return sum;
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

/* An item is a member, with SK_WARP tallies of scratch. Both engines add in a warp's order. */
SK_INLINE void sk_take_census_item(const sk_deme_args *args, uint32_t item, sk_team team) {
    const uint32_t size = args->batch.size, tallies = SK_DIVIDE_UP(size, SK_TALLY_INDIVIDUALS);
    sk_tally *parts = (sk_tally *)team.scratch;
    SK_TEAM_FOR (part, team, SK_WARP)
        parts[part] =
            sk_tally_sum(args, args->tallies + (size_t)item * tallies, part, tallies, SK_WARP);
    sk_team_sync(team);
    const sk_tally all = sk_tally_sum(args, parts, 0, SK_WARP, 1);
    const uint32_t best = args->weighs ? all.fittest : sk_ranked(args, item, 0);
    if (team.lane == 0) {
        const sk_census census = {
            args->pool.fitness[best],      all.finite ? all.fitness / all.finite : HUGE_VAL,
            (double)all.nodes / size,      (double)all.distinct / size,
            (double)all.work * args->rows, 0};
        args->census[item] = census;
    }
    sk_challenge_champion(args, item, best, team);
}

#endif
