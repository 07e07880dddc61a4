#include "problems/programs.h"

#include "evaluators/compiler/compiler.h"
#include "evaluators/group/group.h"
#include "model/constraints.h"
#include "problems/reports/reports.h"

/* Gates go with bits, and all other functions with numbers. */
static sk_status check_functions(const sk_problem_type *type, const sk_node *list, sk_error *err) {
    const bool is_boolean = sk_program_traits_of(type)->is_boolean;
    if (list && list->kind == SK_NODE_NULL && is_boolean)
        return SK_NODE_FAIL(list, err, "must list gates, such as [and, or, nand, nor]");
    for (const sk_node *node = list ? list->first : NULL; node; node = node->next) {
        bool is_gate = false;
        for (uint32_t gate = SK_FIRST_GATE; gate <= SK_IF; gate++)
            is_gate |= strcmp(node->text, sk_function_names[gate]) == 0;
        if (is_gate != is_boolean)
            return SK_NODE_FAIL(
                node, err,
                is_gate ? "a gate is for truths, and a %s problem has numbers; "
                          "for a truth table, set problem.type to circuit"
                        : "a %s problem takes and, or, nand, nor, xor and not, and in a tree, if",
                type->name);
    }
    return SK_OK;
}

/* A key that constrains formulas, or NULL if the job has none. */
static const sk_node *find_constraint(const sk_job *job) {
    static const char *const keys[] = {"problem.units", "problem.shape", "genome.costs",
                                       "genome.nesting"};
    for (size_t i = 0; i < SK_LENGTH(keys); i++) {
        const sk_node *node = sk_job_find(job, keys[i]);
        if (node && node->kind != SK_NODE_NULL)
            return node;
    }
    return NULL;
}

static sk_status check_constraint(const sk_problem_type *type, const sk_genome_type *genome,
                                  const sk_node *key, sk_error *err) {
    if (key && !sk_program_traits_of(type)->may_admit)
        return SK_NODE_FAIL(key, err, "is not for a problem of type %s; leave it out", type->name);
    if (key && !genome->keeps_constraints)
        return SK_NODE_FAIL(key, err, "needs genome.type tree, and this job's is %s", genome->name);
    return SK_OK;
}

/* Constraints are applied as a program is improved, by a handicap and by looking at rows. */
static sk_status constrain(sk_genome *genome, const sk_job *job, sk_error *err) {
    enum { MOST_NODES = 512 };
    const sk_node *key = find_constraint(job), *size = sk_job_find(job, "genome.max_nodes");
    uint32_t nodes;
    if (!key)
        return SK_OK;
    if (size && sk_node_count(size, 1, MOST_NODES, &nodes, err) != SK_OK)
        return SK_NODE_FAIL(size, err, "may be at most %d with %s.%s", MOST_NODES, key->parent->key,
                            key->key);
    genome->is_constrained = genome->improves = genome->handicapped = genome->reads_rows = true;
    return SK_OK;
}

static sk_status check_genome(const sk_problem_type *type, const sk_genome_type *genome,
                              const sk_job *job, const sk_node *section, sk_error *err) {
    if (!genome->express)
        return SK_NODE_FAIL(sk_node_find(section, "type"), err,
                            "%s does not suit a problem of type %s, whose usual genome is %s",
                            genome->name, type->name, type->default_genome);
    if (sk_program_traits_of(type)->is_boolean && strcmp(genome->name, type->default_genome) != 0)
        return SK_NODE_FAIL(sk_node_find(section, "type"), err, "a %s problem needs a %s genome",
                            type->name, type->default_genome);
    SK_TRY(check_constraint(type, genome, find_constraint(job), err));
    return check_functions(type, sk_node_find(section, "functions"), err);
}

static sk_status configure(sk_problem *problem, sk_genome *genome, sk_job *job, bool has_target,
                           sk_error *err) {
    genome->bounds.fast = sk_job_says(job, "math", "fast");
    /* A user who sets a target wants a model that meets it. */
    static const char *const models[] = {"fittest", "balanced", NULL};
    uint32_t model = genome->polish && !has_target;
    const sk_key key = {"model", 0, SK_KEY_CHOICE, models[model], .choices = models};
    SK_TRY(sk_job_read_key(job, sk_job_find(job, "selection"), &key, &model, err));
    problem->wants_balanced_model = model;
    problem->joins_targets = genome->joins_targets;
    return constrain(genome, job, err);
}

static const char *function_name(const sk_genome *genome, uint32_t function) {
    return function < SK_FIRST_USER_FUNCTION
               ? sk_function_names[function]
               : genome->definitions.names[function - SK_FIRST_USER_FUNCTION];
}

static sk_status plant_starts(const sk_problem *problem, sk_genome *genome, uint32_t deme_size,
                              sk_arena *arena, sk_error *err) {
    const sk_node *list = genome->start_formulas;
    if (list->count > deme_size)
        return SK_NODE_FAIL(list, err, "%u formulas are more than a deme's %u individuals",
                            list->count, deme_size);
    uint32_t *starts = SK_NEW(arena, uint32_t, (size_t)list->count * (genome->words + 1));
    if (!(genome->starts = starts))
        return SK_NO_MEMORY(err);
    SK_EACH_CHILD (node, list) {
        sk_expression formula;
        uint32_t *start = starts + (size_t)genome->start_count++ * (genome->words + 1);
        if (sk_program_traits_of(problem->type)
                    ->translate(problem, node->text, &genome->definitions, genome->scales, arena,
                                &formula, err) != SK_OK ||
            genome->type->plant(genome, formula, start, err) != SK_OK)
            return SK_NODE_FAIL(node, err, "%s", err->message);
        const sk_nesting_limit *broken = sk_broken_nesting(&genome->limits, formula);
        if (broken)
            return SK_NODE_FAIL(
                node, err, "has %s within %s more deeply than genome.nesting allows",
                function_name(genome, broken->inner), function_name(genome, broken->outer));
    }
    return SK_OK;
}

static sk_status bind_genome(const sk_problem *problem, sk_genome *genome, uint32_t demes,
                             uint32_t deme_size, sk_arena *arena, sk_error *err) {
    (void)demes;
    genome->type->bind(genome, sk_subproblem_at(problem, 0)->cases.inputs);
    if (genome->start_formulas && problem->subproblem_count)
        return SK_NODE_FAIL(genome->start_formulas, err,
                            "is for one target, and this job has several; leave it out, or fit "
                            "each target in a run of its own");
    return genome->start_formulas ? plant_starts(problem, genome, deme_size, arena, err) : SK_OK;
}

static sk_evaluator *make_evaluator(const sk_problem *problem, sk_scoring_plan *plan) {
    (void)problem;
    return sk_group_new(sk_compiler_new(sk_interpreter_new(plan)));
}

const sk_problem_family sk_program_family = {check_genome, configure, bind_genome, make_evaluator,
                                             &sk_targets_reporter};
