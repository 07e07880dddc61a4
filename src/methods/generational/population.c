#include "methods/generational/population.h"

#include "base/memory_estimate.h"
#include "eval/sampler.h"
#include "methods/generational/statistics.h"

/* What ranking, fronts and restarts need. */
static void open_standing(sk_population *own, const sk_selection *rules, uint32_t count) {
    const sk_genome *genome = own->scorer->genome;
    sk_engine *engine = own->scorer->engine;
    sk_deme_args *shared = &own->shared;

    shared->units = own->scorer->units;

    shared->weighs = genome->handicapped || rules->parsimony[1] > 0 || !rules->duplicates ||
                     rules->restart || rules->archive;
    shared->likeness = rules->duplicates ? 0 : 52 - 9; /* within 0.1 to 0.2% */
    for (double reach = shared->units.reach; shared->likeness && reach < 0.7; reach *= 2)
        shared->likeness--;
    if (genome->objective && !rules->duplicates)
        shared->likeness = 1;

    shared->squeezes = !genome->objective;
    sk_selection_growths(rules, shared->growths, SK_PARSIMONIES);
    /* Luck in a sample would keep an old best individual for ever, so only a proved one stays. */
    const sk_cases *cases = &own->scorer->cases;
    shared->keeps_only_proved = cases->sampler && cases->sampler->check;
    shared->forgets_best = cases->sampler && !cases->sampler->check;
    shared->patience = rules->restart;
    shared->stagnation = SK_ENGINE_NEW(engine, sk_stagnation, count);
    shared->record_violations = SK_ENGINE_NEW(engine, double, 2 * (size_t)count);
    shared->renewed = SK_ENGINE_NEW(engine, uint32_t, count);
    const uint32_t places = rules->front ? sk_front_place(genome->most_size) + 1 : 0;
    own->front = (sk_front_args){
        .places = places,
        .fronts =
            sk_pool_new(engine, SK_ENGINE_MEMORY, (size_t)count * places, sk_genome_row(genome)),
        .units = shared->units,
        /* A few rows bear most of the loss, so this is some three standard errors. */
        .memory = {false, cases->sampler ? 24 / sqrt(cases->rows) : 0, shared->units.floor}};
    shared->fronts = own->front.fronts;
    shared->places = places;
    shared->recalled = places ? rules->front_parents : 0;
    own->front.contenders = SK_ENGINE_NEW(
        engine, sk_contender, (size_t)count * SK_DIVIDE_UP(own->size, SK_FRONT_CHUNK) * places);
}

static sk_status share_odds(sk_engine *engine, const sk_selection *rules, uint32_t entrants,
                            sk_arena *arena, const uint32_t **shared, sk_error *err) {
    uint32_t *odds = SK_NEW(arena, uint32_t, entrants);
    if (!odds)
        return SK_NO_MEMORY(err);
    sk_tournament_odds(odds, entrants,
                       rules->replacement ? rules->tournament : SK_MIN(rules->tournament, entrants),
                       rules->replacement);
    *shared = engine->calls->share(engine, odds, entrants * sizeof *odds);
    return SK_OK;
}

/* What steady-state and cellular demes, and those of several objectives, need besides. */
static sk_status open_scheme(sk_population *own, const sk_selection *rules, uint32_t count,
                             sk_arena *arena, sk_error *err) {
    sk_engine *engine = own->scorer->engine;
    sk_deme_args *shared = &own->shared;
    own->scheme = rules->method;
    shared->offspring = rules->offspring;
    shared->tournament = (uint32_t)(rules->tournament + 0.5);

    if (rules->archive)
        own->pareto = sk_pareto_new(engine, own->pools[0].row, count, own->size, rules->archive,
                                    rules->method == SK_PDDR);
    if (rules->method != SK_GENERATIONAL && !rules->archive)
        shared->ranks = SK_ENGINE_NEW(engine, uint32_t, (size_t)count * own->size);
    if (rules->method != SK_CELLULAR)
        return SK_OK;
    shared->neighbour_count = sk_neighbourhood_size(rules->neighbourhood);
    const size_t listed = (size_t)own->size * shared->neighbour_count;
    uint32_t *neighbours = SK_NEW(arena, uint32_t, listed);
    if (!neighbours)
        return SK_NO_MEMORY(err);
    sk_list_neighbours(rules->neighbourhood, own->size, rules->columns, neighbours);
    shared->neighbours = engine->calls->share(engine, neighbours, listed * sizeof *neighbours);
    return share_odds(engine, rules, shared->neighbour_count, arena, &shared->near_odds, err);
}

