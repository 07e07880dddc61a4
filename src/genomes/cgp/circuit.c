#include "genomes/cgp/express.h"

#include "genomes/cgp/circuit.cu"

static const sk_key keys[] = {{SK_KEY(sk_circuit_genome, functions) SK_KEY_ANY},
                              {"nodes", offsetof(sk_circuit_genome, rules.nodes), SK_KEY_COUNT,
                               "2048", 1, .high = SK_CGP_MAX_NODES},
                              {"local_search", offsetof(sk_circuit_genome, genome.local_search),
                               SK_KEY_COUNT, NULL, 1, .high = 1000000},
                              {0}};

bool sk_lists_gates(const sk_node *functions) {
    return functions && functions->first &&
           sk_is_among(functions->first->text, sk_function_names + SK_FIRST_GATE,
                       SK_IF + 1 - SK_FIRST_GATE);
}

bool sk_suits_circuits(const sk_node *section) {
    if (!section || section->kind != SK_NODE_MAP)
        return true;
    const sk_node *type = sk_node_find(section, "type");
    uint32_t known = type && strcmp(type->text, sk_circuit_genome_type.name) == 0;
    for (const sk_key *key = keys; key->name; key++)
        known += sk_node_find(section, key->name) != NULL;
    return known == section->count;
}

static sk_status configure(sk_job *job, sk_node *section, sk_genome **genome, sk_error *err) {
    sk_circuit_genome *self = SK_TRY_NEW(job->arena, sk_circuit_genome, 1, err);
    *genome = &self->genome;
    self->genome.type = &sk_circuit_genome_type;
    self->genome.improves = true;
    self->rules.constants = 2;
    SK_TRY(sk_job_read(job, section, keys, self, err));
    SK_TRY(
        sk_read_functions(job->arena, self->functions, &self->rules.functions, &self->genome, err));
    if (self->genome.allowed >> SK_IF & 1)
        return SK_NODE_FAIL(self->functions, err,
                            "a circuit's gates have one operand or two, so leave out `if`");
    return SK_OK;
}

static void bind(sk_genome *genome, uint32_t inputs) {
    sk_cgp_rules *rules = &((sk_circuit_genome *)genome)->rules;
    rules->inputs = inputs;
    genome->words = sk_cgp_gene_of_output(rules, genome->signature->outputs);
    genome->most_work = genome->most_size = rules->nodes;
}

static void launch(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring,
                   const sk_kernel *kernel, uint32_t team) {
    const sk_cgp_args args = {offspring->items, *offspring,
                              ((const sk_circuit_genome *)genome)->rules};
    sk_engine_launch(engine, kernel, (sk_launch){offspring->items, genome->words, .team = team},
                     &args);
}

static void create(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring) {
    launch(genome, engine, offspring, &sk_circuit_create, SK_WARP);
}

static void breed(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring) {
    launch(genome, engine, offspring, &sk_circuit_breed, SK_WARP);
}

static void lower(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring) {
    launch(genome, engine, offspring, &sk_circuit_lower, 1);
}

static sk_status express(const sk_genome *genome, sk_individual individual, sk_arena *arena,
                         sk_listing *listing, sk_error *err) {
    return sk_cgp_express_outputs(&((const sk_circuit_genome *)genome)->rules, individual.genes,
                                  genome->signature->outputs, arena, listing, err);
}

/* A copy of the parent is already the child. */
static void alter(const sk_genome *genome, const sk_offspring *offspring, uint32_t item,
                  uint32_t *genes) { // NOLINT(readability-non-const-parameter)
    (void)genome, (void)offspring, (void)item, (void)genes;
}

const sk_genome_type sk_circuit_genome_type = {
    "cgp", configure, bind, create, breed, lower, express, .alter = alter, .extras = SK_GATES};
