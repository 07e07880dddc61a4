/* The problem that a regression job is if it has problem.form or problem.groups. */
#include "problems/form/form.h"
#include "evaluators/skeleton/fitting.h"

/* For a form with no parts: the generations without a gain after which the search has converged. */
static const char patience[] = "12";

/* log(y) = ... is the log loss, with the logarithm written out on the right too. */
static sk_status suggest_loss(const sk_form_problem *self, sk_job *job, sk_error *err) {
    const bool is_logarithmic = sk_has_logarithm_on_left(&self->written);
    if (sk_job_says(job, "problem.loss", "auto") ||
        (is_logarithmic && sk_job_says(job, "problem.loss", "mse")))
        sk_node_detach(sk_job_find(job, "problem.loss"));
    return is_logarithmic ? sk_job_suggest(job, "problem.loss", "log", err) : SK_OK;
}

static sk_status check_loss(const sk_form_problem *self, sk_error *err) {
    const sk_named_loss loss = self->table.named_loss;
    const sk_node *node = self->table.loss;
    if (self->written.left.count > 1 && loss != (sk_has_own_left(self) ? SK_MSE : SK_LOGARITHMIC))
        return SK_NODE_FAIL(node, err,
                            "cannot be used with the left side of problem.form, whose squared "
                            "errors are the loss; leave one of them out");
    if (loss == SK_POISSON && self->groups)
        return SK_NODE_FAIL(node, err, "cannot be poisson with problem.groups; give problem.sigma");
    if (loss != SK_MSE && loss != SK_RELATIVE && loss != SK_LOGARITHMIC && loss != SK_POISSON)
        return SK_NODE_FAIL(node, err,
                            "must be mse, relative, log or poisson with problem.form or "
                            "problem.groups, which are fitted by least squares");
    return SK_OK;
}

static sk_status check_source(const sk_form_problem *self, sk_error *err) {
    const sk_source *source = self->table.source;
    if (self->groups && source->data &&
        (source->missing == SK_MISSING_IMPUTE || source->missing == SK_MISSING_AUTO))
        return SK_NODE_FAIL(sk_node_find(source->section, "missing"), err,
                            "must be drop or error with problem.groups, since a row's group cannot "
                            "be guessed");
    if (source->sigma && self->written.left.count > 1)
        return SK_NODE_FAIL(source->sigma, err,
                            "gives the errors of the target, and not of the left side of "
                            "problem.form; solve the form for the target");
    return SK_OK;
}

static bool has_parts(const sk_form_problem *self) {
    return !self->form || self->written.call_count;
}

static sk_status check_constraints(const sk_form_problem *self, sk_error *err) {
    const sk_table_constraints *constraints = &self->table.constraints;
    if (constraints->shape)
        return SK_NODE_FAIL(constraints->shape, err,
                            "cannot be used with problem.form or problem.groups; a range in "
                            "problem.constants can hold a constant's sign");
    if (constraints->units && has_parts(self))
        return SK_NODE_FAIL(constraints->units, err,
                            "cannot guide the search for the parts of problem.form, or for a law "
                            "with problem.groups; give it with a form that has no parts");
    return SK_OK;
}

/* A user who sets a limit on the work wants that much done. */
static sk_status suggest_search(const sk_form_problem *self, sk_job *job, sk_error *err) {
    const sk_node *generations = sk_job_find(job, "stop.generations");
    const bool is_limited = (generations && generations->origin.source != SK_FROM_DEFAULT) ||
                            sk_job_find(job, "stop.evaluations");
    SK_TRY(sk_job_suggest(job, "islands.size", has_parts(self) ? "32" : "12", err));
    if (has_parts(self))
        return SK_OK;
    SK_TRY(sk_job_suggest(job, "selection.restart", "0", err));
    return is_limited ? SK_OK : sk_job_suggest(job, "stop.stagnation", patience, err);
}

static sk_status configure(const sk_problem_type *type, sk_job *job, sk_node *section,
                           uint64_t seed, sk_problem **problem, sk_error *err) {
    sk_form_problem *self = SK_TRY_NEW(job->arena, sk_form_problem, 1, err);
    *problem = &self->table.problem;
    **problem = (sk_problem){type, .signature = SK_FORMULA_SIGNATURE};
    SK_TRY(sk_form_read_keys(self, job, section, err));
    if (sk_node_find(section, "data"))
        SK_TRY(sk_job_suggest(job, "problem.missing", "drop", err));
    SK_TRY(sk_source_configure(job, section, SK_REGRESSION, seed, &self->table.source, err));
    self->chooser =
        (sk_column_chooser){self->groups, self->form ? sk_form_choose_columns : NULL, self};
    self->table.source->chooser = &self->chooser;
    SK_TRY(check_source(self, err));
    SK_TRY(sk_constraints_configure(&self->table.constraints, job, section, err));
    SK_TRY(check_constraints(self, err));
    SK_TRY(suggest_loss(self, job, err));
    SK_TRY(sk_loss_configure(&self->table, job, section, SK_REGRESSION, err));
    SK_TRY(check_loss(self, err));
    return suggest_search(self, job, err);
}

