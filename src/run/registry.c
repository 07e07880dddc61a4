#include "run/registry.h"

#include "genomes/cgp/cgp.h"
#include "genomes/linear/linear.h"
#include "genomes/tree/tree.h"
#include "problems/regression/regression.h"

static const sk_problem_type *const problems[] = {&sk_regression_problem,
                                                  &sk_classification_problem, &sk_series_problem};
static const sk_genome_type *const genomes[] = {&sk_tree_genome, &sk_cgp_genome, &sk_tmbl_genome,
                                                &sk_linear_genome};

static sk_status read_type(sk_job *job, sk_node *section, const char *const *names,
                           const char *fallback, uint32_t *index, sk_error *err) {
    const sk_key key = {"type", 0, SK_KEY_CHOICE, fallback, .choices = names};
    return sk_job_read_key(job, section, &key, index, err);
}

sk_status sk_configure_problem(sk_job *job, sk_node *section, uint64_t seed, sk_problem **problem,
                               sk_error *err) {
    const char *names[SK_LENGTH(problems) + 1] = {0};
    for (size_t i = 0; i < SK_LENGTH(problems); i++)
        names[i] = problems[i]->name;
    uint32_t index = 0;
    SK_TRY(read_type(job, section, names, names[0], &index, err));
    return problems[index]->configure(problems[index], job, section, seed, problem, err);
}

sk_status sk_configure_genome(sk_job *job, sk_node *section, const char *fallback,
                              sk_genome **genome, sk_error *err) {
    const char *names[SK_LENGTH(genomes) + 1] = {0};
    for (size_t i = 0; i < SK_LENGTH(genomes); i++)
        names[i] = genomes[i]->name;
    uint32_t index = 0;
    SK_TRY(read_type(job, section, names, fallback, &index, err));
    return genomes[index]->configure(job, section, genome, err);
}
