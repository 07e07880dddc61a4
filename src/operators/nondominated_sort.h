/* A non-dominated sort orders individuals of several objectives: those that hold a pool's places,
 * and perhaps challengers from another pool, who then take the losers' places.
 *
 * The kernels here compare every pair, which suits a GPU; lexical_sort.h has a CPU's way. Of
 * entrants with the same objectives, all but the first are duplicates, and come last. */
#ifndef SK_OPERATORS_NONDOMINATED_SORT_H
#define SK_OPERATORS_NONDOMINATED_SORT_H

#include "operators/sort_keys.h"

typedef enum {
    SK_BY_FRONTS, /* NSGA-II: by front, and then the least crowded first */
    SK_BY_PDDR,   /* by q + 1 / (p + 1), where q dominate it and it dominates p; then likewise */
    SK_BY_ARCHIVE /* as by fronts, but only the first front holds places */
} sk_ordering;

/* How an entrant stands against the others. */
typedef struct {
    uint32_t above, below; /* those that dominate it, and that it dominates */
    uint32_t front;        /* from 0; SK_NO_FRONT if it is beyond those that are wanted */
    uint32_t is_out;       /* a duplicate, or an empty place */
} sk_entrant;

enum { SK_NO_FRONT = 1 << 15, SK_MOST_ENTRANTS = 1 << 15 };

/* The entrants are the holders and then the challengers. Where nothing else is said, an item is an
 * entrant of a member. */
typedef struct {
    uint32_t items;
    sk_batch batch;
    /* The objectives, and then any violation. An infeasible individual is the worst in every
     * objective, so any with less violation dominates it. */
    uint32_t dimensions;
    uint32_t ordering;
    sk_pool holders, challengers;
    uint32_t places, count; /* of each deme: its holders, and all its entrants */
    double *points;         /* for each member, for each objective, for each entrant */
    sk_entrant *entrants;
    uint32_t *lists; /* a word for each entrant */
    sk_sort_key *keys;
    uint32_t skipped; /* empty places after those, which only the numbers of draws count */
} sk_nondominated_sort;

SK_INLINE bool sk_has_front(sk_entrant entrant) {
    return !entrant.is_out && entrant.front != SK_NO_FRONT;
}

SK_INLINE double *sk_points_of(const sk_nondominated_sort *args, uint32_t member) {
    return args->points + (size_t)member * args->dimensions * args->count;
}

/* An empty place is the worst in all objectives. */
SK_INLINE void sk_gather_points_item(const sk_nondominated_sort *args, uint32_t item,
                                     sk_team team) {
    (void)team;
    const uint32_t member = item / args->count, self = item % args->count;
    const uint32_t local = args->batch.members[member].local;
    const sk_pool *pool = self < args->places ? &args->holders : &args->challengers;
    const uint32_t index = self < args->places
                               ? local * args->places + self
                               : local * (args->count - args->places) + self - args->places;
    const bool is_empty = pool->sizes[index] == 0;
    for (uint32_t i = 0; i < args->dimensions; i++)
        sk_points_of(args, member)[i * args->count + self] =
            is_empty                       ? HUGE_VAL
            : i < sk_objective_count(pool) ? sk_pool_objectives(pool, index)[i]
                                           : pool->violation[index];
    args->entrants[item].is_out = is_empty;
}

/* Bit 0 says that `a` is better in some objective, and bit 1 that `b` is. */
enum { SK_EQUALS, SK_DOMINATES, SK_IS_DOMINATED };

SK_INLINE uint32_t sk_compare(const double *points, uint32_t count, uint32_t objectives, uint32_t a,
                              uint32_t b) {
    const double *second = points + count;
    uint32_t relation = ((points[a] < points[b]) | (second[a] < second[b])) |
                        ((points[b] < points[a]) | (second[b] < second[a])) << 1;
    for (uint32_t objective = 2; objective < objectives; objective++) {
        const double *values = points + (size_t)objective * count;
        relation |= (values[a] < values[b]) | (values[b] < values[a]) << 1;
    }
    return relation;
}

/* Counts an entrant's relations with some others, in 16 bits for each. */
SK_INLINE uint64_t sk_relations(const double *points, uint32_t count, uint32_t objectives,
                                uint32_t self, sk_index_range others, sk_team team) {
    uint64_t counts = 0;
    for (uint32_t other = others.from + team.lane; other < others.to; other += team.lanes)
        counts += (uint64_t)1 << 16 * sk_compare(points, count, objectives, self, other);
    return counts;
}

