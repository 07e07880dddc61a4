/* The genomes of genetic algorithms, whose problems give their layouts and score them. */
#include "base/precise.h"
#include "genomes/objective.h"
#include "genomes/vector/assignment.h"
#include "genomes/vector/bits.h"
#include "genomes/vector/differential.h"
#include "genomes/vector/permutation.h"

extern const sk_genome_type sk_bits_genome, sk_real_genome, sk_permutation_genome,
    sk_assignment_genome;

SK_WARP_KERNEL(sk_bits_create, sk_vector_args);
SK_BRISK_WARP_KERNEL(sk_bits_breed, sk_vector_args);
SK_WARP_KERNEL(sk_real_create, sk_vector_args);
SK_BRISK_WARP_KERNEL(sk_real_breed, sk_vector_args);
SK_BRISK_WARP_KERNEL(sk_differential_breed, sk_vector_args);
SK_WARP_KERNEL(sk_permutation_create, sk_vector_args);
SK_WARP_KERNEL(sk_permutation_breed, sk_vector_args);
SK_WARP_KERNEL(sk_assignment_create, sk_vector_args);
SK_BRISK_WARP_KERNEL(sk_assignment_breed, sk_vector_args);

static const struct {
    const sk_kernel *create, *breed;
    uint32_t cost; /* of a quad */
} kernels[] = {[SK_BITS] = {&sk_bits_create, &sk_bits_breed, 20},
               [SK_REALS] = {&sk_real_create, &sk_real_breed, 150},
               [SK_PERMUTATION] = {&sk_permutation_create, &sk_permutation_breed, 40},
               [SK_CHOICES] = {&sk_assignment_create, &sk_assignment_breed, 20}};

typedef struct {
    sk_genome genome;
    sk_variation rules;
    double mutations, crossover_index, mutation_index;
} vector;

static const char *const of_bits[] = {"uniform", "two-point", NULL}; /* by sk_recombination */
static const char *const of_choices[] = {"uniform", "two-point", "proportional", NULL};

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
    CROSSOVER, MUTATIONS, {RULE(reversal) SK_KEY_CHANCE, "0.1"}, LOCAL_SEARCH, {0}};
static const sk_key assignment_keys[] = {
    CROSSOVER,    {RULE(recombination) SK_KEY_CHOICE, "uniform", .choices = of_choices},
    MUTATIONS,    {RULE(creep) SK_KEY_CHANCE, "0"},
    LOCAL_SEARCH, {0}};

static sk_status configure(const sk_genome_type *type, const sk_key *keys, sk_job *job,
                           sk_node *section, sk_genome **genome, sk_error *err) {
    vector *self = SK_NEW(job->arena, vector, 1);
    if (!self)
        return SK_NO_MEMORY(err);
    *genome = &self->genome;
    SK_TRY(sk_job_read(job, section, keys, self, err));
    self->genome.type = type;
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
    const sk_vector_args args = {offspring->items, *offspring, ((const vector *)genome)->rules};
    size_t scratch =
        genome->type->genes == SK_PERMUTATION ? offspring->field.quads * sizeof(sk_quad) : 0;
    if (args.rules.recombination == SK_PROPORTIONAL)
        scratch = SK_MAX(offspring->neighbour_count, 2) * sizeof(sk_share);
    const uint64_t cost =
        200 + (uint64_t)offspring->field.quads * kernels[genome->type->genes].cost;
    sk_engine_launch(engine, kernel, (sk_launch){args.items, cost, SK_WARP, scratch}, &args);
}

/* Breeding has created the renewed demes, since another launch for all would take half as long. */
static void create(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring) {
    if (!offspring->renewed)
        launch(genome, engine, offspring, kernels[genome->type->genes].create);
}

static void breed(const sk_genome *genome, sk_engine *engine, const sk_offspring *offspring) {
    launch(genome, engine, offspring,
           offspring->by_differences ? &sk_differential_breed : kernels[genome->type->genes].breed);
}

#define VECTOR_GENOME(name, kind)                                                                  \
    static sk_status configure_##name(sk_job *job, sk_node *section, sk_genome **genome,           \
                                      sk_error *err) {                                             \
        return configure(&sk_##name##_genome, name##_keys, job, section, genome, err);             \
    }                                                                                              \
    const sk_genome_type sk_##name##_genome = {#name, configure_##name, bind, create,              \
                                               breed, .genes = (kind)}

VECTOR_GENOME(bits, SK_BITS);
VECTOR_GENOME(real, SK_REALS);
VECTOR_GENOME(permutation, SK_PERMUTATION);
VECTOR_GENOME(assignment, SK_CHOICES);
