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
    return sk_handicapped(pool, index, factor, args->units);
}

SK_INLINE sk_score sk_adjusted_score(const sk_deme_args *args, const sk_pool *pool, uint32_t member,
                                     uint32_t index) {
    const sk_score score = {sk_adjusted_fitness_in(args, pool, member, index),
                            sk_pool_violation(pool, index)};
    return score;
}

SK_INLINE double sk_adjusted_fitness(const sk_deme_args *args, uint32_t member, uint32_t index) {
    return sk_adjusted_fitness_in(args, &args->pool, member, index);
}

/* Puts a bit in front of a key, which gives up the last bit of its draw. */
SK_INLINE sk_sort_key sk_key_after(bool bit, sk_sort_key key) {
    const sk_sort_key longer = {(uint64_t)bit << 63 | key.major >> 1,
                                key.major << 63 | key.minor >> 33 << 32 | (uint32_t)key.minor};
    return longer;
}

SK_INLINE bool sk_is_renewed(const sk_deme_args *args, uint32_t member) {
    return args->patience && args->renewed[args->batch.members[member].local];
}

/* An item is an individual. */
SK_INLINE void sk_likeness_key_item(const sk_deme_args *args, uint32_t item, sk_team team) {
    (void)team;
    const uint32_t size = args->batch.size, index = sk_batch_index(&args->batch, item);
    const uint64_t standing = sk_fitness_order(sk_adjusted_fitness(args, item / size, index));
    const double violation = sk_pool_violation(&args->pool, index),
                 value = violation > 0
                             ? violation
                             : args->pool.fitness[index] - args->units.least + args->units.floor;
    const sk_sort_key key = {(uint64_t)(violation > 0) << 63 |
                                 sk_fitness_order(value) >> args->likeness,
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
    const uint32_t index = args->batch.members[member].local * size + slot;
    const double violation = sk_pool_violation(&args->pool, index),
                 standing = violation > 0 ? violation : sk_adjusted_fitness(args, member, index);
    sk_random random =
        sk_batch_random(&args->batch, args->likeness ? item : member * size + slot, SK_DRAW_TIE);
    sk_sort_key key = {sk_fitness_order(standing), (uint64_t)sk_random_word(&random) << 32 | slot};
    if (args->pool.violation)
        key = sk_key_after(violation > 0, key);
    if (args->likeness) {
        const bool repeats =
            item % size > 0 && args->alike[item - 1].major == args->alike[item].major;
        const bool is_duplicate = repeats || standing == HUGE_VAL;
        if (args->pool.violation)
            key = sk_key_after(is_duplicate, key);
        else
            key.major = key.major >> 1 | (is_duplicate ? SK_DUPLICATE : 0);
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
