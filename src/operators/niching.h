/* NSGA-III's order within a front, which takes the place of crowding where objectives are many.
 *
 * The objectives are scaled to the first front's extent, and each entrant joins the *niche* of the
 * nearest reference direction. Each niche's best comes first. The rest follow by their distance
 * from those before them, which spreads them over a front that meets only some directions.
 *
 * The four kernels run in their order here, with one thread for each item. */
#ifndef SK_OPERATORS_NICHING_H
#define SK_OPERATORS_NICHING_H

#include "operators/nondominated_sort.h"

/* In a niche, a step away from its direction costs as much as so many along it. This is MOEA/D's
 * penalty, as in Yuan's theta-DEA. NSGA-III's own counts only the step away, and converges less. */
#define SK_NICHE_PENALTY 5.0

typedef struct sk_niche {
    double cost;
    uint32_t direction;
    uint32_t leads;
} sk_niche;

/* The entrants have their fronts. But for the first kernel, an item is an entrant of a member. */
typedef struct sk_niching {
    uint32_t items;
    uint32_t objectives, dimensions, count; /* see sk_nondominated_sort, and for the next two */
    double *points;                         /* their objectives are scaled in place */
    const sk_entrant *entrants;
    const double *directions;
    uint32_t direction_count;
    sk_niche *niches;
    sk_sort_key *keys;
} sk_niching;

SK_INLINE double *sk_niching_values(const sk_niching *args, uint32_t member, uint32_t objective) {
    return args->points + ((size_t)member * args->dimensions + objective) * args->count;
}

/* Whether an entrant is feasible, and its front is wanted. */
SK_INLINE bool sk_has_niche(const sk_niching *args, uint32_t member, uint32_t self) {
    return sk_has_front(args->entrants[(size_t)member * args->count + self]) &&
           sk_niching_values(args, member, 0)[self] < HUGE_VAL;
}

SK_INLINE bool sk_is_on_first_front(const sk_niching *args, uint32_t member, uint32_t self) {
    return sk_has_niche(args, member, self) &&
           args->entrants[(size_t)member * args->count + self].front == 0;
}

/* Gives an objective a least value of 0, and a mean of 1. Halving keeps the range finite. */
SK_INLINE void sk_standardise_objective(const sk_niching *args, uint32_t member,
                                        uint32_t objective) {
    double *values = sk_niching_values(args, member, objective), least = HUGE_VAL, mean = 0;
    uint32_t count = 0;
    for (uint32_t k = 0; k < args->count; k++)
        if (sk_has_niche(args, member, k)) {
            least = SK_MIN(least, values[k] / 2);
            count++;
        }
    for (uint32_t k = 0; k < args->count; k++)
        if (sk_has_niche(args, member, k))
            mean += (values[k] / 2 - least) / count;
    for (uint32_t k = 0; k < args->count; k++)
        if (sk_has_niche(args, member, k))
            values[k] = mean > 0 ? (values[k] / 2 - least) / mean : 0;
}

/* The corner of the first front that is nearest to an objective's axis; or `count` if there is no
 * front. Its length counts a little, or one that has merely not converged could be taken. */
SK_INLINE uint32_t sk_corner_of(const sk_niching *args, uint32_t member, uint32_t axis) {
    uint32_t corner = args->count;
    double least = HUGE_VAL;
    for (uint32_t k = 0; k < args->count; k++) {
        if (!sk_is_on_first_front(args, member, k))
            continue;
        double squares = 0;
        for (uint32_t i = 0; i < args->objectives; i++) {
            const double value = sk_niching_values(args, member, i)[k];
            squares += i == axis ? 0 : value * value;
        }
        const double distance = sqrt(squares) + 0.01 * sk_niching_values(args, member, axis)[k];
        corner = distance < least ? k : corner;
        least = SK_MIN(least, distance);
    }
    return corner;
}

/* An item is a member. It scales each objective so that the corners reach from 0 to 1, but never
 * by less than its mean, lest a front that is still small should shrink further. */
