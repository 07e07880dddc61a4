/* Ranking a deme, selecting from it, and taking its census. */
#ifndef SK_METHODS_GENERATIONAL_RANK_H
#define SK_METHODS_GENERATIONAL_RANK_H

#include "genomes/genome.h"
#include "methods/fitness.h"
#include "methods/generational/deme.h"
#include "methods/generational/tournament.h"

/* An item is an individual. A draw decides between equals, and the slot between equal draws. */
SK_INLINE void sk_rank_key_item(const sk_deme_args *args, uint32_t item, sk_team team) {
    (void)team;
    sk_random random = sk_batch_random(&args->batch, item, SK_DRAW_TIE);
    const sk_sort_key key = {
        sk_fitness_order(args->pool.fitness[sk_batch_index(&args->batch, item)]),
        (uint64_t)sk_random_word(&random) << 32 | item % args->batch.size};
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
    if (slot < args->elite) {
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

/* An item is a tally, and the keys are sorted. */
SK_INLINE void sk_count_item(const sk_deme_args *args, uint32_t item, sk_team team) {
    (void)team;
    const uint32_t size = args->batch.size, tallies = SK_DIVIDE_UP(size, SK_TALLY_INDIVIDUALS);
    const uint32_t member = item / tallies, first = item % tallies * SK_TALLY_INDIVIDUALS;
    const uint32_t start = args->batch.members[member].local * size;
    const sk_sort_key *keys = args->keys + (size_t)member * size;
    sk_tally tally = {0, 0, 0, 0, 0};
    for (uint32_t i = 0; i < SK_TALLY_INDIVIDUALS; i++) {
        const uint32_t at = first + i; /* a slot, and for the keys a rank */
        if (at >= size)
            break;
        const double fitness = args->pool.fitness[start + at];
        tally.fitness += fitness < HUGE_VAL ? fitness : 0;
        tally.finite += fitness < HUGE_VAL;
        tally.nodes += args->pool.sizes[start + at];
        tally.work += args->work[member * size + at];
        tally.distinct += at == 0 || keys[at].major != keys[at - 1].major;
    }
    args->tallies[item] = tally;
}

SK_INLINE sk_tally sk_tally_sum(const sk_tally *tallies, uint32_t first, uint32_t count,
                                uint32_t step) {
    sk_tally sum = {0, 0, 0, 0, 0};
    for (uint32_t i = first; i < count; i += step) {
        sum.fitness += tallies[i].fitness;
        sum.nodes += tallies[i].nodes;
        sum.work += tallies[i].work;
        sum.finite += tallies[i].finite;
        sum.distinct += tallies[i].distinct;
    }
    return sum;
}

/* The champion gives way to a fitter individual, or to a smaller one that is as fit. */
SK_INLINE void sk_challenge_champion(const sk_deme_args *args, uint32_t member, sk_team team) {
    const sk_pool *pool = &args->pool, *champions = &args->champions;
    const uint32_t best = sk_ranked(args, member, 0), local = args->batch.members[member].local;
    const double fitness = pool->fitness[best], held = champions->fitness[local];
    const bool wins = args->batch.generation == 1 || fitness < held ||
                      (fitness == held && pool->sizes[best] < champions->sizes[local]);
    sk_team_sync(team);
    if (!wins)
        return;
    SK_TEAM_FOR (word, team, pool->words)
        sk_pool_genes(champions, local)[word] = sk_pool_genes(pool, best)[word];
    if (team.lane == 0) {
        champions->fitness[local] = fitness;
        champions->sizes[local] = pool->sizes[best];
    }
}

/* An item is a member, with SK_WARP tallies of scratch. Both engines add in a warp's order. */
SK_INLINE void sk_take_census_item(const sk_deme_args *args, uint32_t item, sk_team team) {
    const uint32_t size = args->batch.size, tallies = SK_DIVIDE_UP(size, SK_TALLY_INDIVIDUALS);
    sk_tally *parts = (sk_tally *)team.scratch;
    SK_TEAM_FOR (part, team, SK_WARP)
        parts[part] = sk_tally_sum(args->tallies + (size_t)item * tallies, part, tallies, SK_WARP);
    sk_team_sync(team);
    if (team.lane == 0) {
        const sk_tally all = sk_tally_sum(parts, 0, SK_WARP, 1);
        const sk_census census = {args->pool.fitness[sk_ranked(args, item, 0)],
                                  all.finite ? all.fitness / all.finite : HUGE_VAL,
                                  (double)all.nodes / size,
                                  (double)all.distinct / size,
                                  (double)all.work * args->rows,
                                  0};
        args->census[item] = census;
    }
    sk_challenge_champion(args, item, team);
}

#endif
