/* How well a model does on a set of rows. */
#include "base/precise.h"
#include "base/thread.h"
#include "problems/regression/table_problem.h"

#include <omp.h>

enum { CHUNK = 4096 };

double sk_row_input(const sk_columns *columns, const sk_row_set *set, uint32_t input, size_t row) {
    if (set->exact)
        return set->exact[(size_t)input * set->rows + row];
    const sk_scaling scaling = columns->input_scalings[input];
    return scaling.centre + scaling.scale * (double)sk_set_column(set, input)[row];
}

/* Weighted sums over some rows. */
typedef struct {
    double loss, all_weight;
    /* Of the rows that have a value. The target is taken from the set's first. */
    double weight, targets, target_squares, squares, distances, hits, surprise;
    uint32_t count, undefined, first_undefined;
} row_sums;

/* Room for a chunk of rows, and its sums. */
typedef struct {
    const sk_table_problem *problem;
    const sk_model *model;
    const sk_row_set *set;
    double **inputs; /* NULL for those that the model does not read */
    double *values, *wanted, *losses;
    uint32_t *rows; /* of the chunk, in the set */
    row_sums sums;
} meter;

static sk_status make_room(meter *self, sk_arena *arena, sk_error *err) {
    const sk_schema *schema = &self->problem->columns.schema;
    const uint32_t listings = sk_model_listings(schema);
    self->inputs = SK_TRY_NEW(arena, double *, schema->input_count, err);
    self->rows = SK_TRY_NEW(arena, uint32_t, CHUNK, err);
    self->values = SK_TRY_NEW(arena, double, (size_t)listings *CHUNK, err);
    self->wanted = SK_TRY_NEW(arena, double, CHUNK, err);
    self->losses = SK_TRY_NEW(arena, double, CHUNK, err);
    bool *read = SK_TRY_NEW(arena, bool, schema->input_count, err);
    if (self->model)
        sk_model_inputs(self->model, read);
    for (uint32_t i = 0; i < schema->input_count; i++)
        if (read[i])
            self->inputs[i] = SK_TRY_NEW(arena, double, CHUNK, err);
    return SK_OK;
}

/* Gives each listing's values on the first `rows` of the inputs. */
static sk_status evaluate(const meter *self, size_t rows, sk_error *err) {
    const sk_model *model = self->model;
    for (uint32_t k = 0; k < sk_model_listings(model->schema); k++)
        SK_TRY(sk_listing_evaluate(&model->listings[k], model->functions,
                                   (const double *const *)self->inputs, model->schema->input_count,
                                   rows, self->values + (size_t)k * CHUNK, err));
    return SK_OK;
}

static void add_row(meter *self, size_t at) {
    const sk_columns *columns = &self->problem->columns;
    const sk_schema *schema = &columns->schema;
    const double weight = sk_row_weight(self->set, self->rows[at]),
                 target = self->set->target[self->rows[at]], error = self->values[at] - target,
                 offset = target - self->set->target[0];
    bool defined = true;
    for (size_t k = 0; k < sk_model_listings(schema); k++)
        defined &= isfinite(self->values[k * CHUNK + at]);
    self->sums.count++;
    self->sums.all_weight += weight;
    /* The best of several classes is known without those that have no score. */
    if (!defined && schema->class_count <= 2) {
        if (self->sums.undefined++ == 0)
            self->sums.first_undefined = self->rows[at];
        return;
    }
    self->sums.weight += weight;
    self->sums.targets += weight * offset;
    self->sums.target_squares += weight * offset * offset;
    self->sums.squares += weight * error * error;
    self->sums.distances += weight * fabs(error);
    if (schema->class_count && sk_model_class(schema, self->values + at, CHUNK) == target)
        self->sums.hits += weight;
    if (schema->class_count)
        self->sums.surprise += weight * self->losses[at];
}

