#include "problems/dynamics/dynamics.h"

#include "evaluators/group/group.h"
#include "evaluators/interpreter/interpreter.h"

#include <stdio.h>

/* What other problems take, and this one would otherwise ignore or call unknown. */
static const struct {
    const char *path, *value; /* a NULL value stands for any */
    const char *why;
} refusals[] = {
    {"problem.sigma", NULL, "which estimates each state's noise itself"},
    {"problem.weights", NULL, "which estimates each state's noise itself"},
    {"problem.loss", NULL, "which estimates each state's noise itself"},
    {"problem.test", NULL, "which fits whole trajectories; try another one with skerry predict"},
    {"problem.form", NULL, "which searches for the whole of each equation"},
    {"problem.constants", NULL, "which searches for the whole of each equation"},
    {"problem.shape", NULL, "whose equations are not checked for a shape"},
    {"genome.start", NULL, "which searches for the whole of each equation"},
    {"stop.target", NULL, "whose system is put together only when the search has ended"},
    {"selection.model", "fittest", "which chooses a balanced system; --model takes another"},
    {"evaluator", "compile", "whose programs are interpreted as they are integrated"},
    {"split", "rows", "which integrates each program on one rank"}};

static sk_status refuse_others(const sk_job *job, sk_error *err) {
    for (size_t i = 0; i < SK_LENGTH(refusals); i++) {
        const sk_node *node = sk_job_find(job, refusals[i].path);
        if (node && node->kind != SK_NODE_NULL &&
            (!refusals[i].value || sk_job_says(job, refusals[i].path, refusals[i].value)))
            return SK_NODE_FAIL(node, err, "does not go with `type: dynamics`, %s",
                                refusals[i].why);
    }
    const sk_node *genome = sk_job_find(job, "genome.type");
    if (genome && genome->kind != SK_NODE_NULL && !sk_job_says(job, "genome.type", "tree"))
        return SK_NODE_FAIL(genome, err, "must be tree for `type: dynamics`");
    return SK_OK;
}

static sk_status configure(const sk_problem_type *type, sk_job *job, sk_node *section,
                           uint64_t seed, sk_problem **problem, sk_error *err) {
    static const sk_key keys[] = {{SK_KEY(sk_dynamics_source, data) SK_KEY_PATH},
                                  {SK_KEY(sk_dynamics_source, time) SK_KEY_SCALAR},
                                  {SK_KEY(sk_dynamics_source, target) SK_KEY_ANY},
                                  {SK_KEY(sk_dynamics_source, inputs) SK_KEY_ANY},
                                  {SK_KEY(sk_dynamics_source, groups) SK_KEY_SCALAR},
                                  {SK_KEY(sk_dynamics_source, ignore) SK_KEY_ANY},
                                  {SK_KEY(sk_dynamics_source, keep_extremes) SK_KEY_FLAG},
                                  {0}};
    (void)seed;
    sk_dynamics *self = SK_TRY_NEW(job->arena, sk_dynamics, 1, err);
    *problem = &self->problem;
    self->problem = (sk_problem){type, SK_FORMULA_SIGNATURE, .fitness_name = "nmse"};
    self->source.section = section;
    SK_TRY(refuse_others(job, err));
    SK_TRY(sk_constraints_configure(&self->constraints, job, section, err));
    SK_TRY(sk_format_configure(job, section, &self->source.format, err));
    SK_TRY(sk_job_read(job, section, keys, &self->source, err));
    self->source.format.expected = self->source.time ? self->source.time->text : NULL;
    return SK_OK;
}

/* An equation has the unit of its state over that of the time, which is matched as a target's is.
 */
