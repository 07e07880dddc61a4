/* How well a model does on a set of rows, and what it predicts for some of them. */
#include "base/precise.h"
#include "problems/regression/table_problem.h"

enum { CHUNK = 4096, MOST_SAMPLED = 2000 };
_Static_assert(MOST_SAMPLED <= CHUNK, "a set's sample is evaluated as one chunk");

double sk_row_input(const sk_columns *columns, const sk_row_set *set, uint32_t input, size_t row) {
    if (set->exact)
        return set->exact[(size_t)input * set->rows + row];
    const sk_scaling scaling = columns->input_scalings[input];
    return scaling.centre + scaling.scale * (double)sk_set_column(set, input)[row];
}

/* Weighted sums over the rows so far, and room for a chunk of them. */
typedef struct {
    const sk_table_problem *problem;
    const sk_model *model;
    const sk_row_set *set;
    double **inputs; /* NULL for those that the model does not read */
    double *values, *wanted, *losses;
    double loss, squares, distances, hits, surprise;
} meter;

static bool make_room(meter *own, sk_arena *arena) {
    const uint32_t listings = sk_model_listings(own->model->schema);
    own->inputs = SK_NEW(arena, double *, own->model->schema->input_count);
    own->values = SK_NEW(arena, double, (size_t)listings *CHUNK);
    own->wanted = SK_NEW(arena, double, CHUNK);
    own->losses = SK_NEW(arena, double, CHUNK);
    bool *read = SK_NEW(arena, bool, own->model->schema->input_count);
    if (!own->inputs || !own->values || !own->wanted || !own->losses || !read)
        return false;
    sk_model_inputs(own->model, read);
    for (uint32_t i = 0; i < own->model->schema->input_count; i++)
        if (read[i] && !(own->inputs[i] = SK_NEW(arena, double, CHUNK)))
            return false;
    return true;
}

/* Minus the log of a class's share of the chances that the log-odds give. */
static double surprise_at(const double *odds, uint32_t classes, uint32_t class) {
    double sum = 0, own = 0;
    for (uint32_t k = 0; k < classes; k++) {
        const double chance =
            1 / (1 + sk_precise_apply(SK_EXP, -SK_MAX(odds[(size_t)k * CHUNK], -700), 0));
        sum += chance;
        own = k == class ? chance : own;
    }
    return sk_precise_apply(SK_LOG, sum / own, 0);
}

/* Gives each listing's values on the first `rows` of the inputs. */
static sk_status evaluate(const meter *own, size_t rows, sk_error *err) {
    const sk_model *model = own->model;
    for (uint32_t k = 0; k < sk_model_listings(model->schema); k++)
        SK_TRY(sk_listing_evaluate(&model->listings[k], model->functions,
                                   (const double *const *)own->inputs, model->schema->input_count,
                                   rows, own->values + (size_t)k * CHUNK, err));
    return SK_OK;
}

static sk_status add_chunk(meter *own, size_t first, size_t rows, sk_error *err) {
    const sk_columns *columns = &own->problem->columns;
    const sk_schema *schema = &columns->schema;
    for (uint32_t input = 0; input < schema->input_count; input++)
        for (size_t row = 0; own->inputs[input] && row < rows; row++)
            own->inputs[input][row] = sk_row_input(columns, own->set, input, first + row);
    SK_TRY(evaluate(own, rows, err));
    for (uint32_t k = 0; k < sk_model_listings(schema); k++) {
        const double *values = own->values + (size_t)k * CHUNK;
        for (size_t row = 0; row < rows; row++)
            own->wanted[row] = sk_row_wanted(columns, own->set, first + row, k);
        SK_TRY(sk_misfit_rows(&own->problem->misfit, values, own->wanted, rows, own->losses, err));
        for (size_t row = 0; row < rows; row++)
            own->loss += sk_row_weight(columns, own->set, first + row) * own->losses[row];
    }
    for (size_t row = 0; row < rows; row++) {
        const double weight = sk_row_weight(columns, own->set, first + row),
                     target = own->set->target[first + row];
        const double error = own->values[row] - target;
        own->squares += weight * error * error;
        own->distances += weight * fabs(error);
        if (schema->class_count && sk_model_class(schema, own->values + row, CHUNK) == target)
            own->hits += weight;
        if (schema->class_count > 2)
            own->surprise +=
                weight * surprise_at(own->values + row, schema->class_count, (uint32_t)target);
    }
    return SK_OK;
}

static double or_infinity(double value) { return isfinite(value) ? value : HUGE_VAL; }

