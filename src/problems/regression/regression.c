/* Programs that give a column of a table from the others: a number, a class, or the next value of
 * a series. Regression may have several such targets. */
#include "problems/regression/table_problem.h"

#include <stdio.h>

extern const sk_problem_type sk_regression_problem, sk_classification_problem, sk_series_problem;

static sk_status configure(const sk_problem_type *type, sk_job *job, sk_node *section,
                           uint64_t seed, sk_problem **problem, sk_error *err) {
    const sk_task task = type == &sk_classification_problem ? SK_CLASSIFICATION
                         : type == &sk_series_problem       ? SK_SERIES
                                                            : SK_REGRESSION;
    if (sk_asks_for_form(section))
        return SK_NODE_FAIL(sk_node_find(section, "type"), err,
                            "must be regression with problem.form, problem.constants or "
                            "problem.groups");
    sk_table_problem *self = SK_TRY_NEW(job->arena, sk_table_problem, 1, err);
    *problem = &self->problem;
    self->problem.signature = SK_FORMULA_SIGNATURE;
    self->problem.type = type;
    SK_TRY(sk_source_configure(job, section, task, seed, &self->source, err));
    SK_TRY(sk_constraints_configure(&self->constraints, job, section, err));
    return sk_loss_configure(self, job, section, task, err);
}

static sk_status load(const sk_problem *problem, sk_arena *arena, sk_arrays *arrays,
                      const sk_listener *listener, sk_error *err) {
    return sk_source_load(((const sk_table_problem *)problem)->source, arena, arrays, listener,
                          err);
}

static void write_outline(sk_problem *problem, const sk_columns *columns) {
    SK_SCOPED(sk_text) targets = {0};
    for (uint32_t k = 0; k < sk_target_count(&columns->schema); k++)
        sk_text_add(&targets, "%s%s", k ? ", " : "", sk_target_name(&columns->schema, k));
    if (columns->schema.target_count && targets.length > 80) {
        sk_text_free(&targets);
        sk_text_add(&targets, "%u targets", columns->schema.target_count);
    }
    const uint32_t inputs = columns->schema.input_count, rows = columns->train.rows;
    char classes[32] = "";
    if (columns->schema.class_count)
        snprintf(classes, sizeof classes, " into %u classes", columns->schema.class_count);
    snprintf(problem->outline, sizeof problem->outline,
             "%s of %.80s%s on %u input%s, with %u row%s to train and %u to test",
             problem->type->name, sk_text_get(&targets), classes, inputs, sk_plural(inputs), rows,
             sk_plural(rows), columns->test.rows);
}

/* Each of several targets is a problem of its own. */
static sk_status bind_targets(sk_table_problem *self, sk_arena *arena, sk_error *err) {
    const sk_schema *schema = &self->columns.schema;
    const sk_problem **all = SK_TRY_NEW(arena, const sk_problem *, schema->target_count, err);
    float *repeated = self->columns.repeated;
    for (uint32_t k = 0; k < schema->target_count; k++) {
        sk_table_problem *own = SK_TRY_NEW(arena, sk_table_problem, 1, err);
        all[k] = &own->problem;
        SK_TRY(sk_table_of_target(self, k, arena, own, err));
        SK_TRY(sk_columns_of_target(own->source, &self->columns, k, &repeated, arena, &own->columns,
                                    err));
        sk_status status = sk_suit_target_to_loss(own, &own->columns, err);
        status = status == SK_OK ? sk_cases_bind(own, arena, err) : status;
        if (status != SK_OK)
            return SK_FAIL(err, status, "for the target %.40s: %s", sk_target_name(schema, k),
                           err->message);
    }
    self->problem.subproblems = all;
    self->problem.subproblem_count = schema->target_count;
    return self->problem.joins_targets ? sk_join_targets(&self->problem, arena, err) : SK_OK;
}

static sk_status bind(sk_problem *problem, sk_arena *arena, const sk_arrays *arrays,
                      sk_error *err) {
    sk_table_problem *self = (sk_table_problem *)problem;
    SK_TRY(sk_columns_unpack(arrays, arena, &self->columns, err));
    write_outline(problem, &self->columns);
    return self->columns.schema.target_count ? bind_targets(self, arena, err)
                                             : sk_cases_bind(self, arena, err);
}

/* Names the first row on which the model has no value, by the inputs that it reads. */
static void name_undefined(const sk_table_problem *self, const sk_model *model,
                           const sk_row_set *set, const sk_measurement *found, const bool *read,
                           sk_text *out) {
    enum { MOST_NAMED = 8 };
    if (found->undefined == 0)
        return;
    sk_text_add(out,
                "%sthe formula has no value on %u of the %u %s rows, which the errors leave out",
                out->length ? "; " : "", found->undefined, set->rows,
                set == &self->columns.train ? "training" : "test");
    for (uint32_t input = 0, named = 0; input < model->schema->input_count; input++)
        if (read[input] && named < MOST_NAMED)
            sk_text_add(out, "%s%.40s = %g", named++ ? ", " : ". The first has ",
                        model->schema->names[input],
                        sk_row_input(&self->columns, set, input, found->first_undefined));
}

