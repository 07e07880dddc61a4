#include "operators/pareto.h"

#include "operators/lexical_sort.h"

#include "operators/pareto.cu"

_Static_assert(2 * SK_MOST_PARETO_DEME <= SK_MOST_ENTRANTS, "counts take 15 bits of a key");

sk_pareto sk_pareto_new(sk_engine *engine, sk_row row, uint32_t demes, uint32_t size,
                        uint32_t archived, bool by_pddr) {
    const size_t entrants = (size_t)demes * (size + SK_MAX(size, archived));
    sk_pareto self = {sk_sorter_new(engine, entrants),
                      (row.words[SK_OBJECTIVES] + row.words[SK_VIOLATION]) / 2,
                      by_pddr,
                      .compares_pairs = engine->is_gpu,
                      .archived = archived,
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

/* The steps of comparing one entrant with all. */
static uint64_t cost_of(const sk_nondominated_sort *args) {
    return 4 * (uint64_t)args->count * args->dimensions;
}

static sk_nondominated_sort args_for(const sk_pareto *self, const sk_batch *batch,
                                     sk_ordering ordering, const sk_pool *holders, uint32_t places,
                                     const sk_pool *challengers) {
    return (sk_nondominated_sort){.batch = *batch,
                                  .dimensions = self->dimensions,
                                  .ordering = ordering,
                                  .holders = *holders,
                                  .challengers = challengers ? *challengers : *holders,
                                  .places = places,
                                  .count = places + (challengers ? batch->size : 0),
                                  .points = self->points,
                                  .entrants = self->entrants,
                                  .lists = self->lists,
                                  .keys = self->sorter.buffers[0]};
}

/* Gathers the entrants, and finds those that dominate each. */
static void compare(const sk_pareto *self, sk_nondominated_sort *args) {
    sk_launch_items(self->sorter.engine, &sk_gather_points,
                    (sk_launch){(uint64_t)args->batch.count * args->count, .cost = 20}, args);
    launch(self, &sk_dominance, args, args->count, cost_of(args));
}

static void peel_fronts(const sk_pareto *self, sk_nondominated_sort *args) {
    launch(self, &sk_peel_fronts, args, 1, cost_of(args) * args->count);
}

/* Sorts the keys, and gives the places to the winners. */
static sk_sort_key *decide(const sk_pareto *self, sk_nondominated_sort *args) {
    args->keys =
        sk_sort(&self->sorter, args->keys, args->batch.count, args->count, args->places, false);
    if (args->count > args->places) {
        launch(self, &sk_assign_places, args, 1, 10 * (uint64_t)args->count);
        launch(self, &sk_fill_place, args, args->places, 10 + args->holders.row.words[SK_GENES]);
    }
    return args->keys;
}

static sk_sort_key *sort(const sk_pareto *self, const sk_batch *batch, sk_ordering ordering,
                         const sk_pool *holders, uint32_t places, const sk_pool *challengers) {
    sk_nondominated_sort args = args_for(self, batch, ordering, holders, places, challengers);
    if (self->compares_pairs || ordering == SK_BY_PDDR)
        compare(self, &args);
    if (!self->compares_pairs) {
        sk_sort_lexically(self->sorter.engine, &args);
        return args.keys;
    }
    if (ordering == SK_BY_FRONTS)
        peel_fronts(self, &args);
    launch(self, &sk_nondominated_sort_key, &args, args.count, cost_of(&args));
    return decide(self, &args);
}

void sk_pareto_add_niches(sk_pareto *self, uint32_t demes, uint32_t size,
                          const double *directions) {
    sk_engine *engine = self->sorter.engine;
    self->directions = sk_engine_share(engine, directions, self->archived,
                                       sk_objective_count(&self->archives) * sizeof *directions);
    self->niches = SK_ENGINE_NEW(engine, sk_niche, (size_t)demes * (size + self->archived));
}

void sk_pareto_keep_by_niches(const sk_pareto *self, const sk_batch *batch, const sk_pool *pool) {
    sk_engine *engine = self->sorter.engine;
    sk_nondominated_sort args =
        args_for(self, batch, SK_BY_ARCHIVE, &self->archives, self->archived, pool);
    if (self->compares_pairs) {
        compare(self, &args);
        peel_fronts(self, &args);
    } else {
        sk_find_fronts(engine, &args);
    }
    sk_niching niching = {.objectives = sk_objective_count(pool),
                          .dimensions = self->dimensions,
                          .count = args.count,
                          .points = self->points,
                          .entrants = self->entrants,
                          .directions = self->directions,
                          .direction_count = self->archived,
                          .niches = self->niches,
                          .keys = args.keys};
    const sk_launch each = {(uint64_t)batch->count * args.count, .cost = cost_of(&args)};
    sk_launch_items(engine, &sk_scale_objectives,
                    (sk_launch){batch->count, .cost = each.cost * self->dimensions}, &niching);
    sk_launch_items(engine, &sk_join_niche, each, &niching);
    sk_launch_items(engine, &sk_lead_niche, each, &niching);
    sk_launch_items(engine, &sk_niche_key, each, &niching);
    decide(self, &args);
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