SK_INLINE void sk_scale_objectives_item(const sk_niching *args, uint32_t item, sk_team team) {
    (void)team;
    double extents[SK_MOST_OBJECTIVES];
    for (uint32_t i = 0; i < args->objectives; i++) {
        sk_standardise_objective(args, item, i);
        extents[i] = 1;
    }
    for (uint32_t axis = 0; axis < args->objectives; axis++) {
        const uint32_t corner = sk_corner_of(args, item, axis);
        for (uint32_t i = 0; corner < args->count && i < args->objectives; i++)
            extents[i] = SK_MAX(extents[i], sk_niching_values(args, item, i)[corner]);
    }
    for (uint32_t i = 0; i < args->objectives; i++)
        for (uint32_t k = 0; k < args->count; k++)
            sk_niching_values(args, item, i)[k] /= extents[i];
}

/* On an axis the penalty is far higher, so that the front keeps its corners. */
SK_INLINE void sk_join_niche_item(const sk_niching *args, uint32_t item, sk_team team) {
    (void)team;
    const uint32_t member = item / args->count, self = item % args->count;
    sk_niche niche = {HUGE_VAL, UINT32_MAX, false};
    if (sk_has_niche(args, member, self)) {
        double point[SK_MOST_OBJECTIVES], along = -1;
        for (uint32_t i = 0; i < args->objectives; i++)
            point[i] = sk_niching_values(args, member, i)[self];
        for (uint32_t k = 0; k < args->direction_count; k++) {
            double length = 0;
            for (uint32_t i = 0; i < args->objectives; i++)
                length += point[i] * args->directions[k * args->objectives + i];
            niche.direction = length > along ? k : niche.direction;
            along = SK_MAX(along, length);
        }
        double squares = 0, penalty = SK_NICHE_PENALTY;
        for (uint32_t i = 0; i < args->objectives; i++) {
            const double share = args->directions[niche.direction * args->objectives + i],
                         away = point[i] - along * share;
            squares += away * away;
            penalty *= share == 1 ? 10 : 1;
        }
        niche.cost = along + penalty * sqrt(squares);
    }
    args->niches[item] = niche;
}

/* Of two items of one member: by front, then by cost, and then by number. */
SK_INLINE bool sk_is_ahead_in_niches(const sk_niching *args, uint32_t a, uint32_t b) {
    const uint32_t first = args->entrants[a].front, second = args->entrants[b].front;
    const double one = args->niches[a].cost, other = args->niches[b].cost;
    return first != second ? first < second : one != other ? one < other : a < b;
}

SK_INLINE void sk_lead_niche_item(const sk_niching *args, uint32_t item, sk_team team) {
    (void)team;
    const uint32_t first = item - item % args->count, direction = args->niches[item].direction;
    bool leads = direction != UINT32_MAX;
    for (uint32_t other = first; leads && other < first + args->count; other++)
        leads =
            args->niches[other].direction != direction || !sk_is_ahead_in_niches(args, other, item);
    args->niches[item].leads = leads;
}

/* The squared distance to the nearest that leads a niche, or is ahead. */
SK_INLINE double sk_isolation_of(const sk_niching *args, uint32_t item) {
    const uint32_t member = item / args->count, self = item % args->count, first = item - self;
    double least = HUGE_VAL;
    for (uint32_t k = 0; k < args->count; k++) {
        if (args->niches[first + k].direction == UINT32_MAX ||
            !(args->niches[first + k].leads || sk_is_ahead_in_niches(args, first + k, item)))
            continue;
        double squares = 0;
        for (uint32_t i = 0; i < args->objectives; i++) {
            const double *values = sk_niching_values(args, member, i);
            squares += (values[k] - values[self]) * (values[k] - values[self]);
        }
        least = SK_MIN(least, squares);
    }
    return least;
}

/* The key is for SK_BY_ARCHIVE, under which all but duplicates and empty places may win. */
SK_INLINE void sk_niche_key_item(const sk_niching *args, uint32_t item, sk_team team) {
    (void)team;
    const sk_entrant entrant = args->entrants[item];
    const sk_niche niche = args->niches[item];
    const uint32_t order = niche.direction == UINT32_MAX ? 0
                           : niche.leads                 ? sk_float_bits((float)niche.cost)
                                         : ~sk_float_bits((float)sk_isolation_of(args, item));
    const sk_sort_key key = {entrant.is_out ? SK_DUPLICATE : 2 * entrant.front + !niche.leads,
                             (uint64_t)order << 32 | item % args->count};
    args->keys[item] = key;
}

#endif
