#include "truncation.h"

#include "methods/method.h"
#include "operators/migration.h"
#include "operators/statistics.h"

#include "truncation.cu"

typedef struct {
    sk_method method;
    uint32_t parents;
} truncation;

/* The demes of one rank. */
struct sk_population {
    const truncation *settings;
    const sk_workspace *workspace;
    sk_pool pools[2]; /* generation g is in pools[g % 2] */
    uint32_t *parents;
    sk_ranker ranker;
    sk_statistics statistics;
    sk_migration migration;
};

static sk_status configure(const sk_method_type *type, sk_job *job, sk_node *section,
                           const sk_genome *genome, uint32_t size, sk_traffic traffic,
                           sk_method **method, sk_error *err) {
    (void)genome;
    truncation *self = SK_TRY_NEW(job->arena, truncation, 1, err);
    if (traffic.donors == SK_DONATE_WINNERS)
        return SK_NODE_FAIL(section, err, "truncation has no tournaments to choose donors by");
    self->method = (sk_method){type, size, traffic, .most_arrivals = size / 2, .born = size};
    *method = &self->method;
    const sk_key keys[] = {{SK_KEY(truncation, parents) SK_KEY_COUNT, "2", 1, .high = size}, {0}};
    return sk_job_read(job, section, keys, self, err);
}

static sk_status open_demes(const sk_method *method, const sk_workspace *workspace, uint32_t demes,
                            sk_arena *arena, sk_population **population, sk_error *err) {
    sk_engine *engine = workspace->engine;
    const sk_row row = sk_genome_row(workspace->genome);
    const size_t count = (size_t)demes * method->size;
    sk_population *self = *population = SK_TRY_NEW(arena, sk_population, 1, err);
    self->settings = (const truncation *)method;
    self->workspace = workspace;
    for (int i = 0; i < 2; i++)
        self->pools[i] = sk_pool_new(engine, SK_ENGINE_MEMORY, count, row);
    self->parents = SK_ENGINE_NEW(engine, uint32_t, 2 * count);
    self->ranker = sk_ranker_new(engine, count);
    self->statistics = sk_statistics_new(engine, row, demes, method->size);
    self->migration =
        (sk_migration){.traffic = method->traffic, .most_arrivals = method->most_arrivals};
    return sk_engine_status(engine, err);
}

static sk_ranking ranking_of(const sk_population *self, const sk_batch *batch) {
    return sk_last_ranking(&self->ranker, batch, &self->pools[batch->generation % 2]);
}

static sk_offspring ask(sk_population *self, const sk_generation *generation) {
    const sk_batch *batch = &generation->batch;
    const sk_genome *genome = self->workspace->genome;
    sk_engine *engine = self->workspace->engine;
    sk_offspring offspring =
        sk_workspace_offspring(self->workspace, batch, &self->pools[batch->generation % 2]);
    if (batch->generation == 1) {
        genome->type->create(genome, engine, &offspring);
    } else {
        offspring.before = self->pools[1 - batch->generation % 2];
        offspring.parents = self->parents;
        sk_truncation_args args = {0, sk_last_ranking(&self->ranker, batch, &offspring.before),
                                   self->settings->parents, self->parents};
        sk_launch_items(engine, &sk_truncate, (sk_launch){offspring.items, .cost = 50}, &args);
        genome->type->breed(genome, engine, &offspring);
    }
    sk_timer_mark(&generation->timer, SK_SPAN_BREED);
    return offspring;
}

static void tell(sk_population *self, const sk_generation *generation) {
    sk_ranking ranking = ranking_of(self, &generation->batch);
    sk_rank(&self->ranker, &ranking);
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

static void receive(sk_population *self, const sk_batch *batch, const sk_exchange *exchange) {
    sk_receive_migrants(self->migration, &self->ranker, ranking_of(self, batch), exchange);
}

static void state(const sk_population *self, uint32_t local, uint32_t generation,
                  sk_arrays *arrays) {
    const uint32_t size = self->settings->method.size;
    arrays->count = 0;
    sk_pool_to_arrays(sk_pool_from(&self->pools[generation % 2], local * size), size, "", arrays);
    sk_pool_to_arrays(sk_pool_from(&self->statistics.best_ever, local), 1, "best_", arrays);
}

static void restore(sk_population *self, const sk_batch *batch) {
    sk_ranking ranking = ranking_of(self, batch);
    sk_rank(&self->ranker, &ranking);
}

static sk_individual best_ever(const sk_arrays *arrays) {
    const sk_pool best = sk_pool_in_arrays(arrays, "best_");
    return sk_pool_individual(&best, 0);
}

const sk_method_type sk_truncation_method = {.name = "truncation",
                                             .gene_kinds = 1 << SK_BITS | 1 << SK_REALS |
                                                           1 << SK_PERMUTATION | 1 << SK_CHOICES,
                                             .configure = configure,
                                             .open = open_demes,
                                             .ask = ask,
                                             .tell = tell,
                                             .donation_bytes = donation_bytes,
                                             .donate = donate,
                                             .receive = receive,
                                             .state = state,
                                             .restore = restore,
                                             .best_ever = best_ever};
