/* How well a model does on a set of rows. */
#include "base/precise.h"
#include "problems/regression/table_problem.h"

enum { CHUNK = 4096 };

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
    uint32_t *rows; /* of the chunk, in the set */
    double loss, all_weight;
    /* Of the rows that have a value. The target is taken from the set's first. */
    double weight, targets, target_squares, squares, distances, hits, surprise;
    uint32_t count, undefined, first_undefined;
} meter;

static bool make_room(meter *own, sk_arena *arena) {
    const sk_schema *schema = &own->problem->columns.schema;
    const uint32_t listings = sk_model_listings(schema);
    own->inputs = SK_NEW(arena, double *, schema->input_count);
    own->rows = SK_NEW(arena, uint32_t, CHUNK);
    own->values = SK_NEW(arena, double, (size_t)listings *CHUNK);
    own->wanted = SK_NEW(arena, double, CHUNK);
    own->losses = SK_NEW(arena, double, CHUNK);
    bool *read = SK_NEW(arena, bool, schema->input_count);
    if (!own->inputs || !own->rows || !own->values || !own->wanted || !own->losses || !read)
        return false;
    if (own->model)
        sk_model_inputs(own->model, read);
    for (uint32_t i = 0; i < schema->input_count; i++)
        if (read[i] && !(own->inputs[i] = SK_NEW(arena, double, CHUNK)))
            return false;
    return true;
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

static void add_row(meter *own, size_t at) {
    const sk_columns *columns = &own->problem->columns;
    const sk_schema *schema = &columns->schema;
    const double weight = sk_row_weight(columns, own->set, own->rows[at]),
                 target = own->set->target[own->rows[at]], error = own->values[at] - target,
                 offset = target - own->set->target[0];
    bool defined = true;
    for (size_t k = 0; k < sk_model_listings(schema); k++)
        defined &= isfinite(own->values[k * CHUNK + at]);
    own->count++;
    own->all_weight += weight;
    /* The best of several classes is known without those that have no score. */
    if (!defined && schema->class_count <= 2) {
        if (own->undefined++ == 0)
            own->first_undefined = own->rows[at];
        return;
    }
    own->weight += weight;
    own->targets += weight * offset;
    own->target_squares += weight * offset * offset;
    own->squares += weight * error * error;
    own->distances += weight * fabs(error);
    if (schema->class_count && sk_model_class(schema, own->values + at, CHUNK) == target)
        own->hits += weight;
    if (schema->class_count)
        own->surprise += weight * own->losses[at];
}

/* With many classes, this is most of the work of measuring. So a row takes one exponential for each
 * class, and two logarithms in all. It leaves in `losses` minus the log of the true class's share
 * of the chances. */
static void add_class_losses(meter *own, size_t rows) {
    const sk_columns *columns = &own->problem->columns;
    const uint32_t classes = columns->schema.class_count;
    for (size_t at = 0; at < rows; at++) {
        const uint32_t class = (uint32_t)own->set->target[own->rows[at]];
        double tails[SK_MAX_CLASSES], product = 1, linear = 0, chances = 0, chance = 0;
        for (size_t k = 0; k < classes; k++)
            tails[k] = SK_MAX(-fabs(own->values[k * CHUNK + at]), -700);
        sk_precise_map(SK_EXP, tails, NULL, classes, tails);
        for (size_t k = 0; k < classes; k++) {
            const double odds = own->values[k * CHUNK + at],
                         share = (odds > 0 ? 1 : tails[k]) / (1 + tails[k]);
            product *= 1 + tails[k];
            linear += SK_MAX(odds, 0) - odds * (k == class);
            chances += share;
            chance = k == class ? share : chance;
        }
        own->loss += sk_row_weight(columns, own->set, own->rows[at]) *
                     (linear + sk_precise_apply(SK_LOG, product, 0));
        own->losses[at] = sk_precise_apply(SK_LOG, chances / chance, 0);
    }
}

static sk_status add_losses(meter *own, size_t rows, sk_error *err) {
    for (size_t at = 0; at < rows; at++)
        own->wanted[at] = own->set->target[own->rows[at]];
    SK_TRY(sk_float64_loss_rows(&own->problem->float64_loss, own->values, own->wanted, rows,
                                own->losses, err));
    for (size_t at = 0; at < rows; at++)
        own->loss +=
            sk_row_weight(&own->problem->columns, own->set, own->rows[at]) * own->losses[at];
    return SK_OK;
}

/* The chunk's rows and values are there. */
static sk_status add_chunk(meter *own, size_t rows, sk_error *err) {
    if (own->problem->columns.schema.class_count > 2)
        add_class_losses(own, rows);
    else
        SK_TRY(add_losses(own, rows, err));
    for (size_t at = 0; at < rows; at++)
        add_row(own, at);
    return SK_OK;
}

static double or_infinity(double value) { return isfinite(value) ? value : HUGE_VAL; }

static sk_measurement conclude(const meter *own) {
    const sk_schema *schema = &own->problem->columns.schema;
    const double weight = own->weight, squares = or_infinity(own->squares),
                 spread = own->target_squares - own->targets * own->targets / weight;
    const double mean = own->loss / (own->all_weight * sk_model_listings(schema));
    sk_measurement out = {
        .fitness =
            or_infinity(own->problem->named_loss == SK_SUM_ABS ? mean * own->set->rows : mean),
        .undefined = own->undefined,
        .first_undefined = own->first_undefined};
    if (own->count && schema->class_count)
        out.measures = (sk_measures){3,
                                     {{"accuracy", own->hits / weight},
                                      {"log_loss", or_infinity(own->surprise / weight)},
                                      {"rows", own->count}}};
    else if (own->count)
        out.measures = (sk_measures){4,
                                     {{"mae", or_infinity(own->distances) / weight},
                                      {"mse", squares / weight},
                                      {"r2", spread > 0 ? 1 - squares / spread : (double)NAN},
                                      {"rows", own->count}}};
    if (own->undefined)
        out.measures.items[out.measures.count++] = (sk_measure){"undefined", own->undefined};
    return out;
}

/* Takes the chunk's values from `outputs` if there are any, and else from the model. */
static sk_status fill_chunk(const meter *own, size_t rows, const double *outputs, sk_error *err) {
    const sk_columns *columns = &own->problem->columns;
    const size_t listings = sk_model_listings(&columns->schema);
    for (size_t at = 0; outputs && at < rows * listings; at++)
        own->values[at % listings * CHUNK + at / listings] = outputs[at];
    for (uint32_t input = 0; input < columns->schema.input_count; input++)
        for (size_t at = 0; own->inputs[input] && at < rows; at++)
            own->inputs[input][at] = sk_row_input(columns, own->set, input, own->rows[at]);
    return own->model ? evaluate(own, rows, err) : SK_OK;
}

static sk_status measure(meter own, size_t count, const double *outputs, sk_measurement *out,
                         sk_error *err) {
    const size_t listings = sk_model_listings(&own.problem->columns.schema);
    sk_arena arena = {0};
    sk_status status = make_room(&own, &arena) ? SK_OK : SK_NO_MEMORY(err);
    for (size_t first = 0; status == SK_OK && first < count; first += CHUNK) {
        const size_t rows = SK_MIN(count - first, (size_t)CHUNK);
        for (size_t at = 0; at < rows; at++)
            own.rows[at] = (uint32_t)sk_sampled_row(own.set, first + at, count);
        status = fill_chunk(&own, rows, outputs ? outputs + first * listings : NULL, err);
        if (status == SK_OK)
            status = add_chunk(&own, rows, err);
    }
    sk_arena_free(&arena);
    *out = conclude(&own);
    return status;
}

sk_status sk_measure_model(const sk_table_problem *own, const sk_model *model,
                           const sk_row_set *set, double most_cases, sk_measurement *out,
                           sk_error *err) {
    return measure((meter){own, model, set, .loss = 0}, sk_sampled_rows(own, set, most_cases), NULL,
                   out, err);
}

sk_status sk_measure_outputs(const sk_table_problem *own, const sk_sample *sample,
                             const double *outputs, sk_measurement *out, sk_error *err) {
    return measure((meter){own, NULL, &own->columns.train, .loss = 0},
                   sample->rows / sk_model_listings(&own->columns.schema), outputs, out, err);
}
