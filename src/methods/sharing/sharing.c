/* Resource-defined fitness sharing. A deme is one vector of proportions over the species of a
 * cover, and a search that they guide. */
#include "methods/method.h"
#include "methods/sharing/presolve.h"

/* The second is the algorithm as published, with no search. */
extern const sk_method_type sk_sharing_search_method, sk_plain_sharing_method;

#include "methods/sharing/sharing.cu"

typedef struct {
    sk_method method;
    sk_rules rules;
    sk_presolve presolve; /* in host memory */
} sharing;

typedef struct {
    sk_engine *engine;
    sk_rfs args; /* all but what is a launch's own */
} demes;

typedef enum { SPECIES, RESOURCES, DEMES } span;

static sk_rfs args_for(const sk_population *population, const sk_batch *batch,
                       sk_deme_stats *stats) {
    sk_rfs args = ((const demes *)population)->args;
    args.batch = *batch;
    args.stats = stats;
    args.is_turn = stats && (batch->generation == 1 || batch->generation % args.rules.settle == 0);
    return args;
}

/* A whole deme's work is worth a thread of its own only if it is a search. */
static void launch(const sk_population *population, const sk_kernel *kernel, span over,
                   sk_rfs args) {
    const sk_cover *cover = &args.cover;
    args.runs =
        over == DEMES ? 1 : SK_SET_WORDS(over == SPECIES ? cover->species : cover->resources);
    args.items = args.runs * args.batch.count;
    const uint64_t cost = kernel == &sk_rfs_search ? 8 * (uint64_t)cover->links
                          : over == DEMES          ? SK_SET_WORDS(cover->species)
                                                   : 256 + 3 * (uint64_t)cover->links / args.runs;
    sk_engine_launch(((const demes *)population)->engine, kernel,
                     (sk_launch){args.items, cost, .team = SK_WARP}, &args);
}

/* There are no offspring, since the proportions score themselves. */
static sk_offspring ask(sk_population *population, const sk_generation *generation) {
    const sk_batch *batch = &generation->batch;
    const sk_rfs args = args_for(population, batch, generation->stats);
    if (batch->generation > 1) {
        launch(population, &sk_rfs_grow, SPECIES, args);
    } else {
        launch(population, &sk_rfs_create, SPECIES, args);
        launch(population, &sk_rfs_weigh, RESOURCES, args);
        launch(population, &sk_rfs_count, RESOURCES, args);
    }
    sk_timer_mark(&generation->timer, SK_SPAN_BREED);
    if (args.rules.commit) {
        if (batch->generation % args.rules.settle == 0)
            launch(population, &sk_rfs_search, DEMES, args);
        sk_timer_mark(&generation->timer, SK_SPAN_IMPROVE);
    }
    return (sk_offspring){0};
}

static void score(sk_population *population, sk_rfs args) {
    launch(population, &sk_rfs_total, RESOURCES, args);
    if (!args.is_turn)
        return;
    for (; args.round < args.rules.k_best; args.round++) {
        if (args.round > 0) {
            launch(population, &sk_rfs_block, SPECIES, args);
            launch(population, &sk_rfs_lead, RESOURCES, args);
        }
        launch(population, &sk_rfs_pick, SPECIES, args);
    }
    launch(population, &sk_rfs_keep_best, DEMES, args);
}

static void tell(sk_population *population, const sk_generation *generation) {
    score(population, args_for(population, &generation->batch, generation->stats));
    sk_timer_mark(&generation->timer, SK_SPAN_SCORE);
}

/* For a key that means nothing to a deme that is one vector, so that a job may not change it. */
static sk_status refuse_change(const sk_job *job, const char *path, const char *usual,
                               const char *why, sk_error *err) {
    const sk_node *node = sk_job_find(job, path);
    if (node && node->kind == SK_NODE_SCALAR && strcmp(node->text, usual) != 0)
        return SK_NODE_FAIL(node, err, "%s; leave this out", why);
    return SK_OK;
}

/* The defaults of other sections that follow from this method. */
static sk_status suggest(const sk_method_type *type, sk_job *job, sk_error *err) {
    static const char *const one_donation = "a deme of proportions donates all that it has learnt";
    SK_TRY(refuse_change(job, "islands.size", "1",
                         "a deme is one vector of proportions, and islands.demes gives more", err));
    SK_TRY(refuse_change(job, "islands.donors", "best", one_donation, err));
    SK_TRY(refuse_change(job, "islands.replace", "random", one_donation, err));
    SK_TRY(refuse_change(job, "islands.migrants_per", "neighbour", one_donation, err));
    SK_TRY(sk_job_suggest(job, "islands.size", "1", err));
    SK_TRY(sk_job_suggest(job, "islands.migrants", "1", err));
    SK_TRY(sk_job_suggest(job, "islands.interval", "100", err));
    if (type != &sk_plain_sharing_method)
        return SK_OK;
    if (!sk_job_find(job, "islands.shape") && !sk_job_find(job, "islands.topology"))
        SK_TRY(sk_job_suggest(job, "islands.demes", "1", err));
    return sk_job_suggest(job, "genome.momentum", "0", err);
}