/* With many classes, this is most of the work of measuring. So a row takes one exponential for each
 * class, and two logarithms in all. It leaves in `losses` minus the log of the true class's share
 * of the chances. */
static void add_class_losses(meter *self, size_t rows) {
    const sk_columns *columns = &self->problem->columns;
    const uint32_t classes = columns->schema.class_count;
    for (size_t at = 0; at < rows; at++) {
        const uint32_t class = (uint32_t)self->set->target[self->rows[at]];
        double tails[SK_MAX_CLASSES], product = 1, linear = 0, chances = 0, chance = 0;
        for (size_t k = 0; k < classes; k++)
            tails[k] = SK_MAX(-fabs(self->values[k * CHUNK + at]), -700);
        sk_precise_map(SK_EXP, tails, NULL, classes, tails);
        for (size_t k = 0; k < classes; k++) {
            const double odds = self->values[k * CHUNK + at],
                         share = (odds > 0 ? 1 : tails[k]) / (1 + tails[k]);
            product *= 1 + tails[k];
            linear += SK_MAX(odds, 0) - odds * (k == class);
            chances += share;
            chance = k == class ? share : chance;
        }
        self->sums.loss += sk_row_weight(self->set, self->rows[at]) *
                           (linear + sk_precise_apply(SK_LOG, product, 0));
        self->losses[at] = sk_precise_apply(SK_LOG, chances / chance, 0);
    }
}

static sk_status add_losses(meter *self, size_t rows, sk_error *err) {
    for (size_t at = 0; at < rows; at++)
        self->wanted[at] = self->set->target[self->rows[at]];
    SK_TRY(sk_float64_loss_rows(&self->problem->float64_loss, self->values, self->wanted, rows,
                                self->losses, err));
    for (size_t at = 0; at < rows; at++)
        self->sums.loss += sk_row_weight(self->set, self->rows[at]) * self->losses[at];
    return SK_OK;
}

/* Adds a chunk, once its rows and values have been filled in. */
static sk_status add_chunk(meter *self, size_t rows, sk_error *err) {
    if (self->problem->columns.schema.class_count > 2)
        add_class_losses(self, rows);
    else
        SK_TRY(add_losses(self, rows, err));
    for (size_t at = 0; at < rows; at++)
        add_row(self, at);
    return SK_OK;
}

static double or_infinity(double value) { return isfinite(value) ? value : HUGE_VAL; }

static sk_measurement conclude(const meter *self) {
    const sk_schema *schema = &self->problem->columns.schema;
    const double weight = self->sums.weight, squares = or_infinity(self->sums.squares),
                 spread =
                     self->sums.target_squares - self->sums.targets * self->sums.targets / weight;
    const double mean = self->sums.loss / (self->sums.all_weight * sk_model_listings(schema));
    sk_measurement out = {
        .fitness =
            or_infinity(self->problem->named_loss == SK_SUM_ABS ? mean * self->set->rows : mean),
        .undefined = self->sums.undefined,
        .first_undefined = self->sums.first_undefined};
    if (self->sums.count && schema->class_count)
        out.measures = (sk_measures){3,
                                     {{"accuracy", self->sums.hits / weight},
                                      {"log_loss", or_infinity(self->sums.surprise / weight)},
                                      {"rows", self->sums.count}}};
    else if (self->sums.count)
        out.measures = (sk_measures){4,
                                     {{"mae", or_infinity(self->sums.distances) / weight},
                                      {"mse", squares / weight},
                                      {"r2", spread > 0 ? 1 - squares / spread : (double)NAN},
                                      {"rows", self->sums.count}}};
    if (self->sums.count && self->problem->has_sigma)
        out.measures.items[out.measures.count++] = (sk_measure){"chi2", squares};
    if (self->sums.undefined)
        out.measures.items[out.measures.count++] = (sk_measure){"undefined", self->sums.undefined};
    return out;
}

