/* Breeding from a deme's front. A deme's trees grow as they improve, and soon none is left that one
 * change would turn into a short law. So some children have a mother from the front that is smaller
 * than the deme's leader. Each size is then a niche, whose best goes on improving. */
#ifndef SK_METHODS_GENERATIONAL_RECALL_H
#define SK_METHODS_GENERATIONAL_RECALL_H

#include "methods/generational/rank.h"

/* The best that a front has at this place or below; UINT32_MAX if it has none. */
SK_INLINE uint32_t sk_best_up_to(const sk_deme_args *args, uint32_t member, uint32_t place) {
    const uint32_t first = args->batch.members[member].local * args->places;
    uint32_t best = UINT32_MAX;
    double least = HUGE_VAL;
    for (uint32_t index = first; index <= first + place; index++) {
        const double standing = args->fronts.sizes[index]
                                    ? sk_handicapped(&args->fronts, index, 1, args->units)
                                    : HUGE_VAL;
        best = standing < least ? index : best;
        least = SK_MIN(standing, least);
    }
    return best;
}

/* An item is one of a member's last `recalled` children, whose parents have been chosen. Its new
 * mother is copied over one of the worst of the parents' generation. */
SK_INLINE void sk_recall_item(const sk_deme_args *args, uint32_t item, sk_team team) {
    const uint32_t size = args->batch.size, member = item / args->recalled,
                   slot = size - 1 - item % args->recalled, child = member * size + slot;
    const uint32_t places = sk_front_place(args->pool.sizes[sk_ranked(args, member, 0)]);
    sk_random random = sk_batch_random(&args->batch, child, SK_DRAW_RECALL);
    const uint32_t place = sk_random_below(&random, SK_MAX(places, 1u));
    const uint32_t mother = sk_best_up_to(args, member, place),
                   room = sk_ranked(args, member, slot);
    if (mother == UINT32_MAX)
        return;
    sk_pool_copy(&args->pool, room, &args->fronts, mother, team);
    if (team.lane == 0)
        args->parents[2 * (size_t)child] = room;
}

#endif
