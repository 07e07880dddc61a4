#include "data/formula.h"
#include "problems/search_defaults.h"
#include "problems/vectors.h"

#include <stdio.h>

#include "problems/function/function.cu"

enum { NO_NAME = UINT32_MAX >> 1, MOST_IN_A_FORMULA = 10000 };

/* Both are by sk_named_function. */
static const char *const names[] = {"ellipsoid", "rosenbrock", "rastrigin", "weierstrass",
                                    "zdt1",      "zdt2",       "zdt3",      NULL};
static const char *const usual_bounds[] = {
    "[-5.12, 5.12]", "[-5, 10]", "[-5.12, 5.12]", "[-0.5, 0.5]", "[0, 1]", "[0, 1]", "[0, 1]"};

typedef struct {
    sk_problem problem;
    uint32_t name, dimensions, goal;
    sk_node *formula, *inputs, *bounds, *reference;
    sk_range range; /* of every gene, unless there are inputs */
} function;

static bool is_zdt(const function *self) { return self->name >= SK_ZDT1 && self->name != NO_NAME; }

static sk_status read_default(sk_job *job, sk_node *section, sk_key key, const char *fallback,
                              function *self, sk_error *err) {
    key.fallback = fallback;
    return sk_job_read_key(job, section, &key, self, err);
}

static const sk_key dimensions_key = {SK_KEY(function, dimensions) SK_KEY_COUNT, NULL, 1,
                                      SK_MOST_GENES},
                    bounds_key = {SK_KEY(function, bounds) SK_KEY_ANY},
                    reference_key = {SK_KEY(function, reference) SK_KEY_ANY};

static sk_status configure_named(function *self, sk_job *job, sk_node *section, sk_error *err) {
    if (self->formula || self->inputs || self->goal)
        return SK_NODE_FAIL(sk_node_find(section, "name"), err,
                            "does not go with formula, inputs or a goal of maximise");
    SK_TRY(read_default(job, section, dimensions_key, "30", self, err));
    SK_TRY(read_default(job, section, bounds_key, usual_bounds[self->name], self, err));
    SK_TRY(sk_read_gene_range(self->bounds, &self->range, err));
    if (self->dimensions < 2 && (is_zdt(self) || self->name == SK_ROSENBROCK))
        return SK_NODE_FAIL(sk_node_find(section, "dimensions"), err, "%s needs at least 2",
                            names[self->name]);
    if (!is_zdt(self))
        return SK_OK;
    if (self->range.low < 0 || self->range.high > 1)
        return SK_NODE_FAIL(self->bounds, err, "must be within [0, 1] for %s", names[self->name]);
    self->problem.signature.goals.objectives = 2;
    return read_default(job, section, reference_key, "[1.1, 1.1]", self, err);
}

static sk_status configure_formula(function *self, sk_job *job, sk_node *section, sk_error *err) {
    if (!self->formula)
        return SK_NODE_FAIL(section, err,
                            "needs a name, such as rosenbrock, or a formula, such as x0^2 + x1^2");
    const uint32_t count = self->formula->kind == SK_NODE_LIST ? self->formula->count : 1;
    if (count < 1 || count > SK_MOST_OBJECTIVES)
        return SK_NODE_FAIL(self->formula, err, "must be a formula, or a list of 1 to %d",
                            SK_MOST_OBJECTIVES);
    self->problem.signature.goals.objectives = count;
    if (self->goal && count > 1)
        return SK_NODE_FAIL(sk_node_find(section, "goal"), err,
                            "several objectives are all minimised; put a minus before a formula");
    if (self->inputs && self->inputs->count == 0)
        return SK_NODE_FAIL(self->inputs, err, "must have names and ranges, as in {x: [-4, 4]}");
    if (self->inputs &&
        (self->bounds || (self->dimensions && self->dimensions != self->inputs->count)))
        return SK_NODE_FAIL(self->inputs, err, "takes the place of dimensions and bounds");
    self->dimensions = self->inputs ? self->inputs->count : self->dimensions;
    if (self->dimensions == 0 || self->dimensions > MOST_IN_A_FORMULA)
        return SK_NODE_FAIL(self->formula, err,
                            "needs dimensions, from 1 to %d, for x0, x1 and so on; or inputs, as "
                            "in {x: [-4, 4]}",
                            MOST_IN_A_FORMULA);
    if (self->inputs)
        return SK_OK;
    SK_TRY(read_default(job, section, bounds_key, "[-10, 10]", self, err));
    return sk_read_gene_range(self->bounds, &self->range, err);
}

