#include "problems/regression/regression.h"

#include "problems/regression/columns.h"

enum { MSE, MAE, SUM_ABS };

static const char *const losses[] = {"mse", "mae", "sum_abs", NULL};
static const char *const samplings[] = {"grid", "random", NULL};
static const char *const standardizings[] = {"false", "true", "auto", NULL};

typedef struct {
    sk_problem problem;
    sk_file_source file;
    sk_formula_source generated;
    sk_node *test;
    double test_share;
    uint64_t split_seed;
    uint32_t loss, standardize;
    sk_columns columns;
} regression;

#define PART(path, key) .name = #key, .offset = offsetof(regression, path), .kind =

static const sk_key source_keys[] = {{PART(file.data, data) SK_KEY_PATH},
                                     {PART(generated.formula, formula) SK_KEY_SCALAR}};

static const sk_key file_keys[] = {{PART(file.target, target) SK_KEY_SCALAR},
                                   {PART(file.ignore, ignore) SK_KEY_ANY}};

static const sk_key formula_keys[] = {
    {PART(generated.inputs, inputs) SK_KEY_SECTION},
    {PART(generated.rows, rows) SK_KEY_COUNT, "512", 2, SK_MAX_ROWS},
    {PART(generated.sampling, sampling) SK_KEY_CHOICE, "random", .choices = samplings}};

/* Reads the keys of one kind of source, or refuses them if the job has the other kind. */
static sk_status read_source(sk_job *job, sk_node *section, const sk_key *keys, size_t count,
                             bool used, const char *owner, regression *own, sk_error *err) {
    for (size_t i = 0; i < count; i++) {
        const sk_node *node = sk_node_find(section, keys[i].name);
        if (!used && node && node->kind != SK_NODE_NULL)
            return SK_NODE_FAIL(node, err, "goes with problem.%s, which this job does not have",
                                owner);
        sk_key key = keys[i];
        key.fallback = used ? key.fallback : NULL;
        SK_TRY(sk_job_read_key(job, section, &key, own, err));
    }
    return SK_OK;
}

static sk_status read_test(sk_job *job, regression *own, sk_error *err) {
    if (!sk_parse_share(own->test->text, &own->test_share)) {
        own->test_share = 0;
        own->file.test = own->test;
        if (own->file.data)
            return sk_job_resolve_path(job, own->test, err);
    }
    if (own->file.test || own->test_share < 0 || own->test_share >= 1)
        return SK_NODE_FAIL(own->test, err, "must be a share of the rows from 0 to below 1%s",
                            own->file.data ? ", or a file" : "");
    return SK_OK;
}

static sk_status configure(sk_job *job, sk_node *section, uint64_t seed, sk_problem **problem,
                           sk_error *err) {
    regression *own = SK_NEW(job->arena, regression, 1);
    if (!own)
        return SK_NO_MEMORY(err);
    *problem = &own->problem;
    own->problem.type = &sk_regression_problem;
    own->split_seed = seed;
    SK_TRY(read_source(job, section, source_keys, SK_LENGTH(source_keys), true, "", own, err));
    const bool file = own->file.data, formula = own->generated.formula;
    if (file && formula)
        return SK_NODE_FAIL(section, err, "has both data and formula; keep one");
    SK_TRY(read_source(job, section, file_keys, SK_LENGTH(file_keys), !formula, "data", own, err));
    SK_TRY(read_source(job, section, formula_keys, SK_LENGTH(formula_keys), !file, "formula", own,
                       err));
    const sk_key keys[] = {
        {SK_KEY(regression, test) SK_KEY_SCALAR, file ? "0.25" : "0"},
        {SK_KEY(regression, split_seed) SK_KEY_SEED},
        {SK_KEY(regression, loss) SK_KEY_CHOICE, "mse", .choices = losses},
        {SK_KEY(regression, standardize) SK_KEY_CHOICE, "auto", .choices = standardizings},
        {0}};
    SK_TRY(sk_job_read(job, section, keys, own, err));
    if (!file && !formula)
        return SK_NODE_FAIL(section, err, "needs `data: FILE`, or a formula with its inputs");
    if (formula && (!own->generated.inputs || own->generated.inputs->count == 0))
        return SK_NODE_FAIL(section, err, "a formula needs inputs, as in `inputs: {x: [-4, 4]}`");
    return read_test(job, own, err);
}

static sk_status load(const sk_problem *problem, sk_arena *arena, sk_arrays *arrays,
                      const sk_listener *listener, sk_error *err) {
    const regression *own = (const regression *)problem;
    sk_samples samples = {0};
    sk_status status = own->file.data ? sk_samples_read(&own->file, arena, &samples, listener, err)
                                      : sk_samples_generate(&own->generated, own->split_seed, arena,
                                                            &samples, listener, err);
    if (status == SK_OK && own->test_share > 0)
        status = sk_samples_split(&samples, own->test_share, own->split_seed, err);
    if (status == SK_OK)
        status = sk_columns_pack(&samples, own->standardize, arena, arrays, err);
    sk_matrix_free(&samples.train);
    sk_matrix_free(&samples.test);
    return status;
}

static sk_status bind(sk_problem *problem, sk_arena *arena, const sk_arrays *arrays,
                      sk_error *err) {
    regression *own = (regression *)problem;
    SK_TRY(sk_columns_unpack(arrays, arena, &own->columns, err));
    const double scale = own->columns.scaling.scale;
    sk_cases *cases = &problem->cases;
    *cases = own->columns.train.cases;
    cases->loss = own->loss == MSE ? SK_LOSS_SQUARED : SK_LOSS_ABSOLUTE;
    problem->names = own->columns.names;
    problem->weight =
        (own->loss == MSE ? scale * scale : scale) / (own->loss == SUM_ABS ? 1 : cases->rows);
    problem->fitness_name = losses[own->loss];
    snprintf(problem->outline, sizeof problem->outline,
             "regression of %.80s on %u input%s, with %u row%s to train and %u to test",
             problem->names[cases->inputs], cases->inputs, sk_plural(cases->inputs), cases->rows,
             sk_plural(cases->rows), own->columns.test.cases.rows);
    return SK_OK;
}

static sk_status measure(const sk_row_set *set, sk_scaling scaling, const sk_model *model,
                         sk_arena *arena, sk_measures *measures, sk_error *err) {
    const uint32_t rows = set->cases.rows;
    measures->count = 0;
    if (rows == 0)
        return SK_OK;
    float *outputs = SK_NEW(arena, float, (size_t)set->cases.blocks *SK_BLOCK_ROWS);
    if (!outputs)
        return SK_NO_MEMORY(err);
    SK_TRY(model->run(model, &set->cases, outputs, err));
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
    SK_TRY(measure(&columns->train, scaling, model, arena, train, err));
    return measure(&columns->test, scaling, model, arena, test, err);
}

static const char *const kept[] = {"names", "scaling", NULL};

const sk_problem_type sk_regression_problem = {"regression", "tree", kept,    configure,
                                               load,         bind,   describe};
