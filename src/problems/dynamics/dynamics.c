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
    {"problem.units", NULL, "whose equations are not checked for units"},
    {"problem.shape", NULL, "whose equations are not checked for a shape"},
    {"genome.costs", NULL, "which prices the terms of its equations itself"},
    {"genome.nesting", NULL, "which builds its equations from many formulas' terms"},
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
    SK_TRY(sk_format_configure(job, section, &self->source.format, err));
    SK_TRY(sk_job_read(job, section, keys, &self->source, err));
    self->source.format.expected = self->source.time ? self->source.time->text : NULL;
    return SK_OK;
}

static sk_status load(const sk_problem *problem, sk_arena *arena, sk_arrays *arrays,
                      const sk_listener *listener, sk_error *err) {
    return sk_dynamics_load(&((const sk_dynamics *)problem)->source, arena, arrays, NULL, listener,
                            err);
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

static const sk_default defaults[] = {
    {"genome.functions", "[add, sub, mul, div, sqrt, square, pow, exp, log, sin, cos]"},
    {"genome.max_nodes", "32"},
    {0}};

static const char *const kept[] = {SK_SCHEMA_ARRAYS, SK_TRAJECTORY_GROUPS, NULL};

static const sk_resume_rules resume_rules = {
    .input_keys = "encoding|header|delimiter|decimal|skip|skip_lines|dataset|comments|totals|"
                  "missing_words|match_case|unpack|keep_extremes|time|target|ignore"};

const sk_problem_type sk_dynamics_problem = {"dynamics",
                                             "tree",
                                             SK_PROGRAM_PROBLEM(.apply = sk_dynamics_predict),
                                             defaults,
                                             .kept = kept,
                                             .resume_rules = &resume_rules,
                                             .configure = configure,
                                             .load = load,
                                             .bind = bind,
                                             .make_evaluator = make_evaluator,
                                             .describe = describe,
                                             .reporter = &sk_dynamics_reporter};
