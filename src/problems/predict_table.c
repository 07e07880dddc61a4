/* A stored model's predictions for a table, as CSV. */
#include "base/csv.h"
#include "problems/predict_intervals.h"

#include <stdlib.h>

/* The rows on which the model reads an input that is beyond all those of training. */
typedef struct {
    bool *read; /* for each input */
    size_t seen, count;
    size_t row; /* of the one that is furthest out, from 1 */
    uint32_t input;
    double value, excess; /* the second in widths of the training range */
} outliers;

typedef struct {
    FILE *file;
    const sk_model *model;
    bool probabilities, started;
    outliers beyond;
    sk_interval_columns intervals;
} printer;

static void find_outliers(outliers *self, const sk_schema *schema, const double *const *inputs,
                          size_t rows) {
    for (size_t row = 0; schema->extents && row < rows; row++) {
        bool beyond = false;
        for (uint32_t i = 0; i < schema->input_count; i++) {
            const sk_extent extent = schema->extents[i];
            const double value = inputs[i][row];
            if (!self->read[i] || !(value < extent.least || value > extent.greatest))
                continue;
            const double excess = SK_MAX(extent.least - value, value - extent.greatest) /
                                  (extent.greatest - extent.least);
            if (self->row == 0 || excess > self->excess)
                *self = (outliers){self->read, self->seen, self->count, self->seen + row + 1,
                                   i,          value,      excess};
            beyond = true;
        }
        self->count += beyond;
    }
    self->seen += rows;
}

static void note_outliers(const outliers *self, const sk_schema *schema, const char *path,
                          const sk_listener *listener) {
    if (self->count)
        sk_note(listener,
                "%s: the model extrapolates on %zu row%s of %zu, and may be far out there; row %zu "
                "has %.40s = %g, but training had %g to %g",
                path, self->count, sk_plural(self->count), self->seen, self->row,
                schema->names[self->input], self->value, schema->extents[self->input].least,
                schema->extents[self->input].greatest);
}

static void put_number(FILE *file, double value) {
    if (isnan(value))
        fputs("nan", file);
    else
        fprintf(file, "%.17g", value);
}

/* It waits for the first rows, so that a table that is refused prints nothing. */
static void put_header(printer *self) {
    const sk_schema *schema = self->model->schema;
    if (self->started)
        return;
    self->started = true;
    for (uint32_t k = 0; k < sk_target_count(schema); k++) {
        fputs(k ? "," : "", self->file);
        sk_csv_put_text(self->file, "", sk_target_name(schema, k), "");
    }
    for (uint32_t k = 0; self->probabilities && k < schema->class_count; k++) {
        fputc(',', self->file);
        sk_csv_put_text(self->file, "p(", schema->classes[k], ")");
    }
    sk_put_interval_names(&self->intervals, self->file);
    fputc('\n', self->file);
}

static void put_row(const printer *self, const double *values, size_t stride, bool whole) {
    const sk_schema *schema = self->model->schema;
    if (schema->class_count && whole)
        sk_csv_put_text(self->file, "", schema->classes[sk_model_class(schema, values, stride)],
                        "");
    else
        put_number(self->file, whole ? *values : (double)NAN);
    for (uint32_t k = 1; k < schema->target_count; k++) {
        fputc(',', self->file);
        put_number(self->file, whole ? values[k * stride] : (double)NAN);
    }
    if (self->probabilities) {
        double shares[SK_MAX_CLASSES];
        sk_model_probabilities(schema, values, stride, shares);
        for (uint32_t k = 0; k < schema->class_count; k++) {
            fputc(',', self->file);
            put_number(self->file, whole ? shares[k] : (double)NAN);
        }
    }
}

static void put_intervals(const printer *self, const double *const *inputs, size_t row,
                          const double *values, size_t stride) {
    for (uint32_t k = 0; k < self->intervals.count; k++) {
        const sk_extent interval =
            sk_interval_of_row(&self->intervals, k, inputs, row,
                               isnan(inputs[0][row]) ? (double)NAN : values[k * stride]);
        fputc(',', self->file);
        put_number(self->file, interval.least);
        fputc(',', self->file);
        put_number(self->file, interval.greatest);
    }
}