static sk_status read_reference(function *self, sk_error *err) {
    const sk_node *node = self->reference;
    if (self->problem.signature.goals.objectives != 2 || node->kind != SK_NODE_LIST ||
        node->count != 2)
        return SK_NODE_FAIL(node, err, "is for two objectives, and is a point, such as [1.1, 1.1]");
    self->problem.has_reference = true;
    SK_TRY(sk_node_number(node->first, -1e150, 1e150, &self->problem.reference[0], err));
    return sk_node_number(node->last, -1e150, 1e150, &self->problem.reference[1], err);
}

static sk_status configure(const sk_problem_type *type, sk_job *job, sk_node *section,
                           uint64_t seed, sk_problem **problem, sk_error *err) {
    (void)seed;
    static const char *const goals[] = {"minimise", "maximise", NULL};
    const sk_key keys[] = {{SK_KEY(function, name) SK_KEY_CHOICE, .choices = names},
                           {SK_KEY(function, formula) SK_KEY_ANY},
                           {SK_KEY(function, inputs) SK_KEY_SECTION},
                           dimensions_key,
                           bounds_key,
                           {SK_KEY(function, goal) SK_KEY_CHOICE, "minimise", .choices = goals},
                           reference_key,
                           {0}};
    SK_TRY(sk_vector_problem_read(type, job, section, keys, sizeof(function), problem, err));
    function *self = (function *)*problem;
    if (!sk_node_find(section, "name"))
        self->name = NO_NAME;
    SK_TRY(self->name == NO_NAME ? configure_formula(self, job, section, err)
                                 : configure_named(self, job, section, err));
    const bool several = self->problem.signature.goals.objectives > 1;
    self->problem.maximises = self->goal;
    self->problem.fitness_name = several ? sk_plain_objective_names[0] : "value";
    memcpy(self->problem.objective_names, sk_plain_objective_names,
           sizeof sk_plain_objective_names);
    if (self->reference)
        SK_TRY(read_reference(self, err));
    return several ? sk_suggest_search(&self->problem, (sk_search_space){.reals = self->dimensions},
                                       job, err)
                   : SK_OK;
}

/* Names each gene of a formula, and gives those of `inputs` their ranges. */
static sk_status name_genes(const function *self, sk_arena *arena, const char **variables,
                            sk_range *bounds, sk_error *err) {
    const sk_node *input = self->inputs ? self->inputs->first : NULL;
    for (uint32_t gene = 0; gene < self->dimensions; gene++) {
        variables[gene] =
            input ? input->key : SK_TRY_ALLOC(sk_arena_format(arena, "x%u", gene), err);
        if (!input)
            continue;
        if (!*input->key)
            return SK_NODE_FAIL(self->inputs, err, "an input needs a name");
        SK_TRY(sk_read_gene_range(input, &bounds[gene], err));
        input = input->next;
    }
    return SK_OK;
}

