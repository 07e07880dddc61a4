/* Ranking a deme, and selecting from it. */
#ifndef SK_METHODS_GENERATIONAL_RANK_H
#define SK_METHODS_GENERATIONAL_RANK_H

#include "base/power.h"
#include "genomes/genome.h"
#include "methods/front.h"
#include "methods/generational/deme.h"
#include "methods/generational/tournament.h"

/* What an individual of a member is ranked by. */
SK_INLINE double sk_adjusted_fitness_in(const sk_deme_args *args, const sk_pool *pool,
                                        uint32_t member, uint32_t index) {
    if (!args->weighs)
        return pool->fitness[index];
    const sk_member own = args->batch.members[member];
    const uint32_t size = pool->sizes[index],
                   cap = args->patience ? (uint32_t)args->stagnation[own.local].cap : 0;
    double factor = sk_whole_power(args->growths[own.deme % SK_PARSIMONIES], size);
    if (cap && size > cap)
        factor *= sk_whole_power(1.1, size - cap);
    return sk_worsened(pool, index, args->handicapped, factor, args->units);
}

SK_INLINE double sk_adjusted_fitness(const sk_deme_args *args, uint32_t member, uint32_t index) {
    return sk_adjusted_fitness_in(args, &args->pool, member, index);
}

SK_INLINE bool sk_is_renewed(const sk_deme_args *args, uint32_t member) {
    return args->patience && args->renewed[args->batch.members[member].local];
}

/* An item is an individual. */
SK_INLINE void sk_likeness_key_item(const sk_deme_args *args, uint32_t item, sk_team team) {
    (void)team;
    const uint32_t size = args->batch.size, index = sk_batch_index(&args->batch, item);
    const uint64_t standing = sk_fitness_order(sk_adjusted_fitness(args, item / size, index));
    const sk_sort_key key = {
        sk_fitness_order(args->pool.fitness[index] - args->units.least + args->units.floor) >>
            args->likeness,
        standing >> 32 << 32 | item % size};
    args->keys[item] = key;
}

/* An item is an individual, or one of `alike`. A draw decides between equals, and the slot between
 * equal draws. */
SK_INLINE void sk_rank_key_item(const sk_deme_args *args, uint32_t item, sk_team team) {
    (void)team;
    const uint32_t size = args->batch.size, member = item / size;
    const uint32_t slot = args->likeness     ? (uint32_t)args->alike[item].minor
                          : args->was_ranked ? args->order[sk_batch_index(&args->batch, item)]
                                             : item % size;
    const double standing =
        sk_adjusted_fitness(args, member, args->batch.members[member].local * size + slot);
    sk_random random =
        sk_batch_random(&args->batch, args->likeness ? item : member * size + slot, SK_DRAW_TIE);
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
    const uint32_t index = sk_batch_index(&args->batch, item), rank = item % args->batch.size;
    const sk_sort_key key = args->keys[item];
    args->order[index] = (uint32_t)key.minor;
    if (args->ranks)
        args->ranks[index - rank + (uint32_t)key.minor] =
            rank | (args->likeness && key.major >= SK_DUPLICATE ? SK_RANK_OF_DUPLICATE : 0);
}

/* An item is one of a child's two parents. The first slots go to the elite. */
SK_INLINE void sk_choose_item(const sk_deme_args *args, uint32_t item, sk_team team) {
    (void)team;
    const uint32_t size = args->batch.size, member = item / 2 / size, slot = item / 2 % size;
    if (slot < args->elite && !sk_is_renewed(args, member)) {
        args->parents[item] = item % 2 ? SK_CLONE : sk_ranked(args, member, slot);
        return;
    }
    sk_random random = sk_batch_random(&args->batch, item / 2, SK_DRAW_SELECT);
    const uint32_t first = sk_random_word(&random), second = sk_random_word(&random);
    args->parents[item] =
        sk_ranked(args, member, sk_tournament_winner(args->odds, size, item % 2 ? second : first));
}

#endif
