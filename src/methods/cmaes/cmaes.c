/* The covariance matrix adaptation evolution strategy, for reals. See state.h. */
#include "methods/method.h"
#include "operators/statistics.h"

#include "methods/cmaes/cmaes.cu"

enum {
    MOST_POPULATION = 16384,     /* all pairs of samples are compared */
    MOST_COORDINATES = 1 << 28,  /* of a population, which kernels number in 32 bits */
    GROWN_COORDINATES = 1 << 20, /* a population does not double beyond so many */
    USUAL_FULL_GENES = 100,
    MOST_FULL_GENES = 2000,
    MOST_PRODUCT_GENES = 24, /* fitting products takes a time that grows as the sixth power */
    MOST_SURROGATE_GENES = 200,
    LEAST_CONSENSUS_DEMES = 32, /* by default */
    LEAST_CONSENSUS_SIZE = 4
};

enum { AUTOMATIC, FULL, DIAGONAL };
static const char *const forms[] = {"auto", "full", "diagonal", NULL};

typedef struct {
    sk_method method;
    const sk_job *job;
    const sk_node *section;
    uint32_t population, covariance;
    double sigma;
    bool surrogate, consensus;
    sk_cmaes_rules rules; /* with no field yet */
} cmaes;

struct sk_population {
    const cmaes *settings;
    const sk_workspace *workspace;
    sk_pool pool;
    sk_ranker ranker;
    sk_statistics statistics;
    sk_cmaes_args args;
};

/* A count in the job, or 0. Whoever reads the key refuses a bad one. */
static uint64_t given_count(const sk_job *job, const char *path) {
    const sk_node *node = sk_job_find(job, path);
    uint32_t count;
    sk_error ignored;
    return node && sk_node_count(node, 1, UINT32_MAX, &count, &ignored) == SK_OK ? count : 0;
}

static bool leaves_or_says(const sk_job *job, const char *path, const char *value) {
    return !sk_job_find(job, path) || sk_job_says(job, path, value);
}

/* Many demes have a consensus run, unless the job connects them in a way of its own. */
static sk_status suggest(const sk_method_type *type, sk_job *job, sk_error *err) {
    (void)type;
    SK_TRY(sk_job_suggest(job, "islands.size", "16", err));
    if (given_count(job, "islands.demes") >= LEAST_CONSENSUS_DEMES &&
        given_count(job, "islands.size") >= LEAST_CONSENSUS_SIZE &&
        !sk_job_find(job, "islands.shape") &&
        leaves_or_says(job, "islands.topology", "de-bruijn") &&
        leaves_or_says(job, "islands.interval", "1"))
        SK_TRY(sk_job_suggest(job, "selection.consensus", "true", err));
    const sk_node *consensus = sk_job_find(job, "selection.consensus");
    bool has_consensus = false;
    if (consensus && sk_parse_flag(consensus->text, &has_consensus) && has_consensus)
        return sk_job_suggest(job, "islands.interval", "1", err);
    return SK_OK;
}

static sk_status configure(const sk_method_type *type, sk_job *job, sk_node *section,
                           const sk_genome *genome, uint32_t size, sk_traffic traffic,
                           sk_method **method, sk_error *err) {
    static const sk_key keys[] = {
        {SK_KEY(cmaes, population) SK_KEY_COUNT, NULL, 4, MOST_POPULATION},
        {SK_KEY(cmaes, sigma) SK_KEY_NUMBER, NULL, 1e-9, 1},
        {SK_KEY(cmaes, covariance) SK_KEY_CHOICE, "auto", .choices = forms},
        {SK_KEY(cmaes, surrogate) SK_KEY_FLAG, "false"},
        {SK_KEY(cmaes, consensus) SK_KEY_FLAG, "false"},
        {0}};
    cmaes *self = SK_TRY_NEW(job->arena, cmaes, 1, err);
    self->method = (sk_method){type, size, traffic, .most_arrivals = 1, .born = size};
    self->job = job;
    self->section = section;
    *method = &self->method;
    if (genome->type->genes != SK_REALS)
        return SK_NODE_FAIL(sk_node_find(section, "method"), err,
                            "cmaes needs genome.type real or float64");
    if (size > MOST_POPULATION)
        return SK_NODE_FAIL(sk_job_find(job, "islands.size"), err,
                            "may be at most %d for cmaes; use more demes", MOST_POPULATION);
    SK_TRY(sk_drop_breeding_keys(job, section, err));
    return sk_job_read(job, section, keys, self, err);
}

