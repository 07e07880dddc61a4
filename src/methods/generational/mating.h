/* The ways of choosing parents, and the replacement in which a child must win its slot. */
#ifndef SK_METHODS_GENERATIONAL_MATING_H
#define SK_METHODS_GENERATIONAL_MATING_H

#include "genomes/genome.h"
#include "operators/ranking.h"
#include "operators/tournament.h"

/* All is in engine memory. Each kernel says what its items are. */
typedef struct {
    uint32_t items;
    sk_ranking ranking;      /* of the parents; but for replacement, its pool is the children's */
    sk_pool other;           /* for replacement, the parents; for recall, the size archive */
    uint32_t *parents;       /* see sk_offspring */
    const uint32_t *renewed; /* NULL, or see sk_restarts */
    const uint32_t *odds;    /* see sk_tournament_odds() */
    float span, root;        /* the rank with odds of p is about span * (1 - p^root) */
    uint32_t elite, offspring, tournament;
    uint32_t places, recalled; /* of a front; and the children whose mother is from it */
    uint32_t neighbour_count;
    const uint32_t *neighbours, *near_odds;
} sk_mating_args;

SK_INLINE bool sk_is_renewed(const sk_mating_args *args, uint32_t member) {
    return args->renewed && args->renewed[args->ranking.batch.members[member].local];
}

SK_INLINE uint32_t sk_winner(const sk_mating_args *args, uint32_t member, uint32_t word) {
    return sk_ranked(&args->ranking, member,
                     sk_tournament_winner(args->odds, args->ranking.batch.size, word));
}

/* An item is one of a child's two parents. The first slots go to the elite. */
SK_INLINE void sk_choose_item(const sk_mating_args *args, uint32_t item, sk_team team) {
    (void)team;
    const uint32_t size = args->ranking.batch.size, member = item / 2 / size,
                   slot = item / 2 % size;
    if (slot < args->elite && !sk_is_renewed(args, member)) {
        args->parents[item] = item % 2 ? SK_CLONE : sk_ranked(&args->ranking, member, slot);
        return;
    }
    sk_random random = sk_batch_random(&args->ranking.batch, item / 2, SK_DRAW_SELECT);
    const uint32_t first = sk_random_word(&random), second = sk_random_word(&random);
    args->parents[item] = sk_winner(args, member, item % 2 ? second : first);
}

/* In the next four kernels, an item is a rank, and the child is the one for the slot of that rank.
 */
typedef struct {
    uint32_t rank, start, slot; /* `start` is the deme's place in a pool */
    uint32_t *parents;
    sk_random random;
} sk_mating;

SK_INLINE sk_mating sk_mating_at(const sk_mating_args *args, uint32_t item) {
    const uint32_t size = args->ranking.batch.size, member = item / size, rank = item % size;
    const uint32_t start = args->ranking.batch.members[member].local * size,
                   slot = args->ranking.order[start + rank];
    const sk_mating self = {
        rank, start, slot, args->parents + 2 * ((size_t)member * size + slot),
        sk_batch_random(&args->ranking.batch, member * size + slot, SK_DRAW_SELECT)};
    return self;
}

/* Keeps the slot as it is, if it `rests` and its deme is not about to be created afresh. */
SK_INLINE bool sk_keep_slot(const sk_mating_args *args, uint32_t item, const sk_mating *self,
                            bool rests) {
    self->parents[0] = self->start + self->slot;
    self->parents[1] = SK_CLONE;
    return rests && !sk_is_renewed(args, item / args->ranking.batch.size);
}

/* The ranks below the elite are cut into a stratum for each child, which draws its rival there. */
SK_INLINE bool sk_has_rival(const sk_mating_args *args, uint32_t item, uint32_t rank) {
    if (rank < args->elite)
        return false;
    const uint64_t open = args->ranking.batch.size - args->elite, place = rank - args->elite;
    const uint64_t stratum = ((place + 1) * args->offspring - 1) / open;
    sk_random random =
        sk_batch_random(&args->ranking.batch, item - rank + (uint32_t)stratum, SK_DRAW_RIVAL);
    return sk_random_in_stratum(&random, open, stratum, args->offspring) == place;
}

SK_INLINE void sk_choose_steadily_item(const sk_mating_args *args, uint32_t item, sk_team team) {
    (void)team;
    sk_mating self = sk_mating_at(args, item);
    if (sk_keep_slot(args, item, &self, !sk_has_rival(args, item, self.rank)))
        return;
    for (uint32_t i = 0; i < 2; i++)
        self.parents[i] =
            sk_winner(args, item / args->ranking.batch.size, sk_random_word(&self.random));
}

/* The neighbour that `better` others are ranked above. A small grid may have one cell twice. */
SK_INLINE uint32_t sk_ranked_neighbour(const sk_mating_args *args, const sk_mating *self,
                                       uint32_t better) {
    const uint32_t *neighbours = args->neighbours + (size_t)self->slot * args->neighbour_count;
    uint64_t least = 0, next = 0;
    for (uint32_t turn = 0; turn <= better; turn++, least = next + 1) {
        next = UINT64_MAX;
        for (uint32_t i = 0; i < args->neighbour_count; i++) {
            const uint64_t key =
                (uint64_t)args->ranking.ranks[self->start + neighbours[i]] << 32 | i;
            next = key >= least && key < next ? key : next;
        }
    }
    return self->start + neighbours[(uint32_t)next];
}

