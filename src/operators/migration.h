/* Migration of individuals. A donation is a list of migrants, each with its columns in turn. A deme
 * that takes fewer takes the first, so the best come first, and random ones in random order. */
#ifndef SK_OPERATORS_MIGRATION_H
#define SK_OPERATORS_MIGRATION_H

#include "operators/exchange.h"
#include "operators/ranking.h"
#include "operators/tournament.h"

typedef struct {
    uint32_t items;
    /* The caller sets these: */
    sk_traffic traffic;
    uint32_t most_arrivals; /* in one deme, in one epoch */
    uint32_t elite;         /* the best, which no migrant replaces */
    const uint32_t *odds;   /* of the tournaments that choose donors, if any do */

    sk_ranking ranking;
    sk_exchange exchange;
    uint32_t count; /* the most migrants that a deme of the batch gives or takes */
    uint32_t migrant_words;
} sk_migration;

SK_INLINE uint32_t *sk_migrant(const sk_migration *args, uint32_t source, uint32_t place) {
    return (uint32_t *)(args->exchange.donations + source * args->exchange.bytes) +
           (size_t)place * args->migrant_words;
}

/* An item is a rank. Sorted, the keys are a shuffle of the ranks. */
SK_INLINE void sk_donor_key_item(const sk_migration *args, uint32_t item, sk_team team) {
    (void)team;
    sk_random random = sk_batch_random(&args->ranking.batch, item, SK_DRAW_DONOR);
    const uint64_t draw = sk_random_word(&random), tie = sk_random_word(&random);
    const sk_sort_key key = {draw, tie << 32 | item % args->ranking.batch.size};
    args->ranking.keys[item] = key;
}

/* The rank of a member's migrant. For random donors, their keys are sorted. */
SK_INLINE uint32_t sk_donor_rank(const sk_migration *args, uint32_t member, uint32_t migrant) {
    const uint32_t item = member * args->ranking.batch.size + migrant;
    if (args->traffic.donors == SK_DONATE_BEST)
        return migrant;
    if (args->traffic.donors == SK_DONATE_RANDOM)
        return (uint32_t)args->ranking.keys[item].minor;
    sk_random random = sk_batch_random(&args->ranking.batch, item, SK_DRAW_DONOR);
    return sk_tournament_winner(args->odds, args->ranking.batch.size, sk_random_word(&random));
}

/* An item is one of the `count` migrants of a member. */
SK_INLINE void sk_donate_item(const sk_migration *args, uint32_t item, sk_team team) {
    const uint32_t member = item / args->count, place = item % args->count;
    const uint32_t index = sk_ranked(&args->ranking, member, sk_donor_rank(args, member, place));
    uint32_t *migrant = sk_migrant(args, args->ranking.batch.members[member].local, place);
    SK_EACH_COLUMN (column, args->ranking.pool.row) {
        sk_team_carry(team, migrant, sk_pool_cell(&args->ranking.pool, column, index),
                      args->ranking.pool.row.words[column]);
        migrant += args->ranking.pool.row.words[column];
    }
}

/* An item is a rank. Sorted, the keys are a shuffle of the slots with the elite at the end. */
SK_INLINE void sk_victim_key_item(const sk_migration *args, uint32_t item, sk_team team) {
    (void)team;
    sk_random random = sk_batch_random(&args->ranking.batch, item, SK_DRAW_VICTIM);
    const uint64_t draw = sk_random_word(&random), tie = sk_random_word(&random);
    const sk_sort_key key = {item % args->ranking.batch.size < args->elite ? UINT64_MAX : draw,
                             tie << 32 |
                                 args->ranking.order[sk_batch_index(&args->ranking.batch, item)]};
    args->ranking.keys[item] = key;
}

/* An item is one of a member's `count` arrivals, and any victims' keys are sorted. Donors give in
 * turn; who begins changes with the epoch, so that a cap favours none. */
SK_INLINE void sk_receive_item(const sk_migration *args, uint32_t item, sk_team team) {
    const sk_exchange *exchange = &args->exchange;
    const uint32_t member = item / args->count, arrival = item % args->count;
    const uint32_t local = args->ranking.batch.members[member].local,
                   size = args->ranking.batch.size;
    const uint32_t first = exchange->first[local], donors = exchange->first[local + 1] - first;
    if (arrival >= SK_ARRIVALS(args->traffic, donors, args->count) ||
        (args->ranking.stagnation && args->ranking.stagnation[local].sheltered > 0))
        return;
    const uint32_t source = exchange->sources[first + (arrival + exchange->epoch) % donors];
    const uint32_t *migrant = sk_migrant(args, source, arrival / donors);
    const uint32_t index =
        args->traffic.replaces_worst
            ? sk_ranked(&args->ranking, member, size - 1 - arrival)
            : local * size + (uint32_t)args->ranking.keys[member * size + arrival].minor;
    SK_EACH_COLUMN (column, args->ranking.pool.row) {
        sk_team_carry(team, sk_pool_cell(&args->ranking.pool, column, index), migrant,
                      args->ranking.pool.row.words[column]);
        migrant += args->ranking.pool.row.words[column];
    }
}

#ifndef __CUDACC__
size_t sk_donation_bytes(sk_traffic traffic, uint32_t most_arrivals, sk_row row);

/* Both queue their work, on demes that are ranked. Receiving ranks them again. */
void sk_donate_migrants(sk_migration migration, const sk_ranker *ranker, sk_ranking ranking,
                        const sk_exchange *exchange);
void sk_receive_migrants(sk_migration migration, const sk_ranker *ranker, sk_ranking ranking,
                         const sk_exchange *exchange);
#endif

#endif