static sk_status match_units(sk_table_constraints constraints, sk_schema schema, sk_arena *arena,
                             const sk_listener *listener, const sk_column_units **units,
                             sk_error *err) {
    const uint32_t states = sk_target_count(&schema);
    const char *names[SK_MOST_VARIABLES + 1];
    if (!constraints.units)
        return SK_OK;
    if (!sk_node_find(constraints.units, schema.time))
        return SK_NODE_FAIL(constraints.units, err, "needs the unit of the time, %.80s, such as s",
                            schema.time);
    memcpy(names, schema.names, schema.input_count * sizeof *names);
    names[schema.input_count] = schema.time;
    schema.names = names;
    schema.target_place = schema.table_width;
    sk_table_constraints *matched = SK_TRY_NEW(arena, sk_table_constraints, 1, err);
    sk_column_units *each = SK_TRY_NEW(arena, sk_column_units, states, err);
    sk_unit *rates = SK_TRY_NEW(arena, sk_unit, states, err);
    *matched = constraints;
    SK_TRY(sk_constraints_match(matched, &schema, arena, listener, err));
    for (uint32_t state = 0; state < states; state++) {
        each[state] = *matched->column_units;
        rates[state] = SK_PURE_NUMBER;
        sk_unit_multiply(&rates[state], each[state].inputs[state], 1);
        sk_unit_multiply(&rates[state], each[state].target, -1);
        each[state].target = &rates[state];
    }
    *units = each;
    return SK_OK;
}

/* The units are matched here too, for the notes. */
static sk_status load(const sk_problem *problem, sk_arena *arena, sk_arrays *arrays,
                      const sk_listener *listener, sk_error *err) {
    const sk_dynamics *self = (const sk_dynamics *)problem;
    const sk_column_units *units;
    sk_schema schema;
    SK_TRY(sk_dynamics_load(&self->source, arena, arrays, NULL, listener, err));
    SK_TRY(sk_schema_unpack(arrays, arena, &schema, err));
    return match_units(self->constraints, schema, arena, listener, &units, err);
}

static sk_status describe(const sk_problem *problem, sk_text *text, const sk_listener *listener,
                          sk_error *err) {
    SK_SCOPED(sk_arena) scratch = {0};
    return sk_dynamics_load(&((const sk_dynamics *)problem)->source, &scratch, &(sk_arrays){0},
                            text, listener, err);
}

static sk_status bind(sk_problem *problem, sk_arena *arena, const sk_arrays *arrays,
                      sk_error *err) {
    sk_dynamics *self = (sk_dynamics *)problem;
    const sk_trajectories *all = &self->all;
    SK_TRY(sk_schema_unpack(arrays, arena, &self->schema, err));
    SK_TRY(match_units(self->constraints, self->schema, arena, NULL, &self->units, err));
    self->all = sk_dynamics_unpack(arrays, &self->schema);
    snprintf(problem->outline, sizeof problem->outline,
             "dynamics of %u state%s over %.40s, from %u rows in %u trajector%s", all->states,
             sk_plural(all->states), self->schema.time, all->rows, all->count,
             all->count == 1 ? "y" : "ies");
    SK_TRY(sk_trajectories_sample(all, arena, &self->sample, err));
    SK_TRY(sk_curves_fit(&self->curves, &self->sample, arena, err));
    return sk_dynamics_bind_states(self, arena, err);
}

static sk_evaluator *make_evaluator(const sk_problem *problem, sk_scoring_plan *plan) {
    plan->settings.split = SK_BY_INDIVIDUALS;
    return sk_group_new(sk_integrator_new((sk_evaluator *)sk_interpreter_new(plan),
                                          ((const sk_dynamics *)problem)->segments));
}

/* Any program may give terms. The constraints are kept by the systems that are built from those. */
static bool may_admit(const sk_problem *problem, const sk_definitions *functions,
                      sk_listing program) {
    (void)problem, (void)functions, (void)program;
    return true;
}

static const sk_default defaults[] = {
    {"genome.functions", "[add, sub, mul, div, sqrt, square, pow, exp, log, sin, cos]"},
    {"genome.max_nodes", "32"},
    {0}};

static const char *const kept[] = {SK_SCHEMA_ARRAYS, SK_TRAJECTORY_GROUPS, NULL};

static const sk_resume_rules resume_rules = {
    .input_keys = "encoding|header|delimiter|decimal|skip|skip_lines|dataset|sheet|comments|totals|"
                  "missing_words|match_case|unpack|keep_extremes|time|target|ignore"};

const sk_problem_type sk_dynamics_problem = {
    "dynamics",
    "tree",
    SK_PROGRAM_PROBLEM(.apply = sk_dynamics_predict, .may_admit = may_admit),
    defaults,
    .kept = kept,
    .resume_rules = &resume_rules,
    .configure = configure,
    .load = load,
    .bind = bind,
    .make_evaluator = make_evaluator,
    .describe = describe,
    .reporter = &sk_dynamics_reporter};
