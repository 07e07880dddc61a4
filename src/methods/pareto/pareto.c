#include "methods/pareto/pareto.h"

#include "methods/pareto/nondominated_sort.h"

SK_KERNEL(sk_enter, sk_nondominated_sort);
SK_BRISK_WARP_KERNEL(sk_dominance, sk_nondominated_sort);
SK_WARP_KERNEL(sk_peel, sk_nondominated_sort);
SK_BRISK_WARP_KERNEL(sk_nondominated_sort_key, sk_nondominated_sort);
SK_WARP_KERNEL(sk_decide, sk_nondominated_sort);
SK_BRISK_WARP_KERNEL(sk_succeed, sk_nondominated_sort);

_Static_assert(2 * SK_MOST_PARETO_DEME <= SK_MOST_ENTRANTS, "counts take 15 bits of a key");

sk_pareto sk_pareto_new(sk_engine *engine, sk_row row, uint32_t demes, uint32_t size,
                        uint32_t archived, bool by_pddr) {

    const size_t entrants = (size_t)demes * (size + SK_MAX(size, archived));
    sk_pareto own = {
        engine, (row.words[SK_OBJECTIVES] + row.words[SK_VIOLATION]) / 2, by_pddr, archived,
        .archives = sk_pool_new(engine, SK_ENGINE_MEMORY, (size_t)demes * archived, row)};
    own.points = SK_ENGINE_NEW(engine, double, entrants *own.dimensions);
    own.entrants = SK_ENGINE_NEW(engine, sk_entrant, entrants);
    own.lists = SK_ENGINE_NEW(engine, uint32_t, entrants);
    for (size_t i = 0; i < SK_LENGTH(own.keys); i++)
        own.keys[i] = SK_ENGINE_NEW(engine, sk_sort_key, entrants);
    return own;
}

/* Launches `each` items for every member, with a warp for each. */
static void launch(const sk_pareto *own, const sk_kernel *kernel, sk_nondominated_sort *args,
                   uint32_t each, uint64_t cost) {
    args->items = args->batch.count * each;
    sk_engine_launch(own->engine, kernel, (sk_launch){args->items, cost, .team = SK_WARP}, args);
}

static sk_sort_key *hold(const sk_pareto *own, const sk_batch *batch, sk_ordering ordering,
                         const sk_pool *holders, uint32_t places, const sk_pool *challengers) {
    const uint32_t count = places + (challengers ? batch->size : 0);
    const uint64_t each = 4 * (uint64_t)count * own->dimensions;
    sk_nondominated_sort args = {batch->count * count,
                                 *batch,
                                 own->dimensions,
                                 ordering,
                                 *holders,
                                 challengers ? *challengers : *holders,
                                 places,
                                 count,
                                 own->points,
                                 own->entrants,
                                 own->lists,
                                 own->keys[0]};
    sk_engine_launch(own->engine, &sk_enter, (sk_launch){args.items, .cost = 20}, &args);
    launch(own, &sk_dominance, &args, count, each);
    if (ordering == SK_BY_FRONTS)
        launch(own, &sk_peel, &args, 1, each * count);
    launch(own, &sk_nondominated_sort_key, &args, count, each);
    args.keys = own->engine->calls->sort(own->engine,
                                         &(sk_sorting){own->keys[0], own->keys[1], own->keys[2],
                                                       batch->count, count, places, false});
    if (challengers) {
        launch(own, &sk_decide, &args, 1, 10 * (uint64_t)count);
        launch(own, &sk_succeed, &args, places, 10 + holders->row.words[SK_GENES]);
    }
    return args.keys;
}

void sk_pareto_archive(const sk_pareto *own, const sk_batch *batch, const sk_pool *pool) {
    hold(own, batch, SK_BY_ARCHIVE, &own->archives, own->archived, pool);
}

void sk_pareto_survive(const sk_pareto *own, const sk_batch *batch, const sk_pool *children,
                       const sk_pool *parents) {
    hold(own, batch, own->by_pddr ? SK_BY_PDDR : SK_BY_FRONTS, children, batch->size, parents);
}

sk_sort_key *sk_pareto_rank(const sk_pareto *own, const sk_batch *batch, const sk_pool *pool) {
    return hold(own, batch, own->by_pddr ? SK_BY_PDDR : SK_BY_FRONTS, pool, batch->size, NULL);
}
