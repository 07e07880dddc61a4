/* The defaults that depend on the rows, and the target as programs are to see it. */
#include "problems/regression/scaling.h"
#include "problems/regression/table_problem.h"

#include <stdio.h>

/* Gives the loss that `auto` stands for. `whose` begins each note on one of several targets, of
 * which the usual loss gets none. */
static sk_status choose_loss(const sk_table_problem *self, const sk_columns *columns,
                             const char *whose, const sk_listener *listener, const char **name,
                             sk_error *err) {
    sk_named_loss loss = SK_CLASS_LOSS;
    if (self->named_loss != SK_CLASS_LOSS)
        SK_TRY(sk_choose_loss(columns, &loss, err));
    if (loss == SK_LOGARITHMIC)
        sk_note(listener,
                "%sthe loss is log, since the errors grow in proportion to the target; "
                "problem.loss: mse overrules this",
                whose);
    else if (loss == SK_POISSON)
        sk_note(listener,
                "%sthe loss is poisson, since the target is a count whose variance is "
                "about its mean; problem.loss: mse overrules this",
                whose);
    else if (loss == SK_MSE && !self->has_sigma && !*whose)
        sk_note(listener, "%sthe loss is mse, since the errors do not clearly grow with the target",
                whose);
    *name = loss == SK_CLASS_LOSS ? "log_loss" : sk_loss_names[loss];
    return SK_OK;
}

static bool is_auto(const sk_node *loss) {
    return strcmp(loss->text, sk_loss_names[SK_AUTO_LOSS]) == 0;
}

static sk_status choose_for_target(const sk_table_problem *whole, const sk_columns *all, uint32_t k,
                                   const sk_listener *listener, const char **name, sk_error *err) {
    SK_SCOPED(sk_arena) arena = {0};
    sk_table_problem own;
    SK_TRY(sk_table_of_target(whole, k, &arena, &own, err));
    *name = own.loss->text;
    if (!is_auto(own.loss))
        return SK_OK;
    char whose[64];
    snprintf(whose, sizeof whose, "for %.40s, ", sk_target_name(&all->schema, k));
    SK_TRY(sk_columns_of_target(own.source, all, k, NULL, &arena, &own.columns, err));
    return choose_loss(&own, &own.columns, whose, listener, name, err);
}

/* The job's loss becomes a list only if the targets need different ones. */
static sk_status settle_loss(const sk_table_problem *self, sk_job *job, const sk_columns *columns,
                             const sk_listener *listener, sk_error *err) {
    const uint32_t count = sk_target_count(&columns->schema);
    const char *names[SK_MAX_TARGETS] = {self->loss->text};
    if (self->loss->first && self->loss->count != count)
        return SK_NODE_FAIL(self->loss, err, "has %u losses, for %u target%s; give one%s",
                            self->loss->count, count, sk_plural(count),
                            count > 1 ? " for all, or one for each" : "");
    if (count == 1 && is_auto(self->loss))
        SK_TRY(choose_loss(self, columns, "", listener, names, err));
    bool differ = false;
    for (uint32_t k = 0; count > 1 && k < count; k++) {
        SK_TRY(choose_for_target(self, columns, k, listener, &names[k], err));
        differ |= strcmp(names[k], names[0]) != 0;
    }
    if (is_auto(self->loss)) {
        SK_SCOPED(sk_text) text = {0};
        for (uint32_t k = 0; differ && k < count; k++)
            sk_text_add(&text, "%s%s%s", k ? ", " : "[", names[k], k + 1 < count ? "" : "]");
        sk_node_detach(self->loss);
        return text.failed
                   ? SK_NO_MEMORY(err)
                   : sk_job_suggest(job, "problem.loss", differ ? text.data : names[0], err);
    }
    const char **name = names;
    SK_EACH_CHILD (node, self->loss)
        node->text = *name++;
    return SK_OK;
}

/* The times that the cases hold a row. */
static double repeats_of(const sk_columns *columns) {
    return columns->schema.class_count ? sk_model_listings(&columns->schema) : 1;
}

/* The cases hold a row once for each class, with an input for each, so their size grows as the
 * square of the classes. A sample keeps it near the table's own. */
static double most_rows_in_memory(const sk_columns *columns) {
    const double classes = repeats_of(columns), width = columns->schema.input_count + 1.0;
    const double words = SK_MAX(4 * width * columns->train.rows, 0x1p25);
    return classes > 3 ? words / (classes * (width + classes)) : HUGE_VAL;
}