static sk_status read_rules(sk_rules *rules, bool plain, sk_job *job, sk_node *section,
                            const sk_genome *genome, sk_error *err) {
    const char *unless_plain = plain ? "false" : "true";
    const sk_key keys[] = {{SK_KEY(sk_rules, propagate) SK_KEY_FLAG, unless_plain},
                           {SK_KEY(sk_rules, matching) SK_KEY_FLAG, "true"},
                           {SK_KEY(sk_rules, commit) SK_KEY_FLAG, unless_plain},
                           {SK_KEY(sk_rules, backtrack) SK_KEY_FLAG, unless_plain},
                           {SK_KEY(sk_rules, guided) SK_KEY_FLAG, "true"},
                           {SK_KEY(sk_rules, settle) SK_KEY_COUNT, plain ? "1" : "10", 1, 1 << 30},
                           {SK_KEY(sk_rules, steps) SK_KEY_COUNT, "256", 1, 1 << 20},
                           {SK_KEY(sk_rules, k_best) SK_KEY_COUNT, plain ? "1" : "3", 1, 64},
                           {0}};
    rules->proportions = sk_proportion_rules_of(genome);
    return sk_job_read(job, section, keys, rules, err);
}

static sk_status configure(const sk_method_type *type, sk_job *job, sk_node *section,
                           const sk_genome *genome, uint32_t size, sk_traffic traffic,
                           sk_method **method, sk_error *err) {
    sharing *self = SK_TRY_NEW(job->arena, sharing, 1, err);
    SK_TRY(read_rules(&self->rules, type == &sk_plain_sharing_method, job, section, genome, err));
    self->method = (sk_method){type, size, traffic, .most_arrivals = UINT32_MAX, .born = 1};
    *method = &self->method;
    return SK_OK;
}

/* One warp runs a deme's search, three to eight times more slowly than a core does. A GPU makes up
 * for that with more demes than this, or in sharing among more species. */
enum { SERIAL_DEMES = 16, SERIAL_SPECIES = 1 << 16 };

/* A turn of few steps is mostly the sharing before it, and so is a packing's. */
static bool is_mostly_search(const sk_rules *rules, const sk_cover *cover) {
    return rules->commit && cover->required > 0 && cover->species <= SERIAL_SPECIES &&
           rules->steps >= 2 * (uint64_t)rules->settle;
}

static sk_status bind(sk_method *method, const sk_genome *genome, sk_arena *arena, sk_error *err) {
    sharing *self = (sharing *)method;
    const sk_cover *cover = &genome->objective->cover;
    method->cost = 3.0 * cover->links;
    method->serial_demes = is_mostly_search(&self->rules, cover) ? SERIAL_DEMES : 0;
    return sk_run_presolve(&self->presolve, cover, &self->rules, arena, err);
}

static sk_lists share_lists(sk_engine *engine, sk_lists lists, size_t count) {
    const uint32_t *first = engine->calls->share(engine, lists.first, (count + 1) * sizeof *first);
    return (sk_lists){
        first, engine->calls->share(engine, lists.items, lists.first[count] * sizeof *first)};
}

static sk_status open(const sk_method *method, const sk_workspace *workspace, uint32_t count,
                      sk_arena *arena, sk_population **population, sk_error *err) {
    const sharing *given = (const sharing *)method;
    sk_engine *engine = workspace->engine;
    demes *self = SK_TRY_NEW(arena, demes, 1, err);
    *self = (demes){engine,
                    {.cover = workspace->genome->objective->cover,
                     .rules = given->rules,
                     .presolve = given->presolve}};
    sk_cover *cover = &self->args.cover;
    if ((uint64_t)count * SK_SET_WORDS(SK_MAX(cover->species, cover->resources)) > INT32_MAX)
        return SK_FAIL(err, SK_BAD_INPUT, "a rank has too many demes; use more ranks");
    cover->needs = share_lists(engine, cover->needs, cover->species);
    cover->users = share_lists(engine, cover->users, cover->resources);
    self->args.presolve.marks =
        engine->calls->share(engine, given->presolve.marks, cover->species * sizeof(uint32_t));
    sk_sharing_state *all = &self->args.all;
#define NEW(name, each)                                                                            \
    all->name =                                                                                    \
        engine->calls->allocate(engine, SK_ENGINE_MEMORY, sizeof *all->name * count * (each))
    NEW(counters, 1);
    NEW(proportions, cover->species + 1);
    NEW(growth, cover->species + 1);
    NEW(marks, cover->species + 1);
    NEW(weights, cover->resources + 1);
    NEW(excluded, SK_SET_WORDS(cover->species));
    NEW(best_set, SK_SET_WORDS(cover->species));
    NEW(totals, cover->resources + 1);
    NEW(counts, cover->resources + 1);
    NEW(leaders, cover->resources + 1);
    NEW(claims, cover->resources + 1);
    NEW(suspects, SK_SET_WORDS(cover->resources));
    NEW(picks, SK_SET_WORDS(cover->species));
    NEW(blocked, SK_SET_WORDS(cover->species));
    NEW(extraction_sums, SK_EXTRACTION_SUMS);
    *population = (sk_population *)self;
    return sk_engine_status(engine, err);
}

