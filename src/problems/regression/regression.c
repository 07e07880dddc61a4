#include "problems/regression/regression.h"

#include "problems/regression/source.h"

#include <stdio.h>

enum { MSE, MAE, SUM_ABS };

static const char *const losses[] = {"mse", "mae", "sum_abs", NULL};

typedef struct {
    sk_problem problem;
    sk_source *source;
    uint32_t loss;
    sk_columns columns;
} regression;

static sk_status configure(sk_job *job, sk_node *section, uint64_t seed, sk_problem **problem,
                           sk_error *err) {
    regression *own = SK_NEW(job->arena, regression, 1);
    if (!own)
        return SK_NO_MEMORY(err);
    *problem = &own->problem;
    own->problem.type = &sk_regression_problem;
    SK_TRY(sk_source_configure(job, section, SK_REGRESSION, seed, &own->source, err));
    const sk_key keys[] = {{SK_KEY(regression, loss) SK_KEY_CHOICE, "mse", .choices = losses}, {0}};
    return sk_job_read(job, section, keys, own, err);
}

static sk_status load(const sk_problem *problem, sk_arena *arena, sk_arrays *arrays,
                      const sk_listener *listener, sk_error *err) {
    return sk_source_load(((const regression *)problem)->source, arena, arrays, listener, err);
}

static sk_cases cases_of(const sk_columns *columns, const sk_row_set *set) {
    return (sk_cases){.columns = set->columns,
                      .inputs = columns->schema.input_count,
                      .rows = set->rows,
                      .blocks = set->blocks};
}

static sk_status bind(sk_problem *problem, sk_arena *arena, const sk_arrays *arrays,
                      sk_error *err) {
    regression *own = (regression *)problem;
    SK_TRY(sk_columns_unpack(arrays, arena, &own->columns, err));
    const double scale = own->columns.scaling.scale;
    sk_cases *cases = &problem->cases;
    *cases = cases_of(&own->columns, &own->columns.train);
    cases->loss = own->loss == MSE ? SK_LOSS_SQUARED : SK_LOSS_ABSOLUTE;
    problem->names = own->columns.schema.names;
    problem->weight =
        (own->loss == MSE ? scale * scale : scale) / (own->loss == SUM_ABS ? 1 : cases->rows);
    problem->fitness_name = losses[own->loss];
    snprintf(problem->outline, sizeof problem->outline,
             "regression of %.80s on %u input%s, with %u row%s to train and %u to test",
             problem->names[cases->inputs], cases->inputs, sk_plural(cases->inputs), cases->rows,
             sk_plural(cases->rows), own->columns.test.rows);
    return SK_OK;
}

static sk_status measure(const sk_columns *columns, const sk_row_set *set, const sk_model *model,
                         sk_arena *arena, sk_measures *measures, sk_error *err) {
    const sk_scaling scaling = columns->scaling;
    const sk_cases cases = cases_of(columns, set);
    const uint32_t rows = set->rows;
    measures->count = 0;
    if (rows == 0)
        return SK_OK;
    float *outputs = SK_NEW(arena, float, (size_t)set->blocks *SK_BLOCK_ROWS);
    if (!outputs)
        return SK_NO_MEMORY(err);
    SK_TRY(model->run(model, &cases, outputs, err));
    double mean = 0, spread = 0, squares = 0, distances = 0;
    for (uint32_t row = 0; row < rows; row++)
        mean += set->target[row];
    mean /= rows;
    for (uint32_t row = 0; row < rows; row++) {
        const double wanted = set->target[row];
        const double error = scaling.centre + scaling.scale * (double)outputs[row] - wanted;
        spread += (wanted - mean) * (wanted - mean);
        squares += error * error;
        distances += fabs(error);
    }
    if (!isfinite(squares))
        squares = distances = HUGE_VAL;
    *measures = (sk_measures){4,
                              {{"mae", distances / rows},
                               {"mse", squares / rows},
                               {"r2", spread > 0 ? 1 - squares / spread : (double)NAN},
                               {"rows", rows}}};
    return SK_OK;
}

static sk_status describe(const sk_problem *problem, const sk_model *model, sk_arena *arena,
                          const char **solution, sk_measures *train, sk_measures *test,
                          sk_error *err) {
    const sk_columns *columns = &((const regression *)problem)->columns;
    const sk_scaling scaling = columns->scaling;
    sk_text text = {0};
    sk_text_add(&text, "%s", model->steps);
    if (scaling.centre != 0) {
        sk_text_add_number(&text, scaling.centre, false);
        sk_text_add(&text, " + ");
    }
    if (scaling.scale != 1) {
        sk_text_add_number(&text, scaling.scale, false);
        sk_text_add(&text, " * ");
    }
    sk_text_add(&text, scaling.centre != 0 || scaling.scale != 1 ? "(%s)" : "%s", model->value);
    if (!(*solution = sk_text_keep(&text, arena)))
        return SK_NO_MEMORY(err);
    SK_TRY(measure(columns, &columns->train, model, arena, train, err));
    return measure(columns, &columns->test, model, arena, test, err);
}

const sk_problem_type sk_regression_problem = {"regression", "tree", sk_source_kept, configure,
                                               load,         bind,   describe};
