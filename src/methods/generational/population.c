#include "methods/generational/population.h"

#include "base/memory_estimate.h"
#include "eval/sampler.h"

/* A memory estimate does not know which engine a rank will get, so it measures the way that needs
 * more. */
static bool breeds_in_place(const sk_population *self, uint32_t count, sk_row row) {
    const sk_engine *engine = self->workspace->engine;
    const uint32_t size = self->settings->method.size;
    if (!self->settings->selection.in_place || engine->is_gpu ||
        self->workspace->needs_ordered_genes)
        return false;
    if (self->settings->cpu_only || !sk_is_memory_estimate(engine))
        return true;
    sk_memory_estimate in_place = sk_memory_estimate_make(), pools = sk_memory_estimate_make();
    sk_in_place_pool_new(&in_place.engine, count, size, row);
    sk_pool_new(&pools.engine, SK_ENGINE_MEMORY, 2 * (size_t)count * size, row);
    return in_place.engine_bytes > pools.engine_bytes;
}

/* Programs are duplicates within 0.1 to 0.2% of their excess, and vectors only if they tie. */
static uint32_t likeness_of(const sk_workspace *workspace) {
    if (!workspace->genome->signature->outputs)
        return 1;
    uint32_t bits = 52 - 9;
    for (double reach = workspace->units.reach; bits && reach < 0.7; reach *= 2)
        bits--;
    return bits;
}

static void open_ranker(sk_population *self, uint32_t count, sk_row row) {
    const sk_selection *selection = &self->settings->selection;
    const uint32_t size = self->settings->method.size;
    sk_engine *engine = self->workspace->engine;
    self->ranker = sk_ranker_new(engine, (size_t)count * size);
    sk_ranking *rules = &self->ranker.rules;
    rules->adjusts = row.words[SK_HANDICAP] || selection->parsimony[1] > 0 ||
                     !selection->duplicates || selection->restart || selection->archive;
    sk_selection_growths(selection, rules->growths, SK_PARSIMONIES);
    if (selection->restart)
        rules->stagnation = SK_ENGINE_NEW(engine, sk_stagnation, count);
    if (selection->archive)
        self->ranker.pareto = sk_pareto_new(engine, row, count, size, selection->archive,
                                            selection->method == SK_PDDR);
    else if (selection->method != SK_GENERATIONAL)
        rules->ranks = SK_ENGINE_NEW(engine, uint32_t, (size_t)count * size);
}

static void open_records(sk_population *self, uint32_t count, sk_row row) {
    const sk_workspace *workspace = self->workspace;
    const uint32_t size = self->settings->method.size,
                   places = self->settings->selection.front
                                ? sk_front_place(workspace->genome->most_size) + 1
                                : 0;
    self->statistics = sk_statistics_new(workspace->engine, row, count, size);
    self->archive = sk_size_archive_new(workspace->engine, row, count, size, places);
}

sk_operator_settings sk_settings_for(const sk_population *self, const sk_batch *batch) {
    const sk_workspace *workspace = sk_workspace_of(self->workspace, batch);
    const sk_sampler *sampler = workspace->cases.sampler;
    sk_operator_settings own = {self->ranker.rules, self->archive, self->statistics};
    own.rules.units = own.archive.units = workspace->units;
    own.rules.likeness = self->settings->selection.duplicates ? 0 : likeness_of(workspace);
    /* Every subproblem's first deme has the first size penalty. */
    for (uint32_t i = 0; i < SK_PARSIMONIES; i++)
        own.rules.growths[(workspace->subproblem.first_deme + i) % SK_PARSIMONIES] =
            self->ranker.rules.growths[i];
    /* Luck in a sample of the cases must not keep an individual for ever. */
    own.statistics.keeps_only_proved = sampler && sampler->check;
    own.statistics.forgets_best = sampler && !sampler->check;
    /* A few rows bear most of the loss, so this is some three standard errors. */
    own.archive.doubt = sampler ? 24 / sqrt(workspace->cases.rows) : 0;
    return own;
}

static sk_status open_mating(sk_population *self, uint32_t count, sk_arena *arena, sk_error *err) {
    const sk_selection *selection = &self->settings->selection;
    const uint32_t size = self->settings->method.size;
    sk_engine *engine = self->workspace->engine;
    sk_mating_args *args = &self->mating;
    *args = (sk_mating_args){.parents = SK_ENGINE_NEW(engine, uint32_t, 2 * (size_t)count * size),
                             .renewed = selection->restart ? self->restarts.renewed : NULL,
                             .odds = sk_tournament_new(engine, arena, size, selection->tournament,
                                                       selection->replacement),
                             .elite = selection->elite,
                             .offspring = selection->offspring,
                             .tournament = (uint32_t)(selection->tournament + 0.5),
                             .places = self->archive.places,
                             .recalled = self->archive.places ? selection->front_parents : 0};
    const double drawn = selection->replacement ? 1 : SK_MIN(selection->tournament, size);
    args->span = (float)(size - (drawn - 1) / 2);
    args->root = (float)(1 / selection->tournament);
    if (selection->method != SK_CELLULAR)
        return SK_OK;
    args->neighbour_count = sk_neighbourhood_size(selection->neighbourhood);
    const size_t listed = (size_t)size * args->neighbour_count;
    uint32_t *neighbours = SK_TRY_NEW(arena, uint32_t, listed, err);
    sk_list_neighbours(selection->neighbourhood, size, selection->columns, neighbours);
    args->neighbours = engine->calls->share(engine, neighbours, listed * sizeof *neighbours);
    args->near_odds = sk_tournament_new(engine, arena, args->neighbour_count, selection->tournament,
                                        selection->replacement);
    return SK_OK;
}

sk_status sk_population_open(const sk_method *method, const sk_workspace *workspace, uint32_t count,
                             sk_arena *arena, sk_population **population, sk_error *err) {
    const sk_row row = sk_genome_row(workspace->genome);
    sk_engine *engine = workspace->engine;
    sk_population *self = *population = SK_TRY_NEW(arena, sk_population, 1, err);
    self->settings = (const sk_generational *)method;
    self->workspace = workspace;
    if (breeds_in_place(self, count, row))
        self->in_place = sk_in_place_pool_new(engine, count, method->size, row);
    for (int i = 0; i < 2; i++)
        self->pools[i] = self->in_place.size ? self->in_place.pool
                                             : sk_pool_new(engine, SK_ENGINE_MEMORY,
                                                           (size_t)count * method->size, row);
    open_ranker(self, count, row);
    open_records(self, count, row);
    self->restarts = (sk_restarts){.patience = self->settings->selection.restart,
                                   .squeezes = workspace->genome->signature->outputs > 0,
                                   .violations = SK_ENGINE_NEW(engine, double, 2 * (size_t)count),
                                   .renewed = SK_ENGINE_NEW(engine, uint32_t, count)};
    SK_TRY(open_mating(self, count, arena, err));
    self->migration = (sk_migration){.traffic = method->traffic,
                                     .most_arrivals = method->most_arrivals,
                                     .elite = self->mating.elite,
                                     .odds = self->mating.odds};
    return sk_engine_status(engine, err);
}
