/* The genomes of genetic algorithms, whose problems give their layouts and score them. */
#include "base/precise.h"
#include "genomes/objective.h"

#include "genomes/vector/vector.cu"

typedef struct {
    uint32_t cost; /* of a quad */
    const sk_kernel *create, *breed, *differential;
} kernels;

typedef struct {
    sk_genome genome;
    kernels kernels;
    sk_variation rules;
    double mutations, crossover_index, mutation_index;
} vector;

static const char *const of_bits[] = {"uniform", "two-point", NULL}; /* by sk_recombination */
static const char *const of_choices[] = {"uniform", "two-point", "proportional", NULL};
static const char *const of_permutations[] = {"order", "edge", NULL};

#define RULE(field) .name = #field, .offset = offsetof(vector, rules.field), .kind =
#define CROSSOVER                                                                                  \
    { RULE(crossover) SK_KEY_CHANCE, "0.9" }
#define MUTATIONS                                                                                  \
    { SK_KEY(vector, mutations) SK_KEY_NUMBER, "1", 0, SK_MOST_GENES }
#define LOCAL_SEARCH                                                                               \
    { "local_search", offsetof(vector, genome.local_search), SK_KEY_COUNT, "0", 0, .high = 1 << 20 }

static const sk_key bits_keys[] = {
    CROSSOVER,
    {RULE(recombination) SK_KEY_CHOICE, "uniform", .choices = of_bits},
    MUTATIONS,
    LOCAL_SEARCH,
    {0}};
static const sk_key real_keys[] = {
    CROSSOVER,    {SK_KEY(vector, crossover_index) SK_KEY_NUMBER, "15", 0, 1e4},
    MUTATIONS,    {SK_KEY(vector, mutation_index) SK_KEY_NUMBER, "20", 0, 1e6},
    LOCAL_SEARCH, {0}};
static const sk_key permutation_keys[] = {
    CROSSOVER,
    {RULE(recombination) SK_KEY_CHOICE, "order", .choices = of_permutations},
    MUTATIONS,
    {RULE(reversal) SK_KEY_CHANCE, "0.1"},
    {RULE(insertion) SK_KEY_CHANCE, "0"},
    LOCAL_SEARCH,
    {0}};
static const sk_key assignment_keys[] = {
    CROSSOVER,    {RULE(recombination) SK_KEY_CHOICE, "uniform", .choices = of_choices},
    MUTATIONS,    {RULE(creep) SK_KEY_CHANCE, "0"},
    LOCAL_SEARCH, {0}};

static sk_status configure(const sk_genome_type *type, const sk_key *keys, kernels launched,
                           sk_job *job, sk_node *section, sk_genome **genome, sk_error *err) {
    vector *self = SK_NEW(job->arena, vector, 1);
    if (!self)
        return SK_NO_MEMORY(err);
    *genome = &self->genome;
    SK_TRY(sk_job_read(job, section, keys, self, err));
    self->genome.type = type;
    self->kernels = launched;
    self->genome.improves = self->genome.local_search > 0;
    self->rules.spread = (float)(1 / (self->crossover_index + 1));
    self->rules.reach = (float)(1 / (self->mutation_index + 1));
    return SK_OK;
}

static void bind(sk_genome *genome, uint32_t genes) {
    vector *self = (vector *)genome;
    const double unchanged = 1 - self->mutations / genes;
    self->rules.mutates = unchanged < 1;
    if (unchanged > 0 && self->rules.mutates)
        self->rules.gap = (float)(1 / sk_precise_apply(SK_LOG, unchanged, 0));
    genome->words = 4 * genome->signature->fields[0].quads;
    genome->most_size = genes;
}

static void launch(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring,
                   const sk_kernel *kernel) {
    const vector *self = (const vector *)genome;
    const sk_vector_args args = {offspring->items, *offspring, self->rules};
    size_t scratch =
        genome->type->genes == SK_PERMUTATION ? offspring->field.quads * sizeof(sk_quad) : 0;
    if (args.rules.recombination == SK_PROPORTIONAL)
        scratch = SK_MAX(offspring->neighbour_count, 2) * sizeof(sk_share);
    const uint64_t cost = 200 + (uint64_t)offspring->field.quads * self->kernels.cost;
    sk_engine_launch(engine, kernel, (sk_launch){args.items, cost, SK_WARP, scratch}, &args);
}

/* Breeding has created the renewed demes, since another launch for all would take half as long. */
static void create(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring) {
    if (!offspring->renewed)
        launch(genome, engine, offspring, ((const vector *)genome)->kernels.create);
    if (offspring->start_count)
        launch(genome, engine, offspring, &sk_plant_starts);
}

static void breed(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring) {
    const kernels *all = &((const vector *)genome)->kernels;
    launch(genome, engine, offspring, offspring->by_differences ? all->differential : all->breed);
}

#define VECTOR_GENOME(name, kind, type, keys, quad_cost, differential_breed)                       \
    extern const sk_genome_type sk_##name##_genome;                                                \
    static sk_status configure_##name(sk_job *job, sk_node *section, sk_genome **genome,           \
                                      sk_error *err) {                                             \
        const kernels launched = {quad_cost, &sk_##name##_create, &sk_##name##_breed,              \
                                  differential_breed};                                             \
        return configure(&sk_##name##_genome, keys, launched, job, section, genome, err);          \
    }                                                                                              \
    const sk_genome_type sk_##name##_genome = {                                                    \
        #name, configure_##name, bind, create, breed, .genes = (kind), .gene_type = (type)}

VECTOR_GENOME(bits, SK_BITS, SK_U32, bits_keys, 20, NULL);
VECTOR_GENOME(real, SK_REALS, SK_F32, real_keys, 150, &sk_differential_breed);
VECTOR_GENOME(float64, SK_REALS, SK_F64, real_keys, 150, &sk_float64_differential_breed);
VECTOR_GENOME(permutation, SK_PERMUTATION, SK_U32, permutation_keys, 40, NULL);
VECTOR_GENOME(assignment, SK_CHOICES, SK_U32, assignment_keys, 20, NULL);
