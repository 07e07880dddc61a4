/* The Cartesian GP genome, acyclic or cyclic. */
#include "eval/cyclic/cyclic.h"
#include "genomes/cgp/circuit.h"
#include "genomes/cgp/express.h"
#include "genomes/cgp/joint.h"

extern const sk_genome_type sk_cgp_genome;

#include "genomes/cgp/cgp.cu"

#define RULE(field) .name = #field, .offset = offsetof(sk_cgp, rules.field), .kind =

static const sk_key cyclic_key = {SK_KEY(sk_cgp, cyclic) SK_KEY_FLAG, "false"};

static const sk_key cyclic_keys[] = {{RULE(iterations) SK_KEY_COUNT, "16", 1, 1000000},
                                     {RULE(levels_forward) SK_KEY_COUNT, NULL, 0, SK_CGP_MAX_NODES},
                                     {RULE(self_loops) SK_KEY_FLAG, "true"},
                                     {"skip_settled", offsetof(sk_cgp, genome.bounds.skip_settled),
                                      SK_KEY_FLAG, .fallback = "true"}};

static const sk_key keys[] = {
    {SK_KEY(sk_cgp, functions) SK_KEY_ANY, SK_DEFAULT_FUNCTIONS},
    {RULE(nodes) SK_KEY_COUNT, "64", 1, SK_CGP_MAX_NODES},
    {RULE(levels_back) SK_KEY_COUNT, NULL, 0, SK_CGP_MAX_NODES},
    {RULE(constants) SK_KEY_COUNT, "4", 0, SK_CGP_MAX_CONSTANTS},
    {SK_KEY(sk_cgp, constant_range) SK_KEY_ANY, "[-2, 2]"},
    {RULE(mutation) SK_KEY_CHANCE, "0.03"},
    {RULE(graft_mutation) SK_KEY_CHANCE, "0"},
    {RULE(prune_mutation) SK_KEY_CHANCE, "0"},
    {RULE(constant_mutation) SK_KEY_CHANCE, "0"},
    {RULE(skip_inactive) SK_KEY_FLAG, "true"},
    {"skip_unchanged", offsetof(sk_cgp, genome.skip_unchanged), SK_KEY_FLAG, .fallback = "true"},
    {"share_nodes", offsetof(sk_cgp, genome.joins_targets), .kind = SK_KEY_FLAG},
    {0}};

/* An acyclic job may keep these keys, so that one --set turns a job from one kind into the other.
 */
static sk_status read_cyclic_keys(sk_job *job, sk_node *section, sk_cgp *self, sk_error *err) {
    SK_TRY(sk_job_read_key(job, section, &cyclic_key, self, err));
    self->rules.levels_forward = SK_CGP_MAX_NODES;
    for (size_t i = 0; i < SK_LENGTH(cyclic_keys); i++)
        SK_TRY(sk_job_read_key(job, section, &cyclic_keys[i], self, err));
    if (!self->cyclic) {
        self->rules.iterations = self->rules.levels_forward = 0;
        self->rules.self_loops = false;
    }
    return SK_OK;
}

static bool operates(const sk_cgp_rules *rules) {
    return rules->graft_mutation > 0 || rules->prune_mutation > 0 || rules->constant_mutation > 0;
}

static sk_status configure(sk_job *job, sk_node *section, sk_genome **genome, sk_error *err) {
    if (sk_lists_gates(sk_node_find(section, "functions")))
        return sk_circuit_genome_type.configure(job, section, genome, err);
    sk_cgp *self = SK_TRY_NEW(job->arena, sk_cgp, 2, err); /* see sk_cgp_join() */
    *genome = &self->genome;
    self->genome.type = &sk_cgp_genome;
    self->rules.levels_back = SK_CGP_MAX_NODES;
    SK_TRY(read_cyclic_keys(job, section, self, err));
    SK_TRY(sk_job_read(job, section, keys, self, err));
    SK_TRY(sk_read_constant_range(self->constant_range, self->rules.constant_range, err));
    SK_TRY(
        sk_read_functions(job->arena, self->functions, &self->rules.functions, &self->genome, err));
    const sk_function_set blends = 1 << SK_ADD | 1 << SK_SUB | (sk_function_set)1 << SK_MUL_CONST;
    self->rules.can_blend = (self->genome.allowed & blends) == blends;
    self->rules.own_constants = self->genome.allowed & SK_FUNCTION_RANGE(SK_CONST, SK_DIV_CONST);
    const sk_node *shares = sk_node_find(section, "share_nodes");
    if (!shares || shares->kind == SK_NODE_NULL)
        self->genome.joins_targets = !operates(&self->rules);
    else if (self->genome.joins_targets && operates(&self->rules))
        return SK_NODE_FAIL(shares, err,
                            "needs genome.graft_mutation, genome.prune_mutation and "
                            "genome.constant_mutation to be 0, since they follow one output");
    if (self->rules.graft_mutation + self->rules.prune_mutation > 0 &&
        (self->cyclic || self->rules.levels_back < self->rules.nodes))
        return SK_NODE_FAIL(sk_node_find(section, self->cyclic ? "cyclic" : "levels_back"), err,
                            "needs genome.graft_mutation and genome.prune_mutation to be 0");
    return SK_OK;
}