static sk_status check_rules(const cmaes *self, sk_error *err) {
    const sk_cmaes_rules *rules = &self->rules;
    if (!rules->is_diagonal && rules->genes > MOST_FULL_GENES)
        return SK_NODE_FAIL(sk_node_find(self->section, "covariance"), err,
                            "a full matrix may have %d genes, and there are %u; choose diagonal",
                            MOST_FULL_GENES, rules->genes);
    if (self->surrogate && rules->genes > MOST_SURROGATE_GENES)
        return SK_NODE_FAIL(sk_node_find(self->section, "surrogate"), err,
                            "a surrogate may have %d genes, and there are %u", MOST_SURROGATE_GENES,
                            rules->genes);
    if ((uint64_t)rules->least_population * rules->genes > MOST_COORDINATES)
        return SK_NODE_FAIL(self->section, err,
                            "a population of %u with %u genes is over 2^28 numbers; lower "
                            "selection.population or islands.size",
                            rules->least_population, rules->genes);
    return SK_OK;
}

/* The covariance learns as fast as the noise allows: that of all members' samples, and that of one
 * member's, which its neighbours meet before it has been averaged away. */
static sk_status plan_consensus(cmaes *self, sk_error *err) {
    const double demes = (double)given_count(self->job, "islands.demes"), size = self->method.size;
    if (demes < 4 || size < LEAST_CONSENSUS_SIZE ||
        given_count(self->job, "islands.interval") != 1 ||
        sk_job_says(self->job, "islands.topology", "none"))
        return SK_NODE_FAIL(sk_node_find(self->section, "consensus"), err,
                            "needs islands.interval 1, a topology with edges, and at least 4 "
                            "demes of %d",
                            LEAST_CONSENSUS_SIZE);
    sk_cmaes_rules *rules = &self->rules;
    const uint32_t n = rules->genes, coupled = rules->is_diagonal ? 1 : n;
    const double reach = sqrt((double)coupled) + sqrt(size / 2),
                 for_all = demes * size / (2.0 * n * coupled),
                 for_one = 0.7 * size / (reach * reach);
    rules->consensus = SK_CONSENSUS_SCALARS + 2 * n + n * coupled;
    rules->consensus_rank_mu = SK_MIN(SK_MIN(for_all, for_one), 0.25);
    return SK_OK;
}

static sk_status bind(sk_method *method, const sk_genome *genome, sk_arena *arena, sk_error *err) {
    (void)arena;
    cmaes *self = (cmaes *)method;
    const uint32_t n = genome->signature->fields[0].length, size = method->size;
    /* A surrogate needs samples to spare, so as to choose among them. */
    const uint32_t usual = 4 + (uint32_t)(3 * sk_cmaes_log(n)) + (self->surrogate ? size : 0),
                   wanted = self->population ? self->population : usual,
                   least = SK_DIVIDE_UP(wanted, size) * size,
                   room = SK_MIN(GROWN_COORDINATES / n, MOST_POPULATION) / size * size;
    sk_cmaes_rules *rules = &self->rules;
    *rules = (sk_cmaes_rules){
        n,
        .is_diagonal =
            self->covariance == AUTOMATIC ? n > USUAL_FULL_GENES : self->covariance == DIAGONAL,
        .least_population = least,
        .most_population = SK_MAX(least, SK_MIN(least << SK_CMAES_DOUBLINGS, room)),
        /* With many genes, a longer step would be undone by its own noise. */
        .sigma = self->sigma ? self->sigma : 0.2 * sqrt(SK_MIN(20.0 / n, 1.0))};
    SK_TRY(check_rules(self, err));
    if (self->consensus)
        SK_TRY(plan_consensus(self, err));
    if (self->surrogate) {
        rules->terms = n > MOST_PRODUCT_GENES ? 2 * n + 1 : (n + 1) * (n + 2) / 2;
        rules->places = SK_MAX(2 * rules->terms, SK_MAX(size, 16));
    }
    const double terms = rules->terms;
    method->cost = 200.0 * n + (rules->is_diagonal ? 0 : 4.0 * n * n) + 4.0 * least +
                   terms * terms * rules->places / size;
    return SK_OK;
}

static void allocate_arrays(sk_cmaes_args *args, sk_engine *engine, uint32_t demes, uint32_t size) {
    const sk_cmaes_rules *rules = &args->rules;
    const size_t n = rules->genes, samples = rules->most_population, places = rules->places,
                 terms = rules->terms, entries = rules->is_diagonal ? n : n * n,
                 modelled = places ? n : 0, copy = rules->consensus, pooled = copy ? size : 0;
#define ALLOCATE(type, name, length)                                                               \
    args->lengths.name = (length);                                                                 \
    args->arrays.name = SK_ENGINE_NEW(engine, type, SK_MAX(demes * args->lengths.name, 1));
    SK_CMAES_ARRAYS(ALLOCATE)
}