static sk_status add_moves(const function *self, const sk_node *node, sk_expression formula,
                           sk_move *moves, uint32_t *count, sk_error *err) {
    for (uint32_t at = 0, depth = 0; at < formula.count; at++) {
        const sk_term *term = &formula.terms[at];
        const uint32_t operands = sk_term_arity(term);
        depth += 1 - operands;
        if (depth > SK_FORMULA_DEPTH)
            return SK_NODE_FAIL(node, err, "it is nested more than %d deep", SK_FORMULA_DEPTH);
        moves[(*count)++] = (sk_move){
            operands, term->kind == SK_TERM_NUMBER ? SK_MOST_GENES : term->index, term->number};
    }
    if (self->goal) {
        moves[(*count)++] = (sk_move){0, SK_MOST_GENES, -1};
        moves[(*count)++] = (sk_move){2, SK_MUL, 0};
    }
    return SK_OK;
}

static sk_status bind_formulas(function *self, sk_arena *arena, sk_range *bounds, sk_error *err) {
    sk_objective *objective = &self->problem.objective;
    const uint32_t objectives = self->problem.signature.goals.objectives;
    const char **variables = SK_TRY_NEW(arena, const char *, self->dimensions, err);
    uint32_t *ends = SK_TRY_NEW(arena, uint32_t, objectives, err), count = 0;
    SK_TRY(name_genes(self, arena, variables, bounds, err));
    const sk_node *first =
                      self->formula->kind == SK_NODE_LIST ? self->formula->first : self->formula,
                  *node = first;
    sk_expression formulas[SK_MOST_OBJECTIVES];
    size_t room = 2;
    for (uint32_t i = 0; i < objectives; room += formulas[i++].count, node = node->next)
        if (sk_expression_parse(&formulas[i], arena, node->text,
                                &(sk_vocabulary){variables, .name_count = self->dimensions},
                                err) != SK_OK)
            return SK_NODE_FAIL(node, err, "%s", err->message);
    sk_move *moves = SK_TRY_NEW(arena, sk_move, room, err);
    node = first;
    for (uint32_t i = 0; i < objectives; ends[i++] = count, node = node->next)
        SK_TRY(add_moves(self, node, formulas[i], moves, &count, err));
    objective->tables[SK_FUNCTION_MOVES] = (sk_objective_table){moves, count * sizeof *moves};
    objective->tables[SK_FUNCTION_ENDS] = (sk_objective_table){ends, objectives * sizeof *ends};
    objective->score = (sk_objective_kernel){&sk_formula_score, {.cost = 20 * (uint64_t)count}};
    return SK_OK;
}

static sk_status bind(sk_problem *problem, sk_arena *arena, const sk_arrays *arrays,
                      sk_error *err) {
    (void)arrays;
    function *self = (function *)problem;
    sk_objective *objective = &problem->objective;
    sk_lay_out(problem, self->dimensions, 0);
    sk_range *bounds = SK_TRY_ALLOC(sk_new_bounds(problem, arena), err);
    for (uint32_t gene = 0; gene < self->dimensions; gene++)
        bounds[gene] = self->range;
    snprintf(problem->outline, sizeof problem->outline, "%s, in %u dimension%s",
             self->name != NO_NAME                     ? names[self->name]
             : problem->signature.goals.objectives > 1 ? "the job's formulas"
                                                       : "the job's formula",
             self->dimensions, sk_plural(self->dimensions));
    if (self->name == NO_NAME)
        return bind_formulas(self, arena, bounds, err);
    const uint64_t each = self->name == SK_WEIERSTRASS ? 1000 : self->name == SK_RASTRIGIN ? 50 : 8;
    objective->parameters[SK_FUNCTION_NAME] = self->name;
    objective->score = (sk_objective_kernel){
        &sk_named_score, {0, 50 + each * self->dimensions, SK_WARP, SK_SUM_PARTS * sizeof(double)}};
    return SK_OK;
}

static const sk_resume_rules resume_rules = {.inherit = sk_inherit_search};

const sk_problem_type sk_function_problem = {"function",
                                             "real",
                                             SK_VECTOR_PROBLEM(.genes = SK_REALS),
                                             .resume_rules = &resume_rules,
                                             .configure = configure,
                                             .bind = bind};
