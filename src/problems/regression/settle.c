/* The defaults that depend on the rows, and the target as programs are to see it. */
#include "problems/regression/scaling.h"
#include "problems/regression/table_problem.h"

#include <stdio.h>

static sk_status settle_loss(const sk_table_problem *self, sk_job *job, const sk_columns *columns,
                             const sk_listener *listener, sk_error *err) {
    sk_named_loss loss = SK_CLASS_LOSS;
    if (self->named_loss != SK_CLASS_LOSS)
        SK_TRY(sk_choose_loss(columns, &loss, err));
    if (loss == SK_LOGARITHMIC)
        sk_note(listener, "the loss is log, since the errors grow in proportion to the target; "
                          "problem.loss: mse overrules this");
    else if (loss == SK_POISSON)
        sk_note(listener, "the loss is poisson, since the target is a count whose variance is "
                          "about its mean; problem.loss: mse overrules this");
    else if (loss == SK_MSE && !self->has_sigma)
        sk_note(listener, "the loss is mse, since the errors do not clearly grow with the target");
    sk_node_detach(self->loss);
    return sk_job_suggest(job, "problem.loss",
                          loss == SK_CLASS_LOSS ? "log_loss" : sk_loss_names[loss], err);
}

/* The cases hold a row once for each class, with an input for each, so their size grows as the
 * square of the classes. A sample keeps it near the table's own. */
static double most_rows_in_memory(const sk_columns *columns) {
    const double classes = sk_model_listings(&columns->schema),
                 width = columns->schema.input_count + 1.0;
    const double words = SK_MAX(4 * width * columns->train.rows, 0x1p25);
    return classes > 3 ? words / (classes * (width + classes)) : HUGE_VAL;
}

static sk_status settle_sample(sk_job *job, const sk_columns *columns, double most_cases,
                               const sk_listener *listener, sk_error *err) {
    /* A sample makes fitness noisy, so it is not taken for a small gain in time. */
    const double rows = columns->train.rows,
                 in_time = most_cases / sk_model_listings(&columns->schema),
                 sample = SK_MIN(rows > 4 * in_time ? in_time : rows, most_rows_in_memory(columns));
    if (sample >= rows || sk_job_find(job, "problem.sample"))
        return SK_OK;
    char text[16];
    snprintf(text, sizeof text, "%.0f", SK_MAX(sk_with_digits(sample, 2), 2));
    sk_note(listener,
            "each generation is scored on a fresh sample of %s rows, to save %s (see "
            "problem.sample)",
            text, sample == in_time ? "time" : "memory");
    return sk_job_suggest(job, "problem.sample", text, err);
}

static sk_status check_target(const sk_table_problem *self, const sk_row_set *set, sk_error *err) {
    for (uint32_t row = 0; row < set->rows; row++) {
        const double value = set->target[row];
        const char *wanted = self->named_loss == SK_LOGARITHMIC && value <= 0 ? "is positive"
                             : self->named_loss == SK_RELATIVE && value == 0  ? "is never 0"
                             : self->named_loss == SK_POISSON && value < 0    ? "is never negative"
                                                                              : NULL;
        if (wanted)
            return SK_NODE_FAIL(self->loss, err,
                                "%s needs a target that %s, and this one has the value %g",
                                self->loss->text, wanted, value);
    }
    return SK_OK;
}

/* Under the log loss, programs give the target's logarithm. Under the relative and Poisson
 * losses, the target keeps its zero if it can, since centring would round small values away. */
static sk_status rescale_target(const sk_table_problem *self, const sk_columns *columns,
                                const sk_arrays *arrays, sk_error *err) {
    const sk_row_set *train = &columns->train;
    SK_SCOPED(sk_arena) arena = {0};
    double *values = SK_TRY_NEW(&arena, double, train->rows, err);
    for (uint32_t row = 0; row < train->rows; row++)
        values[row] = sk_searched_target(self, train->target[row]);
    const bool gently =
        self->source->standardize == SK_STANDARDIZE_AUTO && self->named_loss != SK_LOGARITHMIC;
    sk_scaling *scaling = sk_arrays_get(arrays, "scaling")->data;
    *scaling = sk_scale_target(values, train->rows,
                               gently ? SK_STANDARDIZE_GENTLY : self->source->standardize);
    float *column = (float *)sk_set_column(train, columns->schema.input_count);
    for (uint32_t row = 0; row < train->rows; row++)
        column[row] = (float)((values[row] - scaling->centre) / scaling->scale);
    return SK_OK;
}

sk_status sk_table_settle(sk_problem *problem, sk_job *job, const sk_arrays *arrays,
                          double most_cases, const sk_listener *listener, sk_error *err) {
    sk_table_problem *self = (sk_table_problem *)problem;
    sk_columns columns;
    SK_TRY(sk_columns_unpack(arrays, job->arena, &columns, err));
    if (strcmp(self->loss->text, sk_loss_names[SK_AUTO_LOSS]) == 0)
        SK_TRY(settle_loss(self, job, &columns, listener, err));
    if (most_cases > 0)
        SK_TRY(settle_sample(job, &columns, most_cases, listener, err));
    SK_TRY(sk_loss_configure(self, job, sk_job_find(job, "problem"), self->source->task, err));
    SK_TRY(check_target(self, &columns.train, err));
    SK_TRY(check_target(self, &columns.test, err));
    const bool is_named =
        self->float64_loss.kind == SK_LOSS_USER && self->named_loss != SK_OWN_LOSS;
    return is_named ? rescale_target(self, &columns, arrays, err) : SK_OK;
}
