/* Bayesian optimisation, for small budgets in spaces that have choices. See state.h. */
#include "methods/method.h"
#include "operators/statistics.h"

#include "methods/bayesian/bayesian.cu"

enum { MOST_GENES = 200, MOST_SIZE = 4096 };

struct sk_population {
    const sk_method *method;
    const sk_workspace *workspace;
    sk_ranker ranker;
    sk_statistics statistics;
    sk_bayesian_args args;
};

static sk_status configure(const sk_method_type *type, sk_job *job, sk_node *section,
                           const sk_genome *genome, uint32_t size, sk_traffic traffic,
                           sk_method **method, sk_error *err) {
    static const sk_key no_keys[] = {{0}};
    *method = SK_TRY_NEW(job->arena, sk_method, 1, err);
    **method = (sk_method){
        type, size, traffic, .most_arrivals = 1, .serial_demes = UINT32_MAX, .born = size};
    if (genome->type->gene_type != SK_F64)
        return SK_NODE_FAIL(sk_node_find(section, "method"), err,
                            "bayesian needs genome.type float64");
    if (size > MOST_SIZE)
        return SK_NODE_FAIL(sk_job_find(job, "islands.size"), err,
                            "may be at most %d for bayesian; use more demes", MOST_SIZE);
    SK_TRY(sk_drop_breeding_keys(job, section, err));
    return sk_job_read(job, section, no_keys, *method, err);
}

static sk_status bind(sk_method *method, const sk_genome *genome, sk_arena *arena, sk_error *err) {
    (void)arena;
    const uint32_t n = genome->signature->fields[0].length;
    if (n > MOST_GENES)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "selection.method bayesian may have %d genes, and there are %u; choose "
                       "differential or cmaes",
                       MOST_GENES, n);
    method->cost = sk_bayesian_turns(n) * SK_BAYESIAN_PLACES * (SK_BAYESIAN_PLACES + 4.0 * n);
    return SK_OK;
}

static sk_status open_demes(const sk_method *method, const sk_workspace *workspace, uint32_t demes,
                            sk_arena *arena, sk_population **population, sk_error *err) {
    sk_engine *engine = workspace->engine;
    const sk_row row = sk_genome_row(workspace->genome);
    const size_t n = workspace->field.length, slots = (size_t)demes * method->size;
    sk_population *self = *population = SK_TRY_NEW(arena, sk_population, 1, err);
    self->method = method;
    self->workspace = workspace;
    self->ranker = sk_ranker_new(engine, slots);
    self->statistics = sk_statistics_new(engine, row, demes, method->size);
    self->args.pool = sk_pool_new(engine, SK_ENGINE_MEMORY, slots, row);
    self->args.all.domains = workspace->field.domains;
    self->args.all.genes = workspace->field.length;
#define ALLOCATE(type, name, length)                                                               \
    self->args.all.name = SK_ENGINE_NEW(engine, type, (size_t)demes * (length));
    SK_BAYESIAN_ARRAYS(ALLOCATE)
    return sk_engine_status(engine, err);
}

/* `exchange` is NULL but for donating and receiving. */
static void launch(const sk_population *self, const sk_kernel *kernel, const sk_batch *batch,
                   const sk_exchange *exchange) {
    sk_bayesian_args args = self->args;
    args.batch = *batch;
    if (exchange)
        args.exchange = *exchange;
    sk_launch_items(self->workspace->engine, kernel,
                    (sk_launch){batch->count, .cost = (uint64_t)self->method->cost * batch->size},
                    &args);
}

static sk_offspring ask(sk_population *self, const sk_generation *generation) {
    const sk_genome *genome = self->workspace->genome;
    const sk_offspring offspring =
        sk_workspace_offspring(self->workspace, &generation->batch, &self->args.pool);
    if (generation->batch.generation == 1)
        genome->type->create(genome, self->workspace->engine, &offspring);
    else
        launch(self, &sk_bayesian_ask, &generation->batch, NULL);
    sk_timer_mark(&generation->timer, SK_SPAN_BREED);
    return offspring;
}

static void tell(sk_population *self, const sk_generation *generation) {
    sk_ranking ranking = sk_last_ranking(&self->ranker, &generation->batch, &self->args.pool);
    launch(self, &sk_bayesian_tell, &generation->batch, NULL);
    sk_rank(&self->ranker, &ranking);
    sk_timer_mark(&generation->timer, SK_SPAN_BREED);
    sk_statistics_take(self->statistics, self->workspace->engine, &ranking,
                       self->workspace->programs.work + generation->batch.room, generation->stats);
    sk_timer_mark(&generation->timer, SK_SPAN_RECORD);
}

static size_t donation_bytes(const sk_method *method, const sk_genome *genome) {
    (void)method;
    return (2 + (size_t)genome->signature->fields[0].length) * sizeof(double);
}

static void donate(sk_population *self, const sk_batch *batch, const sk_exchange *exchange) {
    launch(self, &sk_bayesian_donate, batch, exchange);
}

static void receive(sk_population *self, const sk_batch *batch, const sk_exchange *exchange) {
    launch(self, &sk_bayesian_receive, batch, exchange);
}

static void state(const sk_population *self, uint32_t local, uint32_t generation,
                  sk_arrays *arrays) {
    (void)generation;
    const uint32_t size = self->method->size;
    const sk_bayesian_deme deme = sk_bayesian_deme_of(&self->args, local);
    const size_t n = deme.genes;
    arrays->count = 0;
    sk_pool_to_arrays(sk_pool_from(&self->args.pool, local * size), size, "", arrays);
    sk_pool_to_arrays(sk_pool_from(&self->statistics.best_ever, local), 1, "best_", arrays);
#define ADD_ARRAY(type, name, length)                                                              \
    sk_add_state(arrays, "archive_" #name, sizeof(type), length, deme.name);
    SK_BAYESIAN_STATE(ADD_ARRAY)
}

/* Each kernel works out what it needs from the state. */
static void restore(sk_population *self, const sk_batch *batch) { (void)self, (void)batch; }

const sk_method_type sk_bayesian_method = {.name = "bayesian",
                                           .gene_kinds = 1 << SK_REALS,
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