/* A memory estimate does not know which engine a rank will get, so it measures the way that needs
 * more. */
static bool breeds_in_place(const sk_generational *own, const sk_scorer *scorer, uint32_t count) {
    if (!own->selection.in_place || scorer->engine->is_gpu || scorer->group_scorer)
        return false;
    if (own->cpu_only || !sk_is_memory_estimate(scorer->engine))
        return true;
    sk_memory_estimate in_place_pool = sk_memory_estimate_make(), pools = sk_memory_estimate_make();
    sk_in_place_pool_new(&in_place_pool.engine, count, own->method.size,
                         sk_genome_row(scorer->genome));
    sk_pool_new(&pools.engine, SK_ENGINE_MEMORY, 2 * (size_t)count * own->method.size,
                sk_genome_row(scorer->genome));
    return in_place_pool.engine_bytes > pools.engine_bytes;
}

sk_status sk_population_open(const sk_method *method, const sk_scorer *scorer, uint32_t count,
                             sk_arena *arena, sk_population **population, sk_error *err) {
    const sk_selection *rules = &((const sk_generational *)method)->selection;
    const uint32_t size = method->size;
    const sk_row row = sk_genome_row(scorer->genome);
    const size_t individuals = (size_t)count * size;
    sk_engine *engine = scorer->engine;
    sk_population *own = SK_NEW(arena, sk_population, 1);
    if (!own)
        return SK_NO_MEMORY(err);
    *population = own;
    *own =
        (sk_population){.scorer = scorer,
                        .size = size,
                        .born = method->born,
                        .in_place = breeds_in_place((const sk_generational *)method, scorer, count),
                        .shared = {.elite = rules->elite,
                                   .work = scorer->programs.work,
                                   .traffic = method->traffic,
                                   .donated = sk_donated(method),
                                   .migrant_words = sk_row_words(&row),
                                   .most_arrivals = method->most_arrivals}};
    if (own->in_place)
        own->in_place_pool = sk_in_place_pool_new(engine, count, size, row);
    for (int i = 0; i < 2; i++)
        own->pools[i] = own->in_place ? own->in_place_pool.pool
                                      : sk_pool_new(engine, SK_ENGINE_MEMORY, individuals, row);
    own->spare_keys = SK_ENGINE_NEW(engine, sk_sort_key, individuals);
    own->sorting_room = SK_ENGINE_NEW(engine, sk_sort_key, individuals);
    sk_deme_args *shared = &own->shared;
    shared->best_ever = sk_pool_new(engine, SK_ENGINE_MEMORY, count, row);
    shared->order = SK_ENGINE_NEW(engine, uint32_t, individuals);
    shared->keys = SK_ENGINE_NEW(engine, sk_sort_key, individuals);
    SK_TRY(share_odds(engine, rules, size, arena, &shared->odds, err));
    shared->parents = SK_ENGINE_NEW(engine, uint32_t, 2 * individuals);
    const size_t chunks = (size_t)count * SK_DIVIDE_UP(size, SK_STATS_CHUNK);
    shared->tallies = SK_ENGINE_NEW(engine, sk_partial_stats, chunks);
    shared->run_sums = SK_ENGINE_NEW(engine, double, SK_STATS_PARTS *chunks);
    open_standing(own, rules, count);
    SK_TRY(open_scheme(own, rules, count, arena, err));
    return sk_engine_status(engine, err);
}
