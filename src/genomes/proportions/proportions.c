#include "genomes/proportions/proportions.h"

typedef struct {
    sk_genome genome;
    sk_proportion_rules rules;
} proportions;

static sk_status configure(sk_job *job, sk_node *section, sk_genome **genome, sk_error *err) {
    static const char *const starts[] = {"uniform", "inverse", "complement",
                                         "random",  "mixed",   NULL};
    static const sk_key keys[] = {
        {SK_KEY(sk_proportion_rules, start) SK_KEY_CHOICE, "mixed", .choices = starts},
        {SK_KEY(sk_proportion_rules, momentum) SK_KEY_CHANCE, "0.8"},
        {0}};
    proportions *self = SK_TRY_NEW(job->arena, proportions, 1, err);
    self->genome.type = &sk_proportions_genome;
    *genome = &self->genome;
    return sk_job_read(job, section, keys, &self->rules, err);
}

static void bind(sk_genome *genome, uint32_t species) {
    genome->words = SK_SET_WORDS(species);
    genome->most_size = species;
}

sk_proportion_rules sk_proportion_rules_of(const sk_genome *genome) {
    return ((const proportions *)genome)->rules;
}

const sk_genome_type sk_proportions_genome = {"proportions", configure, bind, .genes = SK_SPECIES};