static sk_status settle_sample(sk_job *job, const sk_columns *columns, double most_cases,
                               const sk_listener *listener, sk_error *err) {
    /* A sample makes fitness noisy, so it is not taken for a small gain in time. */
    const double rows = columns->train.rows, in_time = most_cases / repeats_of(columns),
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
static sk_status rescale_target(const sk_table_problem *self, sk_columns *columns, sk_error *err) {
    const sk_row_set *train = &columns->train;
    SK_SCOPED(sk_arena) arena = {0};
    double *values = SK_TRY_NEW(&arena, double, train->rows, err);
    for (uint32_t row = 0; row < train->rows; row++)
        values[row] = sk_searched_target(self, train->target[row]);
    const bool gently =
        self->source->standardize == SK_STANDARDIZE_AUTO && self->named_loss != SK_LOGARITHMIC;
    sk_scaling *scaling = &columns->scaling;
    *scaling = sk_scale_target(values, train->rows,
                               gently ? SK_STANDARDIZE_GENTLY : self->source->standardize);
    float *column = (float *)sk_set_column(train, columns->schema.input_count);
    for (uint32_t row = 0; row < train->rows; row++)
        column[row] = (float)((values[row] - scaling->centre) / scaling->scale);
    return SK_OK;
}

sk_status sk_suit_target_to_loss(const sk_table_problem *self, sk_columns *columns, sk_error *err) {
    SK_TRY(check_target(self, &columns->train, err));
    SK_TRY(check_target(self, &columns->test, err));
    const bool is_named =
        self->float64_loss.kind == SK_LOSS_USER && self->named_loss != SK_OWN_LOSS;
    return is_named ? rescale_target(self, columns, err) : SK_OK;
}

/* The target's column follows the inputs'. */
static bool has_two_values(const sk_row_set *set, uint32_t column) {
    const float *values = sk_set_column(set, column);
    float other = values[0];
    for (uint32_t row = 0; row < set->rows; row++) {
        other = other == values[0] ? values[row] : other;
        if (values[row] != values[0] && values[row] != other)
            return false;
    }
    return other != values[0];
}

static bool may_be_truth_table(const sk_columns *columns) {
    const uint32_t inputs = columns->schema.input_count;
    bool may_be = inputs > 1 && inputs < 32 && columns->train.rows == 1U << inputs;
    for (uint32_t column = 0; may_be && column <= inputs; column++)
        may_be = has_two_values(&columns->train, column);
    return may_be;
}

static void suggest_other_type(const sk_table_problem *self, const sk_columns *columns,
                               const sk_listener *listener) {
    if (may_be_truth_table(columns))
        sk_note(listener, "if this is a truth table, set problem.type to circuit for gates that "
                          "are right on every row");
    if (self->source->task == SK_REGRESSION && columns->train.rows >= 10 &&
        has_two_values(&columns->train, columns->schema.input_count))
        sk_note(listener, "the target has only two values; if they are classes, set problem.type "
                          "to classification");
}

sk_status sk_table_settle(sk_problem *problem, sk_job *job, sk_arrays *arrays, double most_cases,
                          const sk_listener *listener, sk_error *err) {
    sk_table_problem *self = (sk_table_problem *)problem;
    sk_columns columns;
    SK_TRY(sk_columns_unpack(arrays, job->arena, &columns, err));
    const bool has_form = sk_asks_for_form(sk_job_find(job, "problem"));
    if (!has_form && !columns.schema.target_count)
        suggest_other_type(self, &columns, listener);
    SK_TRY(settle_loss(self, job, &columns, listener, err));
    if (most_cases > 0)
        SK_TRY(settle_sample(job, &columns, most_cases, listener, err));
    SK_TRY(sk_loss_configure(self, job, sk_job_find(job, "problem"), self->source->task, err));
    SK_TRY(sk_constraints_match(&self->constraints, &columns.schema, job->arena, listener, err));
    if (!has_form)
        sk_note_unreached_target(&self->constraints, &columns.schema, listener);
    SK_TRY(sk_make_units_coherent(&self->constraints, &columns, err));
    if (columns.schema.target_count)
        return sk_repeat_for_targets(&columns, job->arena, arrays, err);
    SK_TRY(sk_suit_target_to_loss(self, &columns, err));
    *(sk_scaling *)sk_arrays_get(arrays, "scaling")->data = columns.scaling;
    return sk_repeat_for_classes(self, &columns, job->arena, arrays, err);
}
