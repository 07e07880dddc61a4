/* Deb and Jain's NSGA-III, for many objectives. A deme's archive is its population, with a
 * reference direction for each place. Its slots hold only the latest children, so the size of the
 * front does not depend on how many points are evaluated at once. */
#include "methods/method.h"
#include "operators/directions.h"
#include "operators/migration.h"
#include "operators/statistics.h"

#include "methods/nsga3/nsga3.cu"

typedef struct {
    sk_method method;
    uint32_t archive;
    const double *directions;
} nsga3;

struct sk_population {
    const sk_method *method;
    const sk_workspace *workspace;
    sk_pool children;
    sk_nsga3_args mating;
    sk_ranker ranker; /* its pareto has the archives */
    sk_statistics statistics;
    sk_migration migration;
};

static sk_status configure(const sk_method_type *type, sk_job *job, sk_node *section,
                           const sk_genome *genome, uint32_t size, sk_traffic traffic,
                           sk_method **method, sk_error *err) {
    (void)genome;
    static const sk_key keys[] = {
        {SK_KEY(nsga3, archive) SK_KEY_COUNT, "256", SK_MOST_OBJECTIVES, SK_MOST_PARETO_DEME}, {0}};
    nsga3 *self = SK_TRY_NEW(job->arena, nsga3, 1, err);
    *method = &self->method;
    if (size > SK_MOST_PARETO_DEME)
        return SK_NODE_FAIL(sk_job_find(job, "islands.size"), err,
                            "may be at most %d for nsga3, which compares all pairs; use more demes",
                            SK_MOST_PARETO_DEME);
    if (traffic.donors == SK_DONATE_WINNERS)
        return SK_NODE_FAIL(sk_job_find(job, "islands.donors"), err,
                            "nsga3 holds no tournaments; choose best or random");
    SK_TRY(sk_job_read(job, section, keys, self, err));
    const double entrants = size + self->archive;
    self->method = (sk_method){type,
                               size,
                               traffic,
                               size / 2,
                               .cost = 20 * entrants * entrants / size,
                               .archive = self->archive,
                               .born = size};
    return SK_OK;
}

static sk_status bind(sk_method *method, const sk_genome *genome, sk_arena *arena, sk_error *err) {
    ((nsga3 *)method)->directions = SK_TRY_ALLOC(
        sk_directions_new(genome->signature->goals.objectives, method->archive, arena), err);
    return SK_OK;
}

static sk_status open_demes(const sk_method *method, const sk_workspace *workspace, uint32_t demes,
                            sk_arena *arena, sk_population **population, sk_error *err) {
    sk_engine *engine = workspace->engine;
    const sk_row row = sk_genome_row(workspace->genome);
    const size_t slots = (size_t)demes * method->size;
    sk_population *self = *population = SK_TRY_NEW(arena, sk_population, 1, err);
    self->method = method;
    self->workspace = workspace;
    self->children = sk_pool_new(engine, SK_ENGINE_MEMORY, slots, row);
    self->ranker = sk_ranker_new(engine, slots);
    self->ranker.rules.adjusts = true; /* the first in rank need not be the fittest */
    sk_pareto *pareto = &self->ranker.pareto;
    *pareto = sk_pareto_new(engine, row, demes, method->size, method->archive, false);
    sk_pareto_add_niches(pareto, demes, method->size, ((const nsga3 *)method)->directions);
    self->mating = (sk_nsga3_args){.archives = pareto->archives, .places = method->archive};
    self->mating.parents = SK_ENGINE_NEW(engine, uint32_t, 2 * slots);
    self->mating.renewed = SK_ENGINE_NEW(engine, uint32_t, demes);
    self->statistics = sk_statistics_new(engine, row, demes, method->size);
    self->migration =
        (sk_migration){.traffic = method->traffic, .most_arrivals = method->most_arrivals};
    return sk_engine_status(engine, err);
}

static sk_offspring ask(sk_population *self, const sk_generation *generation) {
    const sk_batch *batch = &generation->batch;
    const sk_genome *genome = self->workspace->genome;
    sk_offspring offspring = sk_workspace_offspring(self->workspace, batch, &self->children);
    if (batch->generation > 1) {
        self->mating.batch = *batch;
        sk_launch_items(self->workspace->engine, &sk_choose_archived,
                        (sk_launch){sk_batch_items(batch), .cost = 100}, &self->mating);
        offspring.before = self->mating.archives;
        offspring.parents = self->mating.parents;
        offspring.renewed = self->mating.renewed;
        offspring.start_count = 0;
        genome->type->breed(genome, self->workspace->engine, &offspring);
    }
    genome->type->create(genome, self->workspace->engine, &offspring);
    sk_timer_mark(&generation->timer, SK_SPAN_BREED);
    return offspring;
}

static sk_ranking ranking_of(const sk_population *self, const sk_batch *batch) {
    return sk_last_ranking(&self->ranker, batch, &self->children);
}

static void tell(sk_population *self, const sk_generation *generation) {
    sk_ranking ranking = ranking_of(self, &generation->batch);
    sk_pareto_keep_by_niches(&self->ranker.pareto, &generation->batch, &self->children);
    sk_rank(&self->ranker, &ranking);
    sk_timer_mark(&generation->timer, SK_SPAN_BREED);
    sk_statistics_take(self->statistics, self->workspace->engine, &ranking,
                       self->workspace->programs.work + generation->batch.room, generation->stats);
    sk_timer_mark(&generation->timer, SK_SPAN_RECORD);
}

static size_t donation_bytes(const sk_method *method, const sk_genome *genome) {
    return sk_donation_bytes(method->traffic, method->most_arrivals, sk_genome_row(genome));
}

static void donate(sk_population *self, const sk_batch *batch, const sk_exchange *exchange) {
    sk_donate_migrants(self->migration, &self->ranker, ranking_of(self, batch), exchange);
}

/* Migrants take the slots of children who have had their chance, and get the same chance. */
static void receive(sk_population *self, const sk_batch *batch, const sk_exchange *exchange) {
    sk_receive_migrants(self->migration, &self->ranker, ranking_of(self, batch), exchange);
    sk_pareto_keep_by_niches(&self->ranker.pareto, batch, &self->children);
}

static void state(const sk_population *self, uint32_t local, uint32_t generation,
                  sk_arrays *arrays) {
    (void)generation;
    const uint32_t size = self->method->size, places = self->mating.places;
    arrays->count = 0;
    sk_pool_to_arrays(sk_pool_from(&self->children, local * size), size, "", arrays);
    sk_pool_to_arrays(sk_pool_from(&self->statistics.best_ever, local), 1, "best_", arrays);
    sk_pool_to_arrays(sk_pool_from(&self->mating.archives, local * places), places, "front_",
                      arrays);
}

static void restore(sk_population *self, const sk_batch *batch) {
    sk_ranking ranking = ranking_of(self, batch);
    sk_rank(&self->ranker, &ranking);
}

const sk_method_type sk_nsga3_method = {.name = "nsga3",
                                        .gene_kinds = ~(1u << SK_SPECIES | 1u << SK_PROGRAM),
                                        .has_several_objectives = true,
                                        .configure = configure,
                                        .open = open_demes,
                                        .ask = ask,
                                        .tell = tell,
                                        .donation_bytes = donation_bytes,
                                        .donate = donate,
                                        .receive = receive,
                                        .state = state,
                                        .restore = restore,
                                        .best_ever = sk_best_in_state,
                                        .bind = bind};
