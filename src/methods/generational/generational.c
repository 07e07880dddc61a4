#include "methods/generational/generational.h"

#include "methods/generational/migrate.h"
#include "methods/generational/rank.h"

SK_KERNEL(sk_rank_key, sk_deme_args);
SK_KERNEL(sk_rank_order, sk_deme_args);
SK_KERNEL(sk_choose, sk_deme_args);
SK_KERNEL(sk_count, sk_deme_args);
SK_KERNEL(sk_take_census, sk_deme_args);
SK_KERNEL(sk_donate, sk_deme_args);
SK_KERNEL(sk_victim_key, sk_deme_args);
SK_KERNEL(sk_receive, sk_deme_args);

typedef struct {
    sk_method method;
    uint32_t tournament, elite;
    bool replacement;
} generational;

/* Generation g is in pools[g % 2]. Batches follow each other on one stream, and so share the rest.
 */
typedef struct {
    const sk_scorer *scorer;
    uint32_t size;
    sk_pool pools[2];
    sk_sort_key *spare_keys;
    sk_deme_args shared;
} demes;

static sk_status configure(sk_job *job, sk_node *section, uint32_t size, sk_traffic traffic,
                           sk_method **method, sk_error *err) {
    static const sk_key keys[] = {{SK_KEY(generational, tournament) SK_KEY_COUNT, "7", 1, 1 << 24},
                                  {SK_KEY(generational, replacement) SK_KEY_FLAG, "false"},
                                  {SK_KEY(generational, elite) SK_KEY_COUNT, "1", 0, 1 << 24},
                                  {0}};
    generational *own = SK_NEW(job->arena, generational, 1);
    if (!own)
        return SK_NO_MEMORY(err);
    *method = &own->method;
    SK_TRY(sk_job_read(job, section, keys, own, err));
    if (own->tournament > size && !own->replacement)
        return SK_NODE_FAIL(sk_node_find(section, "tournament"), err,
                            "%u is more than a deme's %u individuals; lower it, or raise "
                            "islands.size",
                            own->tournament, size);
    if (own->elite > size)
        return SK_NODE_FAIL(sk_node_find(section, "elite"), err,
                            "%u is more than a deme's %u individuals", own->elite, size);
    own->method =
        (sk_method){&sk_generational_method, size, traffic, SK_MIN(size / 2, size - own->elite)};
    return SK_OK;
}

static uint32_t donated(const sk_method *method) {
    return SK_MIN(method->traffic.migrants, method->most_arrivals);
}

static size_t donation_bytes(const sk_method *method, const sk_genome *genome) {
    return (size_t)donated(method) * (SK_MIGRANT_HEAD + genome->words) * sizeof(uint32_t);
}

static sk_status open_demes(const sk_method *method, const sk_scorer *scorer, uint32_t count,
                            sk_arena *arena, sk_population **population, sk_error *err) {
    const generational *rules = (const generational *)method;
    const uint32_t size = method->size, words = scorer->genome->words;
    const size_t individuals = (size_t)count * size;
    sk_engine *engine = scorer->engine;
    demes *own = SK_NEW(arena, demes, 1);
    uint32_t *odds = SK_NEW(arena, uint32_t, size);
    if (!own || !odds)
        return SK_NO_MEMORY(err);
    *population = (sk_population *)own;
    sk_tournament_odds(odds, size, rules->tournament, rules->replacement);
    *own = (demes){.scorer = scorer,
                   .size = size,
                   .shared = {.elite = rules->elite,
                              .work = scorer->programs.work,
                              .rows = scorer->cases.rows,
                              .traffic = method->traffic,
                              .donated = donated(method),
                              .most_arrivals = method->most_arrivals}};
    for (int i = 0; i < 2; i++)
        own->pools[i] = sk_pool_new(engine, individuals, words);
    own->spare_keys = SK_ENGINE_NEW(engine, sk_sort_key, individuals);
    sk_deme_args *shared = &own->shared;
    shared->champions = sk_pool_new(engine, count, words);
    shared->order = SK_ENGINE_NEW(engine, uint32_t, individuals);
    shared->keys = SK_ENGINE_NEW(engine, sk_sort_key, individuals);
    shared->odds = engine->calls->share(engine, odds, size * sizeof *odds);
    shared->parents = SK_ENGINE_NEW(engine, uint32_t, 2 * individuals);
    shared->tallies =
        SK_ENGINE_NEW(engine, sk_tally, count * SK_DIVIDE_UP(size, SK_TALLY_INDIVIDUALS));
    return sk_engine_status(engine, err);
}

static sk_deme_args args_for(const demes *own, const sk_batch *batch) {
    sk_deme_args args = own->shared;
    args.batch = *batch;
    args.pool = own->pools[batch->generation % 2];
    return args;
}

