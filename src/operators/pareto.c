#include "operators/pareto.h"

#include "operators/pareto.cu"

_Static_assert(2 * SK_MOST_PARETO_DEME <= SK_MOST_ENTRANTS, "counts take 15 bits of a key");

sk_pareto sk_pareto_new(sk_engine *engine, sk_row row, uint32_t demes, uint32_t size,
                        uint32_t archived, bool by_pddr) {
    const size_t entrants = (size_t)demes * (size + SK_MAX(size, archived));
    sk_pareto self = {sk_sorter_new(engine, entrants),
                      (row.words[SK_OBJECTIVES] + row.words[SK_VIOLATION]) / 2, by_pddr, archived,
                      .archives =
                          sk_pool_new(engine, SK_ENGINE_MEMORY, (size_t)demes * archived, row)};
    self.points = SK_ENGINE_NEW(engine, double, entrants *self.dimensions);
    self.entrants = SK_ENGINE_NEW(engine, sk_entrant, entrants);
    self.lists = SK_ENGINE_NEW(engine, uint32_t, entrants);
    return self;
}

/* Launches `each` items for every member, with a warp for each. */
static void launch(const sk_pareto *self, const sk_kernel *kernel, sk_nondominated_sort *args,
                   uint32_t each, uint64_t cost) {
    sk_launch_items(self->sorter.engine, kernel,
                    (sk_launch){(uint64_t)args->batch.count * each, cost, .team = SK_WARP}, args);
}

static sk_sort_key *sort(const sk_pareto *self, const sk_batch *batch, sk_ordering ordering,
                         const sk_pool *holders, uint32_t places, const sk_pool *challengers) {
    const uint32_t count = places + (challengers ? batch->size : 0);
    const uint64_t each = 4 * (uint64_t)count * self->dimensions;
    sk_nondominated_sort args = {batch->count * count,
                                 *batch,
                                 self->dimensions,
                                 ordering,
                                 *holders,
                                 challengers ? *challengers : *holders,
                                 places,
                                 count,
                                 self->points,
                                 self->entrants,
                                 self->lists,
                                 self->sorter.buffers[0]};
    sk_engine_launch(self->sorter.engine, &sk_gather_points, (sk_launch){args.items, .cost = 20},
                     &args);
    launch(self, &sk_dominance, &args, count, each);
    if (ordering == SK_BY_FRONTS)
        launch(self, &sk_peel_fronts, &args, 1, each * count);
    launch(self, &sk_nondominated_sort_key, &args, count, each);
    args.keys = sk_sort(&self->sorter, args.keys, batch->count, count, places, false);
    if (challengers) {
        launch(self, &sk_assign_places, &args, 1, 10 * (uint64_t)count);
        launch(self, &sk_fill_place, &args, places, 10 + holders->row.words[SK_GENES]);
    }
    return args.keys;
}

void sk_pareto_archive(const sk_pareto *self, const sk_batch *batch, const sk_pool *pool) {
    sort(self, batch, SK_BY_ARCHIVE, &self->archives, self->archived, pool);
}

void sk_pareto_survive(const sk_pareto *self, const sk_batch *batch, const sk_pool *children,
                       const sk_pool *parents) {
    sort(self, batch, self->by_pddr ? SK_BY_PDDR : SK_BY_FRONTS, children, batch->size, parents);
}

sk_sort_key *sk_pareto_rank(const sk_pareto *self, const sk_batch *batch, const sk_pool *pool) {
    return sort(self, batch, self->by_pddr ? SK_BY_PDDR : SK_BY_FRONTS, pool, batch->size, NULL);
}