static void add_names(sk_text *out, const char *kind, const char *const *names, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (i == 0)
            sk_text_add(out, "%sthe %s%s %.40s", out->length ? ", and " : "", kind,
                        sk_plural(count), names[i]);
        else
            sk_text_add(out, ", %.40s", names[i]);
}

/* It resolves the form too, so that a fault is found once, and before any other rank starts. */
static sk_status load(const sk_problem *problem, sk_arena *arena, sk_arrays *arrays,
                      const sk_listener *listener, sk_error *err) {
    sk_form_problem self = *(const sk_form_problem *)problem;
    SK_TRY(sk_source_load(self.table.source, arena, arrays, listener, err));
    SK_TRY(sk_columns_unpack(arrays, arena, &self.table.columns, err));
    SK_TRY(sk_form_resolve(&self, arena, err));
    SK_TRY(sk_form_check_domain(&self, err));
    const sk_skeleton_shape *shape = &self.skeleton.shape;
    const char *parts[SK_MOST_PARTS];
    for (uint32_t part = 0; part < shape->parts; part++)
        parts[part] = self.calls[self.first_calls[part]].name.text;
    SK_SCOPED(sk_text) list = {0};
    add_names(&list, "constant", self.names, shape->named);
    add_names(&list, "unknown part", parts, shape->parts);
    if (self.form)
        sk_note(listener, "the form has %s", sk_text_get(&list));
    return SK_OK;
}

static sk_status settle(sk_problem *problem, sk_job *job, sk_arrays *arrays, double most_cases,
                        const sk_listener *listener, sk_error *err) {
    (void)most_cases; /* the search has a sample of its own */
    if (sk_has_logarithm_on_left(&((sk_form_problem *)problem)->written))
        return SK_OK; /* binding says where the left side has no value */
    return sk_table_settle(problem, job, arrays, 0, listener, err);
}

static sk_status bind(sk_problem *problem, sk_arena *arena, const sk_arrays *arrays,
                      sk_error *err) {
    sk_form_problem *self = (sk_form_problem *)problem;
    const sk_columns *columns = &self->table.columns;
    SK_TRY(sk_columns_unpack(arrays, arena, &self->table.columns, err));
    SK_TRY(sk_form_resolve(self, arena, err));
    SK_TRY(sk_constraints_match(&self->table.constraints, &columns->schema, arena, NULL, err));
    if (self->table.constraints.column_units)
        SK_TRY(sk_form_find_units(self, arena, err));
    SK_TRY(sk_form_bind_rows(self, arena, err));
    const sk_skeleton *skeleton = &self->skeleton;
    problem->cases =
        (sk_cases){.inputs = columns->schema.input_count, .rows = skeleton->rows.count};
    problem->price = self->searched.price;
    problem->units = (sk_units){1, problem->price.floor, 1, 0, (float)problem->price.relative};
    problem->fitness_name = sk_has_own_left(self) ? "left_mse" : problem->fitness_name;
    char groups[32] = "";
    if (self->groups)
        snprintf(groups, sizeof groups, " in %u groups", self->group_count);
    snprintf(problem->outline, sizeof problem->outline,
             "regression of %.60s by a form with %u constant%s and %u part%s, with %u row%s%s to "
             "train and %u to test",
             columns->schema.names[columns->schema.input_count], skeleton->shape.named,
             sk_plural(skeleton->shape.named), skeleton->shape.parts,
             sk_plural(skeleton->shape.parts), columns->train.rows, sk_plural(columns->train.rows),
             groups, columns->test.rows);
    return SK_OK;
}

static sk_status check_genome(const sk_problem_type *type, const sk_genome_type *genome,
                              const sk_job *job, const sk_node *section, sk_error *err) {
    (void)job;
    if (genome == &sk_skeleton_genome)
        return SK_OK;
    return SK_NODE_FAIL(sk_node_find(section, "type"), err,
                        "must be %s with problem.form or problem.groups; leave it out",
                        type->default_genome);
}

static sk_status configure_family(sk_problem *problem, sk_genome *genome, sk_job *job,
                                  bool has_target, sk_error *err) {
    return sk_program_family.configure(problem, genome, job, has_target, err);
}

static sk_status bind_genome(const sk_problem *problem, sk_genome *genome, uint32_t demes,
                             uint32_t deme_size, sk_arena *arena, sk_error *err) {
    (void)demes, (void)deme_size, (void)arena, (void)err;
    sk_skeleton_bind(genome, &((sk_form_problem *)problem)->skeleton);
    return SK_OK;
}

static sk_evaluator *make_evaluator(const sk_problem *problem, sk_scoring_plan *plan) {
    return sk_skeleton_evaluator_new(plan, &((const sk_form_problem *)problem)->skeleton);
}

static const sk_problem_family family = {check_genome, configure_family, bind_genome,
                                         make_evaluator, &sk_form_reporter};

const sk_problem_type sk_form_variant = {"regression",
                                         "skeleton",
                                         &family,
                                         .kept = sk_source_kept,
                                         .resume_rules = &sk_table_resume_rules,
                                         .suits = sk_asks_for_form,
                                         .configure = configure,
                                         .load = load,
                                         .settle = settle,
                                         .bind = bind};