static void bind(sk_genome *genome, uint32_t inputs) {
    sk_cgp_rules *rules = &((sk_cgp *)genome)->rules;
    rules->inputs = inputs;
    const uint32_t own_constants = rules->own_constants ? rules->nodes : 0,
                   extras = genome->allowed & SK_SHORTHANDS ? 1 + own_constants : 0;
    genome->words = sk_cgp_output_gene(rules) + 1 + rules->constants + own_constants;
    if (extras) /* see sk_cgp_call_of() */
        genome->bounds.functions = (genome->allowed & ~SK_SHORTHANDS) |
                                   SK_FUNCTION_RANGE(SK_ADD, SK_DIV) | 1 << SK_MINIMUM;
    genome->most_work = (uint64_t)rules->nodes * SK_MAX(rules->iterations, 1);
    genome->most_size = rules->nodes;
    genome->runs_dead_code = !rules->skip_inactive;
    genome->form = rules->iterations ? &sk_cyclic_form : &sk_graph_form;
    genome->bounds.nodes = rules->nodes;
    genome->bounds.slots =
        rules->nodes + SK_MIN(sk_cgp_terminals(rules) + extras, 2 * rules->nodes);
    genome->bounds.stride = genome->bounds.slots + 1;
    genome->bounds.iterations = rules->iterations;
    if (genome->signature->outputs > 1)
        sk_cgp_join((sk_cgp *)genome);
}

static void launch(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring,
                   const sk_kernel *kernel, uint32_t team, size_t scratch) {
    sk_cgp_args args = {offspring->items, *offspring, ((const sk_cgp *)genome)->rules};
    args.rules.skip_inactive |= offspring->programs.pruned;
    const sk_launch shape = {offspring->items, 20 * (uint64_t)genome->words, team, scratch};
    sk_engine_launch(engine, kernel, shape, &args);
}

static void create(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring) {
    launch(genome, engine, offspring, &sk_cgp_create, SK_WARP, 0);
}

static size_t scratch_for(const sk_genome *genome) {
    return 2 * sizeof(uint16_t) * genome->most_size;
}

static void breed(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring) {
    launch(genome, engine, offspring, &sk_cgp_breed, SK_WARP, 0);
    if (operates(&((const sk_cgp *)genome)->rules))
        launch(genome, engine, offspring, &sk_cgp_splice, 1, scratch_for(genome));
}

static void lower(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring) {
    launch(genome, engine, offspring, &sk_cgp_lower, 1, scratch_for(genome));
}

static sk_status express(const sk_genome *genome, sk_individual individual, sk_arena *arena,
                         sk_listing *listing, sk_error *err) {
    return sk_cgp_express(&((const sk_cgp *)genome)->rules, individual.genes, arena, listing, err);
}

static void alter(const sk_genome *genome, const sk_offspring *offspring, uint32_t item,
                  uint32_t *genes) {
    const sk_cgp_rules *rules = &((const sk_cgp *)genome)->rules;
    uint16_t scratch[2 * SK_CGP_MAX_NODES];
    sk_cgp_mutate(rules, offspring, item, genes, genes, SK_ALONE);
    if (operates(rules))
        sk_cgp_mutate_links(rules, offspring, item, genes, scratch);
}

const sk_genome_type sk_cgp_genome = {
    "cgp", configure, bind, create, breed, lower, express, .alter = alter, .extras = SK_SHORTHANDS};
