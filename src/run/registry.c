#include "run/registry.h"

#include "genomes/cgp/cgp.h"
#include "genomes/linear/linear.h"
#include "genomes/proportions/proportions.h"
#include "genomes/tree/tree.h"
#include "genomes/vector/vector.h"
#include "methods/generational/generational.h"
#include "methods/sharing/sharing.h"
#include "problems/boolean/boolean.h"
#include "problems/covers.h"
#include "problems/image/image_filter.h"
#include "problems/own/aims.h"
#include "problems/regression/regression.h"
#include "problems/vectors.h"

static const sk_problem_type *const problems[] = {
    &sk_regression_problem,  &sk_classification_problem, &sk_series_problem,
    &sk_multiplexer_problem, &sk_parity_problem,         &sk_image_filter_problem,
    &sk_onemax_problem,      &sk_knapsack_problem,       &sk_function_problem,
    &sk_qap_problem,         &sk_scheduling_problem,     &sk_timetable_problem,
    &sk_command_problem,     &sk_plugin_problem,         &sk_sudoku_problem,
    &sk_exact_cover_problem, &sk_nesting_problem};
static const sk_genome_type *const genomes[] = {
    &sk_tree_genome,        &sk_cgp_genome,        &sk_tmbl_genome,
    &sk_linear_genome,      &sk_bits_genome,       &sk_real_genome,
    &sk_permutation_genome, &sk_assignment_genome, &sk_proportions_genome};
static const sk_method_type *const methods[] = {
    &sk_generational_method,   &sk_steady_state_method, &sk_cellular_method,
    &sk_differential_method,   &sk_nsga2_method,        &sk_pddr_method,
    &sk_sharing_search_method, &sk_plain_sharing_method};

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

sk_status sk_choose_method(sk_job *job, sk_node *section, const sk_problem *problem,
                           const sk_method_type **type, sk_error *err) {
    const bool has_several = problem->objective.layout.objectives > 1;
    const sk_method_type *known[SK_LENGTH(methods)];
    const char *names[SK_LENGTH(methods) + 1] = {0}, *usual = NULL;
    sk_error suited = {""};
    for (size_t i = 0, count = 0; i < SK_LENGTH(methods); i++) {
        if (!(methods[i]->gene_kinds >> problem->type->genes & 1))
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

/* Gates go with truths, and all other functions with numbers. */
static sk_status check_functions(const sk_node *list, const sk_problem_type *problem,
                                 sk_error *err) {
    if (list && list->kind == SK_NODE_NULL && problem->has_bit_columns)
        return SK_NODE_FAIL(list, err, "must list gates, such as [and, or, nand, nor]");
    for (const sk_node *node = list ? list->first : NULL; node; node = node->next) {
        bool is_gate = false;
        for (uint32_t gate = SK_FIRST_GATE; gate <= SK_IF; gate++)
            is_gate |= strcmp(node->text, sk_function_names[gate]) == 0;
        if (is_gate != problem->has_bit_columns)
            return SK_NODE_FAIL(node, err,
                                is_gate ? "a gate is for truths, and a %s problem has numbers"
                                        : "a %s problem takes and, or, nand, nor, xor, not and if",
                                problem->name);
    }
    return SK_OK;
}

sk_status sk_configure_genome(sk_job *job, sk_node *section, const sk_problem_type *problem,
                              sk_genome **genome, sk_error *err) {
    const char *names[SK_LENGTH(genomes) + 1] = {0};
    for (size_t i = 0; i < SK_LENGTH(genomes); i++)
        names[i] = genomes[i]->name;
    uint32_t index = 0;
    SK_TRY(read_type(job, section, names, problem->default_genome, &index, err));
    const bool usual = strcmp(names[index], problem->default_genome) == 0;
    if (problem->takes_any_vector ? !genomes[index]->genes || genomes[index]->genes == SK_SPECIES
                                  : genomes[index]->genes != problem->genes)
        return SK_NODE_FAIL(sk_node_find(section, "type"), err,
                            "%s does not suit a problem of type %s, whose %sgenome is %s",
                            names[index], problem->name,
                            problem->genes && !problem->takes_any_vector ? "" : "usual ",
                            problem->default_genome);
    if (problem->has_bit_columns && !(genomes[index]->extras & SK_GATES))
        return SK_NODE_FAIL(sk_node_find(section, "type"), err, "a %s problem needs a %s",
                            problem->name, problem->default_genome);
    if (!problem->genes)
        SK_TRY(check_functions(sk_node_find(section, "functions"), problem, err));
    for (const sk_default *own = problem->defaults; usual && own && own->path; own++)
        SK_TRY(sk_job_suggest(job, own->path, own->value, err));
    SK_TRY(genomes[index]->configure(job, section, genome, err));
    if ((*genome)->local_search && !problem->searches)
        return SK_NODE_FAIL(sk_node_find(section, "local_search"), err,
                            "a problem of type %s has no local search", problem->name);
    return SK_OK;
}