static size_t donation_bytes(const sk_method *method, const sk_genome *genome) {
    return method->traffic.migrants
               ? sizeof(sk_sharing_donation) + 2 * sizeof(uint32_t) * genome->words
               : 0;
}

static void exchange_by(const sk_kernel *kernel, sk_population *population, const sk_batch *batch,
                        const sk_exchange *exchange) {
    sk_rfs args = args_for(population, batch, NULL);
    args.exchange = *exchange;
    launch(population, kernel, DEMES, args);
}

static void donate(sk_population *population, const sk_batch *batch, const sk_exchange *exchange) {
    exchange_by(&sk_rfs_donate, population, batch, exchange);
}

static void receive(sk_population *population, const sk_batch *batch, const sk_exchange *exchange) {
    exchange_by(&sk_rfs_receive, population, batch, exchange);
}

static void list_state(const sk_population *population, uint32_t local, uint32_t generation,
                       sk_arrays *state) {
    (void)generation;
    const sk_rfs *args = &((const demes *)population)->args;
    const sk_sharing_state self = sk_sharing_state_at(&args->all, &args->cover, local);
    const uint32_t species = SK_MAX(args->cover.species, 1), words = SK_SET_WORDS(species);
    *state = (sk_arrays){0};
    sk_arrays_add(state, "ledger", SK_U64, sizeof *self.counters / sizeof(int64_t), 0,
                  self.counters);
    sk_arrays_add(state, "proportions", SK_F32, species, 0, self.proportions);
    sk_arrays_add(state, "growth", SK_F32, species, 0, self.growth);
    sk_arrays_add(state, "marks", SK_U32, species, 0, self.marks);
    sk_arrays_add(state, "weights", SK_U32, SK_MAX(args->cover.resources, 1), 0, self.weights);
    sk_arrays_add(state, "barred", SK_U32, words, 0, self.excluded);
    sk_arrays_add(state, "champion", SK_U32, words, 0, self.best_set);
}

static void restore(sk_population *population, const sk_batch *batch) {
    launch(population, &sk_rfs_count, RESOURCES, args_for(population, batch, NULL));
    launch(population, &sk_rfs_total, RESOURCES, args_for(population, batch, NULL));
}

static const char *const reported[] = {"ledger", "champion", NULL};

/* A size of 0 would mean that there is none. */
static sk_individual best_ever(const sk_arrays *state) {
    const sk_sharing_counters *counters = sk_arrays_get(state, "ledger")->data;
    return (sk_individual){sk_arrays_get(state, "champion")->data,
                           (uint32_t)SK_MAX(counters->best_size, 1),
                           .fitness = (double)counters->best};
}

static void account(const sk_arrays *state, sk_measures *totals) {
    const sk_sharing_counters *counters = sk_arrays_get(state, "ledger")->data;
    if (totals->count == 0)
        *totals = (sk_measures){5,
                                {{"steps", 0},
                                 {"contradictions", 0},
                                 {"restarts", 0},
                                 {"fixed_at_outset", (double)counters->settled},
                                 {"impossible", 0}}};
    totals->items[0].value += (double)counters->steps;
    totals->items[1].value += (double)counters->contradictions;
    totals->items[2].value += (double)counters->restarts;
    totals->items[4].value = SK_MAX(totals->items[4].value, (double)counters->refuted);
}

#define METHOD(name)                                                                               \
    {                                                                                              \
        name, 1u << SK_SPECIES, false, configure, open, ask, tell, donation_bytes, donate,         \
            receive, list_state, restore, best_ever, .suggest = suggest, .bind = bind,             \
                                                     .account = account, .reported = reported      \
    }

const sk_method_type sk_sharing_search_method = METHOD("search");
const sk_method_type sk_plain_sharing_method = METHOD("plain");