/* Only earlier equals count. */
SK_INLINE uint64_t sk_all_relations(const sk_nondominated_sort *args, uint32_t objectives,
                                    uint32_t item, sk_team team) {
    const double *points = sk_points_of(args, item / args->count);
    const uint32_t self = item % args->count;
    const sk_index_range earlier = {0, self}, later = {self + 1, args->count};
    return sk_relations(points, args->count, objectives, self, earlier, team) +
           (sk_relations(points, args->count, objectives, self, later, team) >> 16 << 16);
}

/* Two objectives, which is usual, get loops of their own. */
SK_INLINE void sk_dominance_item(const sk_nondominated_sort *args, uint32_t item, sk_team team) {
    const uint32_t objectives = args->dimensions;
    const int64_t all = sk_team_total(
        team, (int64_t)(objectives == 2 ? sk_all_relations(args, 2, item, team)
                                        : sk_all_relations(args, objectives, item, team)));
    sk_entrant *entrant = &args->entrants[item];
    if (team.lane == 0) {
        entrant->above = all >> 16 * SK_IS_DOMINATED & 0xFFFF;
        entrant->below = all >> 16 * SK_DOMINATES & 0xFFFF;
        entrant->front = entrant->above ? SK_NO_FRONT : 0;
        entrant->is_out |= (all >> 16 * SK_EQUALS & 0xFFFF) != 0;
    }
}

/* Adds the values of the lanes that say yes to a list, and gives its new length. */
SK_INLINE uint32_t sk_append(uint32_t *list, uint32_t length, bool yes, uint32_t value,
                             sk_team team) {
    const uint32_t set = sk_team_vote(team, yes);
    if (yes)
        list[length + sk_team_count(team, sk_team_so_far(team, set)) - 1] = value;
    return length + sk_team_count(team, set);
}

SK_INLINE uint32_t sk_listed_above(const double *points, uint32_t count, uint32_t objectives,
                                   uint32_t self, const uint32_t *list, uint32_t length) {
    uint32_t above = 0;
    SK_UNROLLED_BY(16) for (uint32_t i = 0; i < length; i++) {
        above += sk_compare(points, count, objectives, self, list[i]) == SK_IS_DOMINATED;
    }
    return above;
}

/* Deb's sort. An item is a member. Each front is listed, and taken off the counts of those that it
 * dominates, until the places are filled. */
SK_INLINE void sk_peel_fronts_item(const sk_nondominated_sort *args, uint32_t item, sk_team team) {
    const double *points = sk_points_of(args, item);
    sk_entrant *entrants = args->entrants + (size_t)item * args->count;
    uint32_t *list = args->lists + (size_t)item * args->count;
    const uint32_t objectives = args->dimensions;
    for (uint32_t front = 0, filled = 0, listed = 0;; front++) {
        uint32_t length = 0;
        SK_TEAM_ROUNDS (self, team, args->count) {
            const bool is_in = self < args->count && entrants[self].front == front;
            length = sk_append(list, length, is_in, self, team);
            filled += sk_team_count(team, sk_team_vote(team, is_in && !entrants[self].is_out));
        }
        listed += length;
        if (filled >= args->places || listed == args->count)
            return;
        sk_team_sync(team);
        SK_TEAM_FOR (self, team, args->count) {
            uint32_t above = entrants[self].above;
            if (above == 0)
                continue;
            above -= objectives == 2
                         ? sk_listed_above(points, args->count, 2, self, list, length)
                         : sk_listed_above(points, args->count, objectives, self, list, length);
            entrants[self].above = above;
            entrants[self].front = above ? SK_NO_FRONT : front + 1;
        }
        sk_team_sync(team);
    }
}

/* The least of all the lanes' values, none of which is NaN. */
SK_INLINE double sk_least_of(sk_team team, double value) {
    for (uint32_t partner = 1; partner < team.lanes; partner *= 2) {
        const double other = SK_IN_WARP(team, __shfl_xor_sync(SK_ALL_LANES, value, partner), value);
        value = SK_MIN(value, other);
    }
    return value;
}

SK_INLINE double sk_share_of_extent(double gap, double extent) {
    return !(gap < HUGE_VAL) ? HUGE_VAL : extent > 0 ? gap / extent : 0;
}

/* The gap between an entrant's neighbours on its front in one objective, as a share of the front's
 * extent; infinite at either end. */
SK_INLINE double sk_gap_around(const sk_nondominated_sort *args, const sk_entrant *entrants,
                               const double *values, uint32_t self, sk_team team) {
    const uint32_t front = entrants[self].front;
    const double value = values[self];
    double below = -HUGE_VAL, above = HUGE_VAL, least = value, most = value;
    SK_TEAM_FOR (other, team, args->count) {
        if (entrants[other].front != front || entrants[other].is_out || other == self)
            continue;
        const double theirs = values[other];
        const bool is_before = (theirs < value) | ((theirs == value) & (other < self));
        const double low = is_before ? theirs : -HUGE_VAL, high = is_before ? HUGE_VAL : theirs;
        below = SK_MAX(below, low);
        above = SK_MIN(above, high);
        least = SK_MIN(least, theirs);
        most = SK_MAX(most, theirs);
    }
    const double gap = sk_least_of(team, above) + sk_least_of(team, -below),
                 extent = -sk_least_of(team, -most) - sk_least_of(team, least);
    return sk_share_of_extent(gap, extent);
}

