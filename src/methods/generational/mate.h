/* The ways of choosing parents other than a tournament in the whole deme, and the replacement in
 * which a child must win its slot. */
#ifndef SK_METHODS_GENERATIONAL_MATE_H
#define SK_METHODS_GENERATIONAL_MATE_H

#include "methods/generational/rank.h"

/* In these, an item is a rank, and the child is the one for the slot of that rank. */
typedef struct {
    uint32_t rank, start, slot; /* `start` is the deme's place in a pool */
    uint32_t *parents;
    sk_random random;
} sk_mating;

SK_INLINE sk_mating sk_mating_at(const sk_deme_args *args, uint32_t item) {
    const uint32_t size = args->batch.size, member = item / size, rank = item % size;
    const uint32_t start = args->batch.members[member].local * size,
                   slot = args->order[start + rank];
    const sk_mating own = {rank, start, slot, args->parents + 2 * ((size_t)member * size + slot),
                           sk_batch_random(&args->batch, member * size + slot, SK_DRAW_SELECT)};
    return own;
}

/* Keeps the slot as it is, if it `rests` and its deme is not about to be created afresh. */
SK_INLINE bool sk_keep_slot(const sk_deme_args *args, uint32_t item, const sk_mating *own,
                            bool rests) {
    own->parents[0] = own->start + own->slot;
    own->parents[1] = SK_CLONE;
    return rests && !sk_is_renewed(args, item / args->batch.size);
}

/* The ranks below the elite are cut into a stratum for each child, which draws its rival there. */
SK_INLINE bool sk_has_rival(const sk_deme_args *args, uint32_t item, uint32_t rank) {
    if (rank < args->elite)
        return false;
    const uint64_t open = args->batch.size - args->elite, place = rank - args->elite;
    const uint64_t stratum = ((place + 1) * args->offspring - 1) / open;
    sk_random random =
        sk_batch_random(&args->batch, item - rank + (uint32_t)stratum, SK_DRAW_RIVAL);
    return sk_random_in_stratum(&random, open, stratum, args->offspring) == place;
}

SK_INLINE void sk_choose_steadily_item(const sk_deme_args *args, uint32_t item, sk_team team) {
    (void)team;
    sk_mating own = sk_mating_at(args, item);
    if (sk_keep_slot(args, item, &own, !sk_has_rival(args, item, own.rank)))
        return;
    for (uint32_t i = 0; i < 2; i++)
        own.parents[i] = sk_ranked(
            args, item / args->batch.size,
            sk_tournament_winner(args->odds, args->batch.size, sk_random_word(&own.random)));
}

/* The neighbour that `better` others are ranked above. A small grid may have one cell twice. */
SK_INLINE uint32_t sk_ranked_neighbour(const sk_deme_args *args, const sk_mating *own,
                                       uint32_t better) {
    const uint32_t *neighbours = args->neighbours + (size_t)own->slot * args->neighbour_count;
    uint64_t least = 0, next = 0;
    for (uint32_t turn = 0; turn <= better; turn++, least = next + 1) {
        next = UINT64_MAX;
        for (uint32_t i = 0; i < args->neighbour_count; i++) {
            const uint64_t key = (uint64_t)args->ranks[own->start + neighbours[i]] << 32 | i;
            next = key >= least && key < next ? key : next;
        }
    }
    return own->start + neighbours[(uint32_t)next];
}

SK_INLINE void sk_choose_nearby_item(const sk_deme_args *args, uint32_t item, sk_team team) {
    (void)team;
    sk_mating own = sk_mating_at(args, item);
    if (sk_keep_slot(args, item, &own, own.rank < args->elite))
        return;
    for (uint32_t i = 0; i < 2; i++)
        own.parents[i] =
            sk_ranked_neighbour(args, &own,
                                sk_tournament_winner(args->near_odds, args->neighbour_count,
                                                     sk_random_word(&own.random)));
}

/* For differential evolution: the slot's own individual, and a tournament's winner. */
SK_INLINE void sk_choose_guide_item(const sk_deme_args *args, uint32_t item, sk_team team) {
    (void)team;
    sk_mating own = sk_mating_at(args, item);
    if (!sk_keep_slot(args, item, &own, own.rank < args->elite))
        own.parents[1] = sk_ranked(
            args, item / args->batch.size,
            sk_tournament_winner(args->odds, args->batch.size, sk_random_word(&own.random)));
}

/* The best of a tournament in one objective, which is drawn too. */
SK_INLINE uint32_t sk_specialist(const sk_deme_args *args, sk_mating *own) {
    const uint32_t objective = sk_random_below(&own->random, sk_objective_count(&args->pool));
    uint32_t winner = 0;
    sk_score best = {0, 0};
    for (uint32_t turn = 0; turn < args->tournament; turn++) {
        const uint32_t index = own->start + sk_random_below(&own->random, args->batch.size);
        const sk_score value = {sk_pool_objectives(&args->pool, index)[objective],
                                sk_pool_violation(&args->pool, index)};
        if (turn == 0 || sk_is_better(value, best)) {
            best = value;
            winner = index;
        }
    }
    return winner;
}

/* Hybrid sampling: half of the parents win by rank, which favours the middle of the front, and half
 * by one objective, as in Schaffer's VEGA, which favours its ends. */
SK_INLINE void sk_choose_hybrids_item(const sk_deme_args *args, uint32_t item, sk_team team) {
    (void)team;
    sk_mating own = sk_mating_at(args, item);
    for (uint32_t i = 0; i < 2; i++) {
        const uint32_t word = sk_random_word(&own.random);
        own.parents[i] = word & 1
                             ? sk_specialist(args, &own)
                             : sk_ranked(args, item / args->batch.size,
                                         sk_tournament_winner(args->odds, args->batch.size, word));
    }
}

/* An item is a scored child. The one that had its slot stays, if it is better and no duplicate. */
SK_INLINE void sk_replacement_item(const sk_deme_args *args, uint32_t item, sk_team team) {
    const uint32_t member = item / args->batch.size, index = sk_batch_index(&args->batch, item);
    const bool stays = !sk_is_renewed(args, member) &&
                       !(args->ranks[index] & SK_RANK_OF_DUPLICATE) &&
                       sk_is_better(sk_adjusted_score(args, &args->before, member, index),
                                    sk_adjusted_score(args, &args->pool, member, index));
    sk_team_sync(team);
    if (stays)
        sk_pool_copy(&args->pool, index, &args->before, index, team);
}

#endif