static sk_status put_rows(void *context, const double *const *inputs, size_t rows, sk_error *err) {
    printer *self = context;
    const sk_model *model = self->model;
    const uint32_t listings = sk_model_listings(model->schema);
    double *values = malloc((rows * listings + 1) * sizeof *values);
    sk_status status = values ? SK_OK : SK_NO_MEMORY(err);
    for (uint32_t k = 0; status == SK_OK && k < listings; k++)
        status = sk_listing_evaluate(&model->listings[k], model->functions, inputs,
                                     model->schema->input_count, rows, values + k * rows, err);
    for (size_t row = 0; status == SK_OK && row < rows; row++) {
        put_header(self);
        put_row(self, values + row, rows, !isnan(inputs[0][row]));
        put_intervals(self, inputs, row, values + row, rows);
        fputc('\n', self->file);
    }
    find_outliers(&self->beyond, model->schema, inputs, rows);
    free(values);
    return status;
}

static bool is_at(const sk_node *file, const char *path) {
    return file && path && strcmp(file->text, path) == 0;
}

/* The job's keys for a table's layout hold for that file, and say nothing of any other. But what
 * its cells mean holds for all, and its encoding and decimal mark are the likely ones. */
static sk_status inherit_format(const sk_prediction *request, sk_format *format, sk_error *err) {
    sk_job *job = request->job;
    sk_node *problem = sk_job_find(job, "problem");
    SK_TRY(sk_format_configure(job, problem, format, err));
    const sk_node *data = sk_node_find(problem, "data");
    sk_node *test = sk_node_find(problem, "test");
    char *path = realpath(request->data, NULL);
    const bool is_fitted = is_at(data, path) || is_at(test, path);
    const bool is_test = test && is_at(sk_node_find(test, "data"), path);
    format->shares_sheet = is_at(test, path);
    free(path);
    if (is_fitted)
        return SK_OK;
    const sk_format fitted = *format;
    *format = sk_format_meanings(&fitted);
    format->encoding = fitted.encoding;
    format->fitted_encoding = fitted.encoding && !is_test;
    format->fitted_decimal = fitted.decimal;
    format->fitted_decimal_given = fitted.decimal != SK_DECIMAL_AUTO;
    format->comments = fitted.comments == SK_NO ? SK_NO : SK_AUTO;
    return is_test ? sk_format_configure(job, test, format, err) : SK_OK;
}

static sk_status set_format(const sk_prediction *request, sk_arena *arena, sk_format *format,
                            sk_error *err) {
    static const sk_key none[] = {{0}};
    static const sk_key sections[] = {{.name = "problem", .kind = SK_KEY_SECTION}, {0}};
    sk_job job;
    sk_node *problem = NULL;
    SK_TRY(sk_job_from_text(&job, arena, "--set", "problem: {}", err));
    for (uint32_t i = 0; i < request->setting_count; i++)
        SK_TRY(sk_job_set(&job, request->settings[i], err));
    SK_TRY(sk_job_read(&job, job.root, sections, &problem, err));
    if (!problem)
        return SK_OK;
    format->fitted_encoding &= !sk_node_find(problem, "encoding");
    SK_TRY(sk_format_configure(&job, problem, format, err));
    return sk_job_read(&job, problem, none, format, err);
}

sk_status sk_prediction_format(const sk_prediction *request, sk_arena *arena, sk_format *format,
                               sk_error *err) {
    SK_TRY(inherit_format(request, format, err));
    format->holds_bits = request->reads_bits;
    return set_format(request, arena, format, err);
}

sk_status sk_predict_table(const sk_prediction *request, sk_arena *arena, sk_error *err) {
    const sk_stored_model *stored = request->stored;
    printer self = {request->out, &stored->model, request->probabilities,
                    .beyond = {.read = SK_NEW(arena, bool, stored->schema.input_count)}};
    if (!self.beyond.read)
        return SK_NO_MEMORY(err);
    sk_model_inputs(&stored->model, self.beyond.read);
    if (self.probabilities && !stored->schema.class_count)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "--probabilities is for classes, and %s predicts a number", stored->path);
    sk_format format = {0};
    SK_TRY(sk_prediction_format(request, arena, &format, err));
    SK_TRY(sk_interval_columns_open(&self.intervals, request, arena, err));
    SK_TRY(sk_inputs_read_with(&stored->schema, self.intervals.sigma, request->data, &format,
                               put_rows, &self, request->listener, err));
    put_header(&self);
    note_outliers(&self.beyond, &stored->schema, request->data, request->listener);
    sk_note_intervals(&self.intervals, request);
    return SK_OK;
}
