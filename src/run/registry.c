#include "run/registry.h"

/* clang-format off */
#define PROBLEMS(X) \
    X(sk_regression_problem) \
    X(sk_classification_problem) \
    X(sk_series_problem) \
    X(sk_dynamics_problem) \
    X(sk_multiplexer_problem) \
    X(sk_parity_problem) \
    X(sk_circuit_problem) \
    X(sk_image_filter_problem) \
    X(sk_onemax_problem) \
    X(sk_knapsack_problem) \
    X(sk_function_problem) \
    X(sk_qap_problem) \
    X(sk_scheduling_problem) \
    X(sk_timetable_problem) \
    X(sk_command_problem) \
    X(sk_plugin_problem) \
    X(sk_sudoku_problem) \
    X(sk_exact_cover_problem) \
    X(sk_nesting_problem)

#define VARIANTS(X) \
    X(sk_form_variant)

#define GENOMES(X) \
    X(sk_tree_genome) \
    X(sk_cgp_genome) \
    X(sk_tmbl_genome) \
    X(sk_linear_genome) \
    X(sk_skeleton_genome) \
    X(sk_bits_genome) \
    X(sk_real_genome) \
    X(sk_float64_genome) \
    X(sk_permutation_genome) \
    X(sk_assignment_genome) \
    X(sk_proportions_genome)

#define METHODS(X) \
    X(sk_generational_method) \
    X(sk_steady_state_method) \
    X(sk_cellular_method) \
    X(sk_differential_method) \
    X(sk_cmaes_method) \
    X(sk_bayesian_method) \
    X(sk_nsga2_method) \
    X(sk_pddr_method) \
    X(sk_nsga3_method) \
    X(sk_sharing_search_method) \
    X(sk_plain_sharing_method)
/* clang-format on */

const char sk_example_problem[] = "problem: {type: regression, data: table.csv}";

const char sk_free_keys[] =
    "stop|checkpoint|backend|split|evaluator|compiler|islands.transfer|islands.placement|"
    "islands.weights|selection.in_place|genome.skip_*";

#define DECLARE_PROBLEM(name) extern const sk_problem_type name;
#define DECLARE_GENOME(name) extern const sk_genome_type name;
#define DECLARE_METHOD(name) extern const sk_method_type name;
PROBLEMS(DECLARE_PROBLEM)
VARIANTS(DECLARE_PROBLEM)
GENOMES(DECLARE_GENOME)
METHODS(DECLARE_METHOD)

#define ADDRESS(name) &(name),
static const sk_problem_type *const problems[] = {PROBLEMS(ADDRESS)};
static const sk_problem_type *const variants[] = {VARIANTS(ADDRESS)};
static const sk_genome_type *const genomes[] = {GENOMES(ADDRESS)};
static const sk_method_type *const methods[] = {METHODS(ADDRESS)};

static sk_status read_type(sk_job *job, sk_node *section, const char *const *names,
                           const char *fallback, uint32_t *index, sk_error *err) {
    const sk_key key = {"type", 0, SK_KEY_CHOICE, fallback, .choices = names};
    return sk_job_read_key(job, section, &key, index, err);
}

static sk_status find_problem(sk_job *job, sk_node *section, const sk_problem_type **type,
                              sk_error *err) {
    const char *names[SK_LENGTH(problems) + 1] = {0};
    for (size_t i = 0; i < SK_LENGTH(problems); i++)
        names[i] = problems[i]->name;
    uint32_t index = 0;
    SK_TRY(read_type(job, section, names, names[0], &index, err));
    *type = problems[index];
    for (size_t i = 0; i < SK_LENGTH(variants); i++)
        if (strcmp(variants[i]->name, names[index]) == 0 && variants[i]->suits(section))
            *type = variants[i];
    return SK_OK;
}

sk_status sk_configure_problem(sk_job *job, sk_node *section, uint64_t seed, sk_problem **problem,
                               sk_error *err) {
    const sk_problem_type *type = NULL;
    SK_TRY(find_problem(job, section, &type, err));
    return type->configure(type, job, section, seed, problem, err);
}

sk_status sk_read_stored_job(const sk_summary *summary, const char *name, sk_arena *arena,
                             sk_stored_job *stored, sk_error *err) {
    SK_TRY(sk_job_from_text(&stored->job, arena, name, summary->job, err));
    sk_node *section = sk_job_find(&stored->job, "problem");
    if (!section || section->kind != SK_NODE_MAP)
        return SK_FAIL(err, SK_BAD_INPUT, "%s is damaged: its job has no problem", name);
    return find_problem(&stored->job, section, &stored->problem, err);
}

sk_status sk_choose_method(sk_job *job, sk_node *section, const sk_problem *problem,
                           const sk_method_type **type, sk_error *err) {
    const bool has_several = problem->signature.goals.objectives > 1;
    const sk_method_type *known[SK_LENGTH(methods)];
    const char *names[SK_LENGTH(methods) + 1] = {0}, *usual = NULL;
    sk_error suited = {""};
    for (size_t i = 0, count = 0; i < SK_LENGTH(methods); i++) {
        if (!(methods[i]->gene_kinds >> problem->signature.fields[0].kind & 1))
            continue;
        known[count] = methods[i];
        names[count++] = methods[i]->name;
        if (methods[i]->has_several_objectives != has_several)
            continue;
        sk_error_set(&suited, "%s%s%s", suited.message, usual ? " or " : "", methods[i]->name);
        usual = usual ? usual : methods[i]->name;
    }
    uint32_t index = 0;
    const sk_key key = {"method", 0, SK_KEY_CHOICE, usual, .choices = names};
    SK_TRY(sk_job_read_key(job, section, &key, &index, err));
    *type = known[index];
    if ((*type)->has_several_objectives == has_several)
        return SK_OK;
    const sk_node *node = sk_node_find(section, "method");
    return has_several
               ? SK_NODE_FAIL(node, err,
                              "%s is for one objective, and the problem has several; choose %s",
                              node->text, suited.message)
               : SK_NODE_FAIL(node, err, "%s is for several objectives, and the problem has one",
                              node->text);
}

sk_status sk_configure_genome(sk_job *job, sk_node *section, const sk_problem_type *problem,
                              sk_genome **genome, sk_error *err) {
    const char *names[SK_LENGTH(genomes) + 1] = {0};
    for (size_t i = 0; i < SK_LENGTH(genomes); i++)
        names[i] = genomes[i]->name;
    uint32_t index = 0;
    SK_TRY(read_type(job, section, names, problem->default_genome, &index, err));
    const bool usual = strcmp(names[index], problem->default_genome) == 0;
    SK_TRY(problem->family->check_genome(problem, genomes[index], job, section, err));
    for (const sk_default *entry = problem->defaults; usual && entry && entry->path; entry++)
        SK_TRY(sk_job_suggest(job, entry->path, entry->value, err));
    return genomes[index]->configure(job, section, genome, err);
}
