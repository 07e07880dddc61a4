/* A size archive keeps each deme's front: the best program that it has had of each size. */
#ifndef SK_OPERATORS_SIZE_ARCHIVE_H
#define SK_OPERATORS_SIZE_ARCHIVE_H

#include "base/batch.h"
#include "base/kernel.h"
#include "eval/form.h"

/* Each size up to 64 has its own place, and each doubling after that has 16. */
SK_INLINE uint32_t sk_front_place(uint32_t size) {
    uint32_t place = 0;
    for (size--; size >= 64; size /= 2)
        place += 16;
    return place ? place + 32 + size / 2 : size;
}

/* An individual's fitness, worsened by a factor and by any handicap. */
SK_INLINE double sk_handicapped(const sk_pool *pool, uint32_t index, double factor,
                                sk_units units) {
    if (pool->handicap)
        factor *= 1 + (double)pool->handicap[index];
    return sk_worsened(pool->fitness[index], factor, units);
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
    bool forgets; /* the fronts are to be emptied first */
    double doubt; /* the share by which an earlier fitness may have been lucky in its sample */
} sk_size_archive;

/* What the fitness in a place counts as now. With any doubt, its excess is at least the floor. */
SK_INLINE double sk_held_fitness(const sk_size_archive *args, uint32_t held) {
    if (args->forgets || args->fronts.sizes[held] == 0)
        return HUGE_VAL;
    const double fitness = sk_handicapped(&args->fronts, held, 1, args->units),
                 excess = sk_excess(args->units, fitness);
    return args->doubt > 0 ? fitness + SK_MAX(excess * args->doubt, args->units.floor - excess)
                           : fitness;
}

SK_INLINE bool sk_contender_beats(sk_contender a, sk_contender b) {
    return a.fitness < b.fitness || (a.fitness == b.fitness && a.index < b.index);
}

/* An item is a chunk of a member, with an sk_contender of scratch for each place. */
SK_INLINE void sk_front_search_item(const sk_size_archive *args, uint32_t item, sk_team team) {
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
        const sk_contender entrant = {sk_handicapped(&args->pool, index, 1, args->units), index};
        /* Lanes that would take one place try in turn. */
        for (uint32_t better;
             (better = sk_team_vote(team, sk_contender_beats(entrant, best[place])));) {
            sk_team_sync(team);
            if (better & rivals && team.lane == sk_team_first(team, better & rivals))
                best[place] = entrant;
            sk_team_sync(team);
        }
    }
    SK_TEAM_FOR (place, team, args->places)
        args->contenders[(size_t)item * args->places + place] = best[place];
}

/* An item is a place of a member, with an sk_contender of scratch for each of the team. */
SK_INLINE void sk_front_update_item(const sk_size_archive *args, uint32_t item, sk_team team) {
    const sk_pool *fronts = &args->fronts;
    const uint32_t member = item / args->places, place = item % args->places;
    const uint32_t held = args->batch.members[member].local * args->places + place;
    const uint32_t chunks = SK_DIVIDE_UP(args->batch.size, SK_FRONT_CHUNK);
    sk_contender best = {HUGE_VAL, 0}, *all = (sk_contender *)team.scratch;
    SK_TEAM_FOR (chunk, team, chunks) {
        const sk_contender entrant =
            args->contenders[((size_t)member * chunks + chunk) * args->places + place];
        best = sk_contender_beats(entrant, best) ? entrant : best;
    }
    all[team.lane] = best;
    sk_team_sync(team);
    for (uint32_t i = 0; i < SK_MIN(team.lanes, chunks); i++)
        best = sk_contender_beats(all[i], best) ? all[i] : best;
    const double old = sk_held_fitness(args, held);
    sk_team_sync(team);
    if (best.fitness < old)
        sk_pool_copy(fronts, held, &args->pool, best.index, team);
    else if (args->forgets && team.lane == 0)
        fronts->sizes[held] = 0;
}

#ifndef __CUDACC__
/* For `demes` of `size`. The caller sets the units and any doubt. A failure is the engine's. */
sk_size_archive sk_size_archive_new(sk_engine *engine, sk_row row, uint32_t demes, uint32_t size,
                                    uint32_t places);

/* Queues the work that offers the batch's individuals to their fronts, which it empties first if it
 * `forgets`. */
void sk_size_archive_offer(sk_size_archive archive, sk_engine *engine, const sk_batch *batch,
                           const sk_pool *pool, bool forgets);
#endif

#endif