SK_INLINE void sk_choose_nearby_item(const sk_mating_args *args, uint32_t item, sk_team team) {
    (void)team;
    sk_mating self = sk_mating_at(args, item);
    if (sk_keep_slot(args, item, &self, self.rank < args->elite))
        return;
    for (uint32_t i = 0; i < 2; i++)
        self.parents[i] =
            sk_ranked_neighbour(args, &self,
                                sk_tournament_winner(args->near_odds, args->neighbour_count,
                                                     sk_random_word(&self.random)));
}

/* For differential evolution: the slot's own individual, and a tournament's winner. */
SK_INLINE void sk_choose_guide_item(const sk_mating_args *args, uint32_t item, sk_team team) {
    (void)team;
    sk_mating self = sk_mating_at(args, item);
    if (!sk_keep_slot(args, item, &self, self.rank < args->elite))
        self.parents[1] =
            sk_winner(args, item / args->ranking.batch.size, sk_random_word(&self.random));
}

/* The best of a tournament in one objective, which is drawn too. */
SK_INLINE uint32_t sk_specialist(const sk_mating_args *args, sk_mating *self) {
    const uint32_t objective =
        sk_random_below(&self->random, sk_objective_count(&args->ranking.pool));
    uint32_t winner = 0;
    sk_score best = {0, 0};
    for (uint32_t turn = 0; turn < args->tournament; turn++) {
        const uint32_t index =
            self->start + sk_random_below(&self->random, args->ranking.batch.size);
        const sk_score value = {sk_pool_objectives(&args->ranking.pool, index)[objective],
                                sk_pool_violation(&args->ranking.pool, index)};
        if (turn == 0 || sk_is_better(value, best)) {
            best = value;
            winner = index;
        }
    }
    return winner;
}

/* Hybrid sampling: half of the parents win by rank, which favours the middle of the front, and half
 * by one objective, as in Schaffer's VEGA, which favours its ends. */
SK_INLINE void sk_choose_hybrids_item(const sk_mating_args *args, uint32_t item, sk_team team) {
    (void)team;
    sk_mating self = sk_mating_at(args, item);
    for (uint32_t i = 0; i < 2; i++) {
        const uint32_t word = sk_random_word(&self.random);
        self.parents[i] = word & 1 ? sk_specialist(args, &self)
                                   : sk_winner(args, item / args->ranking.batch.size, word);
    }
}

/* The best that a front has at this place or below; UINT32_MAX if it has none. */
SK_INLINE uint32_t sk_best_up_to(const sk_mating_args *args, uint32_t member, uint32_t place) {
    const uint32_t first = args->ranking.batch.members[member].local * args->places;
    uint32_t best = UINT32_MAX;
    double least = HUGE_VAL;
    for (uint32_t index = first; index <= first + place; index++) {
        const double fitness = args->other.sizes[index]
                                   ? sk_handicapped(&args->other, index, 1, args->ranking.units)
                                   : HUGE_VAL;
        best = fitness < least ? index : best;
        least = SK_MIN(fitness, least);
    }
    return best;
}

/* A deme's trees grow as they improve, and soon none is left that one change would turn into a
 * short law. So some children have a mother from the front that is smaller than the deme's leader.
 * Each size is then a niche, whose best goes on improving.
 *
 * An item is one of a member's last `recalled` children, whose parents have been chosen. Its new
 * mother is copied over one of the worst of the parents' generation. */
SK_INLINE void sk_recall_item(const sk_mating_args *args, uint32_t item, sk_team team) {
    const uint32_t size = args->ranking.batch.size, member = item / args->recalled,
                   slot = size - 1 - item % args->recalled, child = member * size + slot;
    const uint32_t places =
        sk_front_place(args->ranking.pool.sizes[sk_ranked(&args->ranking, member, 0)]);
    sk_random random = sk_batch_random(&args->ranking.batch, child, SK_DRAW_RECALL);
    const uint32_t place = sk_random_below(&random, SK_MAX(places, 1u));
    const uint32_t mother = sk_best_up_to(args, member, place),
                   row = sk_ranked(&args->ranking, member, slot);
    if (mother == UINT32_MAX)
        return;
    sk_pool_copy(&args->ranking.pool, row, &args->other, mother, team);
    if (team.lane == 0)
        args->parents[2 * (size_t)child] = row;
}

/* An item is a scored child. The one that had its slot stays, if it is better and no duplicate. */
SK_INLINE void sk_replacement_item(const sk_mating_args *args, uint32_t item, sk_team team) {
    const uint32_t member = item / args->ranking.batch.size,
                   index = sk_batch_index(&args->ranking.batch, item);
    const bool stays =
        !sk_is_renewed(args, member) && !(args->ranking.ranks[index] & SK_RANK_OF_DUPLICATE) &&
        sk_is_better(sk_adjusted_score(&args->ranking, &args->other, member, index),
                     sk_adjusted_score(&args->ranking, &args->ranking.pool, member, index));
    sk_team_sync(team);
    if (stays)
        sk_pool_copy(&args->ranking.pool, index, &args->other, index, team);
}

#endif