/* A key's last word is the entrant. Under PDDR-FF the ends of the first front lead, as selection by
 * each objective alone would have them. */
SK_INLINE sk_sort_key sk_key_of_entrant(const sk_nondominated_sort *args, uint32_t item,
                                        double crowding) {
    const uint32_t member = item / args->count, self = item % args->count;
    const sk_entrant entrant = args->entrants[item];
    const uint32_t pddr =
        crowding == HUGE_VAL ? 0 : entrant.above << 16 | (SK_MOST_ENTRANTS - entrant.below);
    const uint64_t level = args->ordering == SK_BY_PDDR ? pddr : entrant.front;
    sk_random random =
        sk_random_at(args->batch.seed, args->batch.members[member].deme, args->batch.generation,
                     self < args->places ? self : self + args->skipped, SK_DRAW_TIE);
    const sk_sort_key key = {(entrant.is_out ? SK_DUPLICATE : 0) | level << 32 |
                                 ~sk_float_bits((float)crowding),
                             (uint64_t)sk_random_word(&random) << 32 | self};
    return key;
}

SK_INLINE void sk_nondominated_sort_key_item(const sk_nondominated_sort *args, uint32_t item,
                                             sk_team team) {
    const uint32_t member = item / args->count, self = item % args->count;
    const sk_entrant *entrants = args->entrants + (size_t)member * args->count;
    const bool has_front = sk_has_front(entrants[self]);
    double crowding = 0;
    for (uint32_t objective = 0; has_front && objective < sk_objective_count(&args->holders);
         objective++)
        crowding +=
            sk_gap_around(args, entrants,
                          sk_points_of(args, member) + (size_t)objective * args->count, self, team);
    const sk_sort_key key = sk_key_of_entrant(args, item, crowding);
    if (team.lane == 0)
        args->keys[item] = key;
}

/* A place is kept, emptied, or taken by the entrant whose number it is given. */
#define SK_KEPT UINT32_MAX
#define SK_EMPTIED (UINT32_MAX - 1)

/* An item is a member, and the keys are sorted. It leaves an outcome for each place in `lists`: the
 * best challenger gets the first place that is lost, and so on. */
SK_INLINE void sk_assign_places_item(const sk_nondominated_sort *args, uint32_t item,
                                     sk_team team) {
    const sk_sort_key *keys = args->keys + (size_t)item * args->count;
    uint32_t *outcomes = args->lists + (size_t)item * args->count,
             *winners = outcomes + args->places;
    uint32_t coming = 0, lost = 0;
    SK_TEAM_FOR (place, team, args->places)
        outcomes[place] = SK_EMPTIED;
    sk_team_sync(team);
    SK_TEAM_ROUNDS (rank, team, args->places) {
        const sk_sort_key key = keys[sk_team_within(team, rank, args->places)];
        const uint32_t self = (uint32_t)key.minor;
        const bool wins =
            rank < args->places && (args->ordering != SK_BY_ARCHIVE || key.major >> 32 == 0);
        if (wins && self < args->places)
            outcomes[self] = SK_KEPT;
        coming = sk_append(winners, coming, wins && self >= args->places, self, team);
    }
    sk_team_sync(team);
    SK_TEAM_ROUNDS (place, team, args->places) {
        const bool is_lost = place < args->places && outcomes[place] == SK_EMPTIED;
        const uint32_t set = sk_team_vote(team, is_lost);
        const uint32_t turn = lost + sk_team_count(team, sk_team_so_far(team, set)) - 1;
        if (is_lost && turn < coming)
            outcomes[place] = winners[turn];
        lost += sk_team_count(team, set);
    }
}

/* An item is a place of a member. */
SK_INLINE void sk_fill_place_item(const sk_nondominated_sort *args, uint32_t item, sk_team team) {
    const uint32_t member = item / args->places, place = item % args->places;
    const uint32_t local = args->batch.members[member].local, index = local * args->places + place;
    const uint32_t outcome = args->lists[(size_t)member * args->count + place];
    if (outcome == SK_EMPTIED && team.lane == 0)
        args->holders.sizes[index] = 0;
    if (outcome < SK_EMPTIED)
        sk_pool_copy(&args->holders, index, &args->challengers,
                     local * (args->count - args->places) + outcome - args->places, team);
}

#endif
