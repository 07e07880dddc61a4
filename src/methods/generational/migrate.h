/* Donating and receiving. A donation is a list of migrants, each as its columns in turn. A
 * deme that takes fewer takes the first, so the best come first, and random ones in random order.
 */
#ifndef SK_METHODS_GENERATIONAL_MIGRATE_H
#define SK_METHODS_GENERATIONAL_MIGRATE_H

#include "methods/generational/deme.h"
#include "methods/generational/tournament.h"

SK_INLINE uint32_t *sk_migrant(const sk_deme_args *args, uint32_t source, uint32_t place) {
    return (uint32_t *)(args->exchange.donations + source * args->exchange.bytes) +
           (size_t)place * args->migrant_words;
}

/* An item is a rank. Sorted, the keys are a shuffle of the ranks. */
SK_INLINE void sk_donor_key_item(const sk_deme_args *args, uint32_t item, sk_team team) {
    (void)team;
    sk_random random = sk_batch_random(&args->batch, item, SK_DRAW_DONOR);
    const uint64_t draw = sk_random_word(&random), tie = sk_random_word(&random);
    const sk_sort_key key = {draw, tie << 32 | item % args->batch.size};
    args->keys[item] = key;
}

/* The rank of a member's migrant. For random donors, their keys are sorted. */
SK_INLINE uint32_t sk_donor_rank(const sk_deme_args *args, uint32_t member, uint32_t migrant) {
    const uint32_t item = member * args->batch.size + migrant;
    if (args->traffic.donors == SK_DONATE_BEST)
        return migrant;
    if (args->traffic.donors == SK_DONATE_RANDOM)
        return (uint32_t)args->keys[item].minor;
    sk_random random = sk_batch_random(&args->batch, item, SK_DRAW_DONOR);
    return sk_tournament_winner(args->odds, args->batch.size, sk_random_word(&random));
}

/* An item is one of the `donated` migrants of a member. */
SK_INLINE void sk_donate_item(const sk_deme_args *args, uint32_t item, sk_team team) {
    const uint32_t member = item / args->donated, place = item % args->donated;
    const uint32_t index = sk_ranked(args, member, sk_donor_rank(args, member, place));
    uint32_t *migrant = sk_migrant(args, args->batch.members[member].local, place);
    SK_EACH_COLUMN (column, args->pool.row, SK_GENES) {
        sk_team_carry(team, migrant, sk_pool_cell(&args->pool, column, index),
                      args->pool.row.words[column]);
        migrant += args->pool.row.words[column];
    }
}

/* An item is a rank. Sorted, the keys are a shuffle of the slots with the elite at the end. */
SK_INLINE void sk_victim_key_item(const sk_deme_args *args, uint32_t item, sk_team team) {
    (void)team;
    sk_random random = sk_batch_random(&args->batch, item, SK_DRAW_VICTIM);
    const uint64_t draw = sk_random_word(&random), tie = sk_random_word(&random);
    const sk_sort_key key = {item % args->batch.size < args->elite ? UINT64_MAX : draw,
                             tie << 32 | args->order[sk_batch_index(&args->batch, item)]};
    args->keys[item] = key;
}

/* An item is one of a member's `most_arrivals`, and any victims' keys are sorted. Donors give in
 * turn; who begins changes with the epoch, so that a cap favours none. */
SK_INLINE void sk_receive_item(const sk_deme_args *args, uint32_t item, sk_team team) {
    const sk_exchange *exchange = &args->exchange;
    const uint32_t member = item / args->most_arrivals, arrival = item % args->most_arrivals;
    const uint32_t local = args->batch.members[member].local, size = args->batch.size;
    const uint32_t first = exchange->first[local], donors = exchange->first[local + 1] - first;
    if (arrival >= SK_ARRIVALS(args->traffic, donors, args->most_arrivals) ||
        (args->patience && args->stagnation[local].sheltered > 0))
        return;
    const uint32_t source = exchange->sources[first + (arrival + exchange->epoch) % donors];
    const uint32_t *migrant = sk_migrant(args, source, arrival / donors);
    const uint32_t index = args->traffic.replaces_worst
                               ? sk_ranked(args, member, size - 1 - arrival)
                               : local * size + (uint32_t)args->keys[member * size + arrival].minor;
    SK_EACH_COLUMN (column, args->pool.row, SK_GENES) {
        sk_team_carry(team, sk_pool_cell(&args->pool, column, index), migrant,
                      args->pool.row.words[column]);
        migrant += args->pool.row.words[column];
    }
}

#endif