static void conclude(const meter *own, sk_measures *measures, double *fitness) {
    const sk_columns *columns = &own->problem->columns;
    const sk_row_set *set = own->set;
    double weight = 0, mean = 0, spread = 0;
    for (uint32_t row = 0; row < set->rows; row++) {
        weight += sk_row_weight(columns, set, row);
        mean += sk_row_weight(columns, set, row) * (set->target[row] - set->target[0]);
    }
    mean = set->rows ? set->target[0] + mean / weight : 0;
    for (uint32_t row = 0; row < set->rows; row++)
        spread += sk_row_weight(columns, set, row) * (set->target[row] - mean) *
                  (set->target[row] - mean);
    *fitness = or_infinity(
        own->loss / (own->problem->summed ? 1 : weight * sk_model_listings(&columns->schema)));
    const double squares = or_infinity(own->squares);
    if (columns->schema.class_count)
        *measures = (sk_measures){
            3,
            {{"accuracy", own->hits / weight},
             {"log_loss",
              columns->schema.class_count > 2 ? or_infinity(own->surprise / weight) : *fitness},
             {"rows", set->rows}}};
    else
        *measures = (sk_measures){4,
                                  {{"mae", or_infinity(own->distances) / weight},
                                   {"mse", squares / weight},
                                   {"r2", spread > 0 ? 1 - squares / spread : (double)NAN},
                                   {"rows", set->rows}}};
}

sk_status sk_measure_model(const sk_table_problem *own, const sk_model *model,
                           const sk_row_set *set, sk_measures *measures, double *fitness,
                           sk_error *err) {
    sk_arena arena = {0};
    meter sums = {own, model, set, .loss = 0};
    sk_status status = make_room(&sums, &arena) ? SK_OK : SK_NO_MEMORY(err);
    for (size_t first = 0; status == SK_OK && first < set->rows; first += CHUNK)
        status = add_chunk(&sums, first, SK_MIN(set->rows - first, (size_t)CHUNK), err);
    sk_arena_free(&arena);
    conclude(&sums, measures, fitness);
    if (set->rows == 0)
        measures->count = 0;
    return status;
}

/* Where a set's sample goes. */
typedef struct {
    uint32_t count, *rows;
    double *actual, *predicted;
} sample;

static sk_status predict_sample(const meter *own, sample out, sk_error *err) {
    const sk_columns *columns = &own->problem->columns;
    const sk_schema *schema = &columns->schema;
    for (uint32_t i = 0; i < out.count; i++)
        out.rows[i] = (uint32_t)sk_sampled_row(own->set, i, out.count);
    for (uint32_t input = 0; input < schema->input_count; input++)
        for (uint32_t i = 0; own->inputs[input] && i < out.count; i++)
            own->inputs[input][i] = sk_row_input(columns, own->set, input, out.rows[i]);
    SK_TRY(evaluate(own, out.count, err));
    for (uint32_t i = 0; i < out.count; i++) {
        out.actual[i] = own->set->target[out.rows[i]];
        out.predicted[i] =
            schema->class_count ? sk_model_class(schema, own->values + i, CHUNK) : own->values[i];
    }
    return SK_OK;
}

sk_status sk_sample_predictions(const sk_table_problem *own, const sk_model *model, sk_arena *arena,
                                sk_arrays *arrays, sk_error *err) {
    const uint32_t train = SK_MIN(own->columns.train.rows, (uint32_t)MOST_SAMPLED),
                   test = SK_MIN(own->columns.test.rows, (uint32_t)MOST_SAMPLED);
    double *actual = sk_arrays_new(arrays, arena, "actual", SK_F64, train + test, 0);
    double *predicted = sk_arrays_new(arrays, arena, "predicted", SK_F64, train + test, 0);
    uint8_t *is_test = sk_arrays_new(arrays, arena, "is_test", SK_U8, train + test, 0);
    uint32_t *rows = sk_arrays_new(arrays, arena, "row", SK_U32, train + test, 0);
    if (!actual || !predicted || !is_test || !rows)
        return SK_NO_MEMORY(err);
    memset(is_test + train, 1, test);
    sk_arena scratch = {0};
    meter room = {own, model, &own->columns.train, .loss = 0};
    sk_status status = make_room(&room, &scratch) ? SK_OK : SK_NO_MEMORY(err);
    if (status == SK_OK)
        status = predict_sample(&room, (sample){train, rows, actual, predicted}, err);
    room.set = &own->columns.test;
    if (status == SK_OK)
        status = predict_sample(
            &room, (sample){test, rows + train, actual + train, predicted + train}, err);
    sk_arena_free(&scratch);
    return status;
}
