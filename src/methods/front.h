/* A deme's front: the best individual that it has had of each size. */
#ifndef SK_METHODS_FRONT_H
#define SK_METHODS_FRONT_H

#include "eval/form.h"
#include "methods/fitness.h"

/* Each size up to 64 has its own place, and each doubling after that has 16. */
SK_INLINE uint32_t sk_front_place(uint32_t size) {
    uint32_t place = 0;
    for (size--; size >= 64; size /= 2)
        place += 16;
    return place ? place + 32 + size / 2 : size;
}

/* A fitness, worsened by a factor. The floor keeps the factor at work where fitness is 0. */
SK_INLINE double sk_worsened(double fitness, double factor, sk_units units) {
    return sk_canonical_fitness(fitness + (sk_excess(units, fitness) * units.reach + units.floor) *
                                              (factor - 1));
}

/* An individual's fitness, worsened by a factor and by any handicap. */
SK_INLINE double sk_handicapped(const sk_pool *pool, uint32_t index, double factor,
                                sk_units units) {
    if (pool->handicap)
        factor *= 1 + (double)pool->handicap[index];
    return sk_worsened(pool->fitness[index], factor, units);
}

/* What a fitness from an earlier generation is worth. */
typedef struct {
    bool forgets; /* nothing */
    double doubt; /* the share by which it may have been lucky in its sample */
    double least; /* with any doubt, it counts as this much at least */
} sk_memory_rule;

SK_INLINE double sk_remembered(sk_memory_rule rule, sk_units units, double fitness) {
    if (rule.forgets)
        return HUGE_VAL;
    const double excess = sk_excess(units, fitness);
    return rule.doubt > 0 ? fitness + SK_MAX(excess * rule.doubt, rule.least - excess) : fitness;
}

/* Of equals, the first in the pool is the better. */
typedef struct {
    double fitness;
    uint32_t index;
} sk_contender;

/* Each chunk of so many slots first finds its own best for every place. */
enum { SK_FRONT_CHUNK = 256 };

typedef struct {
    uint32_t items, places;
    sk_batch batch;
    sk_pool pool;
    sk_pool fronts;           /* `places` for each local deme; an empty one has a size of 0 */
    sk_contender *contenders; /* `places` for each chunk of the batch */

    sk_units units;
    sk_memory_rule memory;
} sk_front_args;

SK_INLINE bool sk_contender_beats(sk_contender a, sk_contender b) {
    return a.fitness < b.fitness || (a.fitness == b.fitness && a.index < b.index);
}

/* An item is a chunk of a member, with an sk_contender of scratch for each place. */
SK_INLINE void sk_front_search_item(const sk_front_args *args, uint32_t item, sk_team team) {
    const uint32_t size = args->batch.size, chunks = SK_DIVIDE_UP(size, SK_FRONT_CHUNK);
    const uint32_t first = item % chunks * SK_FRONT_CHUNK,
                   count = SK_MIN(size - first, (uint32_t)SK_FRONT_CHUNK);
    const uint32_t start = args->batch.members[item / chunks].local * size + first;
    const sk_contender none = {HUGE_VAL, 0};
    sk_contender *best = (sk_contender *)team.scratch;
    SK_TEAM_FOR (place, team, args->places)
        best[place] = none;
    sk_team_sync(team);
    SK_TEAM_ROUNDS (slot, team, count) {
        const uint32_t index = start + sk_team_within(team, slot, count);
        const uint32_t place = sk_front_place(args->pool.sizes[index]),
                       rivals = sk_team_alike(team, place);
        const sk_contender own = {sk_handicapped(&args->pool, index, 1, args->units), index};
        /* Lanes that would take one place try in turn. */
        for (uint32_t better;
             (better = sk_team_vote(team, sk_contender_beats(own, best[place])));) {
            sk_team_sync(team);
            if (better & rivals && team.lane == sk_team_first(team, better & rivals))
                best[place] = own;
            sk_team_sync(team);
        }
    }
    SK_TEAM_FOR (place, team, args->places)
        args->contenders[(size_t)item * args->places + place] = best[place];
}

/* An item is a place of a member, with an sk_contender of scratch for each of the team. */
SK_INLINE void sk_front_update_item(const sk_front_args *args, uint32_t item, sk_team team) {
    const sk_pool *fronts = &args->fronts;
    const uint32_t member = item / args->places, place = item % args->places;
    const uint32_t held = args->batch.members[member].local * args->places + place;
    const uint32_t chunks = SK_DIVIDE_UP(args->batch.size, SK_FRONT_CHUNK);
    sk_contender best = {HUGE_VAL, 0}, *all = (sk_contender *)team.scratch;
    SK_TEAM_FOR (chunk, team, chunks) {
        const sk_contender own =
            args->contenders[((size_t)member * chunks + chunk) * args->places + place];
        best = sk_contender_beats(own, best) ? own : best;
    }
    all[team.lane] = best;
    sk_team_sync(team);
    for (uint32_t i = 0; i < SK_MIN(team.lanes, chunks); i++)
        best = sk_contender_beats(all[i], best) ? all[i] : best;
    const double old =
        fronts->sizes[held]
            ? sk_remembered(args->memory, args->units, sk_handicapped(fronts, held, 1, args->units))
            : HUGE_VAL;
    sk_team_sync(team);
    if (best.fitness < old)
        sk_pool_copy(fronts, held, &args->pool, best.index, team);
    else if (args->memory.forgets && team.lane == 0)
        fronts->sizes[held] = 0;
}

#endif