sk_status sk_table_measure(const sk_table_problem *self, const sk_model *model,
                           const sk_solution *solution, double share, sk_summary *summary,
                           sk_measurement *train, sk_error *err) {
    const sk_columns *columns = &self->columns;
    const double listings = sk_model_listings(&columns->schema) * share;
    sk_measurement test;
    bool *read = SK_TRY_NEW(summary->values.arena, bool, columns->schema.input_count, err);
    SK_TRY(
        sk_measure_model(self, model, &columns->train, listings * columns->train.rows, train, err));
    SK_TRY(
        sk_measure_model(self, model, &columns->test, listings * columns->test.rows, &test, err));
    sk_text remark = {0};
    sk_model_inputs(model, read);
    name_undefined(self, model, &columns->train, train, read, &remark);
    name_undefined(self, model, &columns->test, &test, read, &remark);
    summary->remark = sk_text_keep(&remark, summary->values.arena);
    sk_add_degrees_of_freedom(solution, model, &train->measures);
    sk_values_put_measures(&summary->values, "train", &train->measures);
    sk_values_put_measures(&summary->values, "test", &test.measures);
    return SK_OK;
}

/* It reads the text, so that what is measured is what is printed. */
static sk_status measure(const sk_problem *problem, const sk_style *style, sk_solution *solution,
                         sk_summary *summary, sk_error *err) {
    sk_arena *arena = summary->values.arena;
    const sk_table_problem *self = (const sk_table_problem *)problem;
    const sk_columns *columns = &self->columns;
    sk_model model;
    sk_measurement train;
    SK_TRY(sk_table_refit(self, style, arena, solution, err));
    SK_TRY(sk_note_exact_numbers(self, style, arena, solution, err));
    SK_TRY(sk_find_contradiction(self, style, solution->formula, arena, &summary->warning, err));
    SK_TRY(sk_model_parse(&model, arena, &columns->schema, solution->text, err));
    SK_TRY(sk_table_measure(self, &model, solution, style->share, summary, &train, err));
    if (solution->formula.count || problem->cases.sampler || isnan(solution->fitness))
        solution->fitness = train.fitness;
    sk_measures estimate = {0};
    if (columns->test.rows == 0 && columns->train.rows >= 3) /* fewer say nothing of new ones */
        SK_TRY(sk_estimate_errors(self, style, solution, &model, &train.measures, &estimate, err));
    sk_values_put_measures(&summary->values, "estimate", &estimate);
    return SK_OK;
}

static sk_status predict(const sk_problem *problem, const sk_solution *solution, sk_arena *arena,
                         sk_arrays *arrays, sk_error *err) {
    const sk_table_problem *self = (const sk_table_problem *)problem;
    sk_model model;
    SK_TRY(sk_model_parse(&model, arena, &self->columns.schema, solution->text, err));
    return sk_keep_predictions(self, &model, solution->form, arena, arrays, err);
}

/* These defaults depend on the rows or on the release. */
static sk_status inherit(sk_job *job, const sk_job *stored, sk_error *err) {
    if (sk_job_says(job, "problem.loss", "auto")) {
        sk_node_detach(sk_job_find(job, "problem.loss"));
        SK_TRY(sk_job_inherit_key(job, stored, "problem.loss", err));
    }
    if (sk_job_says(stored, "problem.test", "0.25"))
        SK_TRY(sk_job_inherit_key(job, stored, "problem.test", err));
    return sk_job_inherit_key(job, stored, "problem.sample", err);
}

const sk_resume_rules sk_table_resume_rules = {
    .input_keys =
        "encoding|header|delimiter|decimal|skip|skip_lines|dataset|sheet|comments|totals|"
        "missing_words|match_case|unpack|keep_copies|keep_extremes|keep_errors|target|ignore|"
        "categories|test.@(encoding|header|decimal|skip)",
    .advice =
        "If the table is the same, it is now read differently, as a newer release may: compare "
        "`skerry check` on it with the result, and set problem.header, problem.skip, "
        "problem.encoding, problem.target, problem.ignore or problem.categories to read it "
        "as before",
    .inherit = inherit};

#define TABLE_PROBLEM(name)                                                                        \
    {                                                                                              \
        name, "tree",                                                                              \
            SK_PROGRAM_PROBLEM(sk_table_present, measure, predict,                                 \
                               .translate = sk_table_translate, .may_admit = sk_table_may_admit),  \
            .kept = sk_source_kept, .resume_rules = &sk_table_resume_rules,                        \
            .configure = configure, .load = load, .settle = sk_table_settle, .bind = bind          \
    }

const sk_problem_type sk_regression_problem = TABLE_PROBLEM("regression");
const sk_problem_type sk_classification_problem = TABLE_PROBLEM("classification");
const sk_problem_type sk_series_problem = TABLE_PROBLEM("series");