/* Takes the chunk's values from `outputs` if there are any, and else from the model. */
static sk_status fill_chunk(const meter *self, size_t rows, const double *outputs, sk_error *err) {
    const sk_columns *columns = &self->problem->columns;
    const size_t listings = sk_model_listings(&columns->schema);
    for (size_t at = 0; outputs && at < rows * listings; at++)
        self->values[at % listings * CHUNK + at / listings] = outputs[at];
    for (uint32_t input = 0; input < columns->schema.input_count; input++)
        for (size_t at = 0; self->inputs[input] && at < rows; at++)
            self->inputs[input][at] = sk_row_input(columns, self->set, input, self->rows[at]);
    return self->model ? evaluate(self, rows, err) : SK_OK;
}

static void add_sums(row_sums *all, const row_sums *more) {
    all->loss += more->loss;
    all->all_weight += more->all_weight;
    all->weight += more->weight;
    all->targets += more->targets;
    all->target_squares += more->target_squares;
    all->squares += more->squares;
    all->distances += more->distances;
    all->hits += more->hits;
    all->surprise += more->surprise;
    all->first_undefined = all->undefined ? all->first_undefined : more->first_undefined;
    all->count += more->count;
    all->undefined += more->undefined;
}

/* Sums one thread's chunks of a sample of `count` rows. */
static sk_status sum_chunks(meter self, size_t count, const double *outputs, row_sums *sums,
                            sk_error *err) {
    const size_t listings = sk_model_listings(&self.problem->columns.schema),
                 stride = (size_t)omp_get_num_threads() * CHUNK;
    SK_SCOPED(sk_arena) scratch = {0};
    SK_TRY(make_room(&self, &scratch, err));
    for (size_t first = (size_t)omp_get_thread_num() * CHUNK; first < count; first += stride) {
        const size_t rows = SK_MIN(count - first, (size_t)CHUNK);
        for (size_t at = 0; at < rows; at++)
            self.rows[at] = (uint32_t)sk_sampled_row(self.set, first + at, count);
        self.sums = (row_sums){0};
        SK_TRY(fill_chunk(&self, rows, outputs ? outputs + first * listings : NULL, err));
        SK_TRY(add_chunk(&self, rows, err));
        sums[first / CHUNK] = self.sums;
    }
    return SK_OK;
}

/* The chunks' sums are added in order, whichever threads took them. */
static sk_status measure(meter self, size_t count, const double *outputs, sk_measurement *out,
                         sk_error *err) {
    const size_t chunks = SK_DIVIDE_UP(count, CHUNK);
    SK_SCOPED(sk_arena) scratch = {0};
    row_sums *sums = SK_TRY_NEW(&scratch, row_sums, chunks, err);
    sk_status status = SK_OK;
#pragma omp parallel if (sk_worth_threads(count * 8))
    {
        sk_error own;
        const sk_status summed = sum_chunks(self, count, outputs, sums, &own);
        if (summed != SK_OK) {
#pragma omp critical(sk_measure_failure)
            status = SK_FAIL(err, summed, "%s", own.message);
        }
    }
    SK_TRY(status);
    for (size_t i = 0; i < chunks; i++)
        add_sums(&self.sums, &sums[i]);
    *out = conclude(&self);
    return SK_OK;
}

sk_status sk_measure_model(const sk_table_problem *self, const sk_model *model,
                           const sk_row_set *set, double most_cases, sk_measurement *out,
                           sk_error *err) {
    return measure((meter){self, model, set, .sums = {0}}, sk_sampled_rows(self, set, most_cases),
                   NULL, out, err);
}

sk_status sk_measure_outputs(const sk_table_problem *self, const sk_sample *sample,
                             const double *outputs, sk_measurement *out, sk_error *err) {
    return measure((meter){self, NULL, &self->columns.train, .sums = {0}},
                   sample->rows / sk_model_listings(&self->columns.schema), outputs, out, err);
}
