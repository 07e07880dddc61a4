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

/* An individual's fitness, worsened by `factor` and by any handicap. The floor keeps the factor at
 * work where fitness is 0. */
SK_INLINE double sk_worsened(const sk_pool *pool, uint32_t index, bool handicapped, double factor,
                             sk_units units) {
    const double fitness = pool->fitness[index];
    if (handicapped)
        factor *= 1 + (double)sk_bits_float(sk_pool_genes(pool, index)[pool->words - 1]);
    return sk_canonical_fitness(fitness +
                                (fabs(fitness) * units.reach + units.floor) * (factor - 1));
}

typedef struct {
    uint32_t items, places;
    sk_batch batch;
    sk_pool pool;
    sk_pool fronts; /* `places` for each local deme; an empty one has a size of 0 */
    bool handicapped;
    sk_units units;
} sk_front_args;

typedef struct {
    double fitness;
    uint32_t index;
} sk_contender;

/* An item is a place of a member, with an sk_contender of scratch for each of the team. */
SK_INLINE void sk_front_update_item(const sk_front_args *args, uint32_t item, sk_team team) {
    const sk_pool *pool = &args->pool, *fronts = &args->fronts;
    const uint32_t local = args->batch.members[item / args->places].local,
                   place = item % args->places;
    const uint32_t start = local * args->batch.size, held = local * args->places + place;
    sk_contender best = {HUGE_VAL, 0}, *all = (sk_contender *)team.scratch;
    SK_TEAM_FOR (slot, team, args->batch.size) {
        if (sk_front_place(pool->sizes[start + slot]) != place)
            continue;
        const sk_contender own = {
            sk_worsened(pool, start + slot, args->handicapped, 1, args->units), start + slot};
        best = own.fitness < best.fitness ? own : best;
    }
    all[team.lane] = best;
    sk_team_sync(team);
    for (uint32_t i = 0; i < team.lanes; i++)
        if (all[i].fitness < best.fitness ||
            (all[i].fitness == best.fitness && all[i].index < best.index))
            best = all[i];
    const double old = fronts->sizes[held]
                           ? sk_worsened(fronts, held, args->handicapped, 1, args->units)
                           : HUGE_VAL;
    sk_team_sync(team);
    if (best.fitness < old)
        sk_pool_copy(fronts, held, pool, best.index, team);
}

#endif