static sk_status open_demes(const sk_method *method, const sk_workspace *workspace, uint32_t demes,
                            sk_arena *arena, sk_population **population, sk_error *err) {
    sk_engine *engine = workspace->engine;
    const sk_row row = sk_genome_row(workspace->genome);
    sk_population *self = *population = SK_TRY_NEW(arena, sk_population, 1, err);
    self->settings = (const cmaes *)method;
    self->workspace = workspace;
    self->pool = sk_pool_new(engine, SK_ENGINE_MEMORY, (size_t)demes * method->size, row);
    self->ranker = sk_ranker_new(engine, (size_t)demes * method->size);
    self->statistics = sk_statistics_new(engine, row, demes, method->size);
    sk_cmaes_rules *rules = &self->args.rules;
    *rules = self->settings->rules;
    rules->has_starts = workspace->genome->start_count > 0;
    rules->field = workspace->field;
    allocate_arrays(&self->args, engine, demes, method->size);
    return sk_engine_status(engine, err);
}

/* `exchange` is NULL but for donating and receiving. */
static void launch(const sk_population *self, const sk_kernel *kernel, const sk_batch *batch,
                   const sk_exchange *exchange) {
    sk_cmaes_args args = self->args;
    args.ranking = sk_last_ranking(&self->ranker, batch, &self->pool);
    if (exchange)
        args.exchange = *exchange;
    const double cost = kernel == &sk_cmaes_tell || args.rules.consensus
                            ? self->settings->method.cost
                            : args.rules.genes;
    sk_launch_items(self->workspace->engine, kernel,
                    (sk_launch){batch->count, (uint64_t)cost * batch->size, .team = SK_WARP},
                    &args);
}

static sk_offspring ask(sk_population *self, const sk_generation *generation) {
    const sk_genome *genome = self->workspace->genome;
    const sk_offspring offspring =
        sk_workspace_offspring(self->workspace, &generation->batch, &self->pool);
    if (generation->batch.generation == 1)
        genome->type->create(genome, self->workspace->engine, &offspring);
    else
        launch(self, &sk_cmaes_ask, &generation->batch, NULL);
    sk_timer_mark(&generation->timer, SK_SPAN_BREED);
    return offspring;
}

static void tell(sk_population *self, const sk_generation *generation) {
    sk_ranking ranking = sk_last_ranking(&self->ranker, &generation->batch, &self->pool);
    sk_rank(&self->ranker, &ranking);
    launch(self, &sk_cmaes_tell, &generation->batch, NULL);
    sk_timer_mark(&generation->timer, SK_SPAN_BREED);
    sk_statistics_take(self->statistics, self->workspace->engine, &ranking,
                       self->workspace->programs.work + generation->batch.room, generation->stats);
    sk_timer_mark(&generation->timer, SK_SPAN_RECORD);
}

static size_t donation_bytes(const sk_method *method, const sk_genome *genome) {
    (void)genome;
    const sk_cmaes_rules *rules = &((const cmaes *)method)->rules;
    return ((size_t)sk_cmaes_record_length(rules) + rules->consensus) * sizeof(double);
}

static void donate(sk_population *self, const sk_batch *batch, const sk_exchange *exchange) {
    launch(self, &sk_cmaes_donate, batch, exchange);
}

static void receive(sk_population *self, const sk_batch *batch, const sk_exchange *exchange) {
    launch(self, &sk_cmaes_receive, batch, exchange);
}

static void state(const sk_population *self, uint32_t local, uint32_t generation,
                  sk_arrays *arrays) {
    (void)generation;
    const uint32_t size = self->settings->method.size;
    const sk_cmaes_arrays own = sk_cmaes_arrays_of(&self->args, local);
    arrays->count = 0;
    sk_pool_to_arrays(sk_pool_from(&self->pool, local * size), size, "", arrays);
    sk_pool_to_arrays(sk_pool_from(&self->statistics.best_ever, local), 1, "best_", arrays);
    sk_arrays_add(arrays, "run", SK_U64, sizeof *own.run / sizeof(uint64_t), 0, own.run);
#define ADD_ARRAY(type, name, length)                                                              \
    sk_add_state(arrays, #name, sizeof(type), self->args.lengths.name, own.name);
    SK_CMAES_STATE(ADD_ARRAY)
}

static void restore(sk_population *self, const sk_batch *batch) {
    launch(self, &sk_cmaes_restore, batch, NULL);
}

const sk_method_type sk_cmaes_method = {.name = "cmaes",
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
                                        .suggest = suggest,
                                        .bind = bind};
