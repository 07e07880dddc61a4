/* The two genomes that are lists of instructions for a register machine. */
#include "genomes/linear/express.h"

/* Lewis's Tweaking Mutation Behaviour Learning: a fixed length, conditions, and no crossover. */
extern const sk_genome_type sk_tmbl_genome;

/* Classic linear GP: three addresses, a length that varies, and two-point crossover. */
extern const sk_genome_type sk_linear_genome;

#include "genomes/linear/linear.cu"

typedef struct {
    sk_genome genome;
    sk_linear_rules rules;
    sk_node *functions, *constant_range, *initial_length;
} linear;

#define RULE_AS(key, field) .name = #key, .offset = offsetof(linear, rules.field), .kind =
#define RULE(field) RULE_AS(field, field)

/* Registers start at zero, so plain division would leave few programs with any value. */
#define SHARED_KEYS                                                                                \
    {SK_KEY(linear, functions) SK_KEY_ANY, "[add, sub, mul, pdiv]"},                               \
        {SK_KEY(linear, constant_range) SK_KEY_ANY, "[-2, 2]"}, {                                  \
        "skip_unchanged", offsetof(linear, genome.skip_unchanged), SK_KEY_FLAG, .fallback = "true" \
    }

static const sk_key tmbl_keys[] = {
    SHARED_KEYS,
    {RULE(instructions) SK_KEY_COUNT, "200", 1, SK_LINEAR_MAX_INSTRUCTIONS},
    {RULE(registers) SK_KEY_COUNT, "20", 1, SK_LINEAR_MAX_REGISTERS},
    {RULE(iterations) SK_KEY_COUNT, "1", 1, 1000000},
    {RULE(input_share) SK_KEY_CHANCE, "25%"},
    {RULE_AS(condition_share, switch_share) SK_KEY_CHANCE, "30%"},
    {RULE(mutation) SK_KEY_CHANCE, "95%"},
    {0}};

static const sk_key linear_keys[] = {
    SHARED_KEYS,
    {RULE(instructions) SK_KEY_COUNT, "128", 1, SK_LINEAR_MAX_INSTRUCTIONS},
    {SK_KEY(linear, initial_length) SK_KEY_ANY, "[8, 32]"},
    {RULE(registers) SK_KEY_COUNT, "6", 1, SK_LINEAR_MAX_REGISTERS},
    {RULE(iterations) SK_KEY_COUNT, "1", 1, 1000000},
    {RULE(input_share) SK_KEY_CHANCE, "30%"},
    {RULE_AS(constant_share, switch_share) SK_KEY_CHANCE, "25%"},
    {RULE(crossover) SK_KEY_CHANCE, "50%"},
    {RULE(segment) SK_KEY_COUNT, "8", 1, SK_LINEAR_MAX_INSTRUCTIONS},
    {RULE(mutation) SK_KEY_CHANCE, "80%"},
    {0}};

/* A length beyond `instructions` is cut to that, so that the default suits any limit. */
static sk_status read_lengths(const sk_node *node, sk_linear_rules *rules, sk_error *err) {
    uint32_t *range = rules->initial_length;
    range[0] = range[1] = rules->instructions;
    if (!node)
        return SK_OK;
    SK_TRY(sk_node_count_range(node, 1, SK_LINEAR_MAX_INSTRUCTIONS, "length, such as [8, 32]",
                               range, err));
    for (int i = 0; i < 2; i++)
        range[i] = SK_MIN(range[i], rules->instructions);
    return SK_OK;
}

static sk_status configure(const sk_genome_type *type, sk_job *job, sk_node *section,
                           sk_genome **genome, sk_error *err) {
    linear *self = SK_TRY_NEW(job->arena, linear, 1, err);
    *genome = &self->genome;
    self->genome.type = type;
    sk_linear_rules *rules = &self->rules;
    rules->tmbl = type == &sk_tmbl_genome;
    SK_TRY(sk_job_read(job, section, rules->tmbl ? tmbl_keys : linear_keys, self, err));
    if (rules->mutation > 0.9999f)
        return SK_NODE_FAIL(sk_node_find(section, "mutation"), err,
                            "is the share of children with any mutation, and must be at most "
                            "99.99%%, which makes nine mutations a child");
    SK_TRY(read_lengths(self->initial_length, rules, err));
    SK_TRY(sk_read_constant_range(self->constant_range, rules->constant_range, err));
    SK_TRY(sk_read_functions(job->arena, self->functions, &rules->functions, &self->genome, err));
    for (uint32_t function = SK_TMBL_COPY; rules->tmbl && function <= SK_TMBL_SET_VALUE; function++)
        rules->functions.items[rules->functions.count++] = (uint8_t)function;
    return SK_OK;
}

static sk_status configure_tmbl(sk_job *job, sk_node *section, sk_genome **genome, sk_error *err) {
    return configure(&sk_tmbl_genome, job, section, genome, err);
}

static sk_status configure_linear(sk_job *job, sk_node *section, sk_genome **genome,
                                  sk_error *err) {
    return configure(&sk_linear_genome, job, section, genome, err);
}

static const sk_linear_rules *rules_of(const sk_genome *genome) {
    return &((const linear *)genome)->rules;
}

static void bind(sk_genome *genome, uint32_t inputs) {
    sk_linear_rules *rules = &((linear *)genome)->rules;
    rules->inputs = inputs;
    genome->words = 1 + SK_LINEAR_GENE_WORDS * rules->instructions;
    genome->most_work = (uint64_t)rules->instructions * rules->iterations;
    genome->most_size = rules->instructions;
    genome->form = &sk_register_form;
    genome->bounds.slots = rules->registers;
    genome->bounds.stride = sk_register_stride(rules->instructions);
    genome->bounds.iterations = rules->iterations;
}

static void launch(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring,
                   const sk_kernel *kernel, size_t scratch) {
    const sk_linear_args args = {offspring->items, *offspring, *rules_of(genome)};
    sk_engine_launch(
        engine, kernel,
        (sk_launch){offspring->items, 100 + 3 * (uint64_t)genome->words, SK_WARP, scratch}, &args);
}

static void create(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring) {
    launch(genome, engine, offspring, &sk_linear_create, 0);
}

static void breed(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring) {
    launch(genome, engine, offspring, &sk_linear_breed, 0);
}

static void lower(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring) {
    launch(genome, engine, offspring, &sk_linear_lower, genome->most_size * sizeof(sk_linear_use));
}

static sk_status express(const sk_genome *genome, sk_individual individual, sk_arena *arena,
                         sk_listing *listing, sk_error *err) {
    return sk_linear_express(rules_of(genome), individual.genes, arena, listing, err);
}

static bool crosses(const sk_genome *genome, const sk_offspring *offspring, uint32_t item) {
    sk_random random = sk_batch_random(&offspring->batch, item, SK_DRAW_BREED);
    return sk_linear_crosses(rules_of(genome), offspring->parents + 2 * (size_t)item, &random);
}

static void alter(const sk_genome *genome, const sk_offspring *offspring, uint32_t item,
                  uint32_t *genes) {
    sk_linear_alter(rules_of(genome), offspring, item, genes, SK_ALONE);
}

const sk_genome_type sk_tmbl_genome = {"tmbl", configure_tmbl, bind,    create,
                                       breed,  lower,          express, .alter = alter};
const sk_genome_type sk_linear_genome = {
    "linear",       configure_linear,  bind, create, breed, lower, express,
    .alter = alter, .crosses = crosses};