/* Launches `each` items for every member. */
static void launch(const demes *own, const sk_kernel *kernel, sk_deme_args *args, uint32_t each,
                   sk_launch shape) {
    shape.items = args->items = args->batch.count * each;
    sk_engine_launch(own->scorer->engine, kernel, shape, args);
}

static const sk_launch by_thread = {.cost = 50}, by_warp = {.cost = 100, .team = SK_WARP};

/* Leaves the sorted keys in `args`. */
static void sort_by(const demes *own, const sk_kernel *key_kernel, sk_deme_args *args) {
    sk_engine *engine = own->scorer->engine;
    args->keys = own->shared.keys;
    launch(own, key_kernel, args, own->size, by_thread);
    args->keys =
        engine->calls->sort(engine, args->keys, own->spare_keys, args->batch.count, own->size);
}

static void put_in_order(const demes *own, sk_deme_args *args) {
    sort_by(own, &sk_rank_key, args);
    launch(own, &sk_rank_order, args, own->size, by_thread);
}

static void breed(sk_population *population, const sk_batch *batch, sk_census *census) {
    (void)census;
    const demes *own = (const demes *)population;
    const sk_genome *genome = own->scorer->genome;
    sk_deme_args args = args_for(own, batch);
    const sk_brood brood = {sk_batch_items(batch), *batch, args.pool,
                            own->pools[1 - batch->generation % 2], .parents = args.parents};
    if (batch->generation == 1) {
        genome->type->create(genome, own->scorer->engine, &brood);
        return;
    }
    args.pool = brood.before;
    launch(own, &sk_choose, &args, own->size, by_thread);
    genome->type->breed(genome, own->scorer->engine, &brood);
}

static void score(sk_population *population, const sk_batch *batch, sk_census *census) {
    (void)census;
    const demes *own = (const demes *)population;
    sk_scorer_run(own->scorer, batch, &own->pools[batch->generation % 2]);
}

static void rank(sk_population *population, const sk_batch *batch, sk_census *census) {
    const demes *own = (const demes *)population;
    sk_deme_args args = args_for(own, batch);
    args.census = census;
    put_in_order(own, &args);
    launch(own, &sk_count, &args, SK_DIVIDE_UP(own->size, SK_TALLY_INDIVIDUALS), by_thread);
    launch(own, &sk_take_census, &args, 1,
           (sk_launch){.cost = own->size, .team = SK_WARP, .scratch = SK_WARP * sizeof(sk_tally)});
}

static void donate(sk_population *population, const sk_batch *batch, const sk_exchange *exchange) {
    const demes *own = (const demes *)population;
    sk_deme_args args = args_for(own, batch);
    args.exchange = *exchange;
    launch(own, &sk_donate, &args, args.donated, by_warp);
}

static void receive(sk_population *population, const sk_batch *batch, const sk_exchange *exchange) {
    const demes *own = (const demes *)population;
    sk_deme_args args = args_for(own, batch);
    args.exchange = *exchange;
    sort_by(own, &sk_victim_key, &args);
    launch(own, &sk_receive, &args, args.most_arrivals, by_warp);
    put_in_order(own, &args);
}

static void state(const sk_population *population, uint32_t local, uint32_t generation,
                  sk_arrays *arrays) {
    const demes *own = (const demes *)population;
    const sk_pool *pool = &own->pools[generation % 2], *champions = &own->shared.champions;
    const uint32_t size = own->size, start = local * size;
    arrays->count = 0;
    sk_arrays_add(arrays, "genes", SK_U32, size, pool->words, sk_pool_genes(pool, start));
    sk_arrays_add(arrays, "sizes", SK_U32, size, 0, pool->sizes + start);
    sk_arrays_add(arrays, "fitness", SK_F64, size, 0, pool->fitness + start);
    sk_arrays_add(arrays, "best_genes", SK_U32, 1, pool->words, sk_pool_genes(champions, local));
    sk_arrays_add(arrays, "best_sizes", SK_U32, 1, 0, champions->sizes + local);
    sk_arrays_add(arrays, "best_fitness", SK_F64, 1, 0, champions->fitness + local);
}

static void restore(sk_population *population, const sk_batch *batch) {
    const demes *own = (const demes *)population;
    sk_deme_args args = args_for(own, batch);
    put_in_order(own, &args);
}

static sk_individual champion(const sk_arrays *arrays) {
    return (sk_individual){sk_arrays_get(arrays, "best_genes")->data,
                           *(const uint32_t *)sk_arrays_get(arrays, "best_sizes")->data,
                           *(const double *)sk_arrays_get(arrays, "best_fitness")->data};
}

/* Ranking is selection's work, and so counts as breeding. */
static const sk_stage stages[] = {
    {SK_SPAN_BREED, breed}, {SK_SPAN_SCORE, score}, {SK_SPAN_BREED, rank}};

const sk_method_type sk_generational_method = {
    configure, open_demes, donation_bytes, stages,  SK_LENGTH(stages),
    donate,    receive,    state,          restore, champion};
