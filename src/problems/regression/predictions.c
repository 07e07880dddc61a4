/* What a result keeps under /predictions, so that a report can draw a model without its table. */
#include "base/precise.h"
#include "model/intervals.h"
#include "problems/regression/table_problem.h"

#include <stdlib.h>

enum {
    MOST_SAMPLED = 2000,
    MOST_CURVES = 8,
    CURVE_POINTS = 512,
    PROBES = 9,
    MOST_GROUP_CURVES = 12
};

/* An input that the model reads. */
typedef struct {
    uint32_t input;
    double *sorted; /* its values in the sample */
    double effect;  /* how far it moves the prediction */
} axis;

typedef struct {
    const sk_columns *columns;
    const sk_model *model;
    sk_arena *scratch;
    uint32_t rows, axis_count;
    double **sample; /* each input on the sampled rows; NULL for those that are not read */
    axis *axes;
    double **held;              /* the same, but at its median, on CURVE_POINTS rows */
    const sk_fitted_form *form; /* or NULL */
    sk_error *err;
    sk_group_inputs groups; /* the last so many axes, which have no curves */
} sampler;

static sk_status evaluate(const sampler *self, uint32_t listing, double *const *inputs, size_t rows,
                          double *values) {
    return sk_listing_evaluate(&self->model->listings[listing], self->model->functions,
                               (const double *const *)inputs, self->columns->schema.input_count,
                               rows, values, self->err);
}

/* A model that reads nothing is drawn along the first input. */
static sk_status make_room(sampler *self) {
    const uint32_t inputs = self->columns->schema.input_count;
    bool *read = SK_TRY_NEW(self->scratch, bool, inputs, self->err);
    self->sample = SK_TRY_NEW(self->scratch, double *, inputs, self->err);
    self->held = SK_TRY_NEW(self->scratch, double *, inputs, self->err);
    self->axes = SK_TRY_NEW(self->scratch, axis, inputs, self->err);
    sk_model_inputs(self->model, read);
    /* A constant that was fitted as 0 may have taken an input out of the model, but not its form.
     */
    for (uint32_t at = 0; self->form && at < self->form->formula.count; at++) {
        const sk_term term = self->form->formula.terms[at];
        if (term.kind == SK_TERM_NAME && term.index < inputs)
            read[term.index] = true;
    }
    const sk_group_inputs groups = self->groups = sk_group_inputs_of(&self->columns->schema);
    const uint32_t after = groups.first + groups.count;
    memset(read + groups.first, false, groups.count);
    read[groups.first ? 0 : after] |= !memchr(read, true, inputs);
    for (uint32_t turn = 0; turn < inputs; turn++) {
        const bool says_group = turn >= inputs - groups.count;
        const uint32_t i =
            says_group ? turn - (inputs - after) : turn + (turn < groups.first ? 0 : groups.count);
        if (!read[i] && !says_group)
            continue;
        self->sample[i] =
            SK_TRY_NEW(self->scratch, double, 2 * (size_t)self->rows + CURVE_POINTS, self->err);
        self->axes[self->axis_count++] = (axis){i, self->sample[i] + self->rows, 0};
        self->held[i] = self->sample[i] + 2 * (size_t)self->rows;
    }
    return SK_OK;
}

static sk_status add_rows(sampler *self, uint32_t training, sk_arena *arena, sk_arrays *arrays) {
    const sk_schema *schema = &self->columns->schema;
    const size_t rows = self->rows;
    double *actual = SK_TRY_ARRAY(arrays, arena, "actual", SK_F64, rows, 0, self->err);
    double *predicted = SK_TRY_ARRAY(arrays, arena, "predicted", SK_F64, rows, 0, self->err);
    uint8_t *is_test = SK_TRY_ARRAY(arrays, arena, "is_test", SK_U8, rows, 0, self->err);
    uint32_t *places = SK_TRY_ARRAY(arrays, arena, "row", SK_U32, rows, 0, self->err);
    double *values = SK_TRY_NEW(self->scratch, double, rows *sk_model_listings(schema), self->err);
    for (size_t i = 0; i < rows; i++) {
        is_test[i] = i >= training;
        const sk_row_set *set = is_test[i] ? &self->columns->test : &self->columns->train;
        places[i] = (uint32_t)(is_test[i] ? sk_sampled_row(set, i - training, rows - training)
                                          : sk_sampled_row(set, i, training));
        actual[i] = set->target[places[i]];
        for (const axis *along = self->axes; along < self->axes + self->axis_count; along++)
            self->sample[along->input][i] =
                sk_row_input(self->columns, set, along->input, places[i]);
    }
    for (uint32_t k = 0; k < sk_model_listings(schema); k++)
        SK_TRY(evaluate(self, k, self->sample, rows, values + k * rows));
    for (size_t i = 0; i < rows; i++)
        predicted[i] = schema->class_count ? sk_model_class(schema, values + i, rows) : values[i];
    return SK_OK;
}

static int by_effect(const void *a, const void *b) {
    const axis *first = a, *second = b;
    const int order = sk_compare_doubles(&second->effect, &first->effect);
    return order ? order : (first->input > second->input) - (first->input < second->input);
}

static double median_of(const sampler *self, const axis *along) {
    return along->sorted[self->rows / 2];
}

/* The model at these values of one input, with the others at their medians. */
static sk_status trace(sampler *self, const axis *along, double *at, size_t count, double *values) {
    double *const median = self->held[along->input];
    self->held[along->input] = at;
    const sk_status status = evaluate(self, 0, self->held, count, values);
    self->held[along->input] = median;
    return status;
}

/* Sets the input's effect: the total change in the prediction as the input steps through its
 * quantiles. */
static sk_status weigh(sampler *self, axis *along) {
    double at[PROBES], values[PROBES];
    for (size_t i = 0; i < PROBES; i++)
        at[i] = along->sorted[self->rows * (2 * i + 1) / PROBES / 2];
    SK_TRY(trace(self, along, at, PROBES, values));
    for (size_t i = 1; i < PROBES; i++)
        along->effect += isfinite(values[i] - values[i - 1]) ? fabs(values[i] - values[i - 1]) : 0;
    return SK_OK;
}

/* In even steps; or in even ratios, for an input that spans decades and is mostly small. */
static void space_points(const sampler *self, const axis *along, double *at) {
    const double low = along->sorted[0], high = along->sorted[self->rows - 1];
    const bool by_ratios = low > 0 && high > 100 * low && high > 8 * median_of(self, along);
    for (size_t i = 0; i < CURVE_POINTS; i++) {
        const double share = (double)i / (CURVE_POINTS - 1);
        at[i] = by_ratios ? sk_precise_apply(SK_POW, low, 1 - share) *
                                sk_precise_apply(SK_POW, high, share)
                          : low * (1 - share) + high * share;
    }
}

static void hold_group(const sampler *self, uint32_t group) {
    for (uint32_t other = 0; other < self->groups.count; other++)
        for (size_t i = 0; i < CURVE_POINTS; i++)
            self->held[self->groups.first + other][i] = other == group;
}

/* Each sampled row's group, and the first groups' curves along the input that matters most. */
static sk_status add_groups(sampler *self, sk_arena *arena, sk_arrays *arrays) {
    const uint32_t count = SK_MIN(self->groups.count, (uint32_t)MOST_GROUP_CURVES);
    double *at = sk_arrays_get(arrays, "curve_inputs")->data;
    uint32_t *places = SK_TRY_ARRAY(arrays, arena, "group", SK_U32, self->rows, 0, self->err);
    double *curves =
        SK_TRY_ARRAY(arrays, arena, "group_curves", SK_F64, count, CURVE_POINTS, self->err);
    for (size_t row = 0; row < self->rows; row++)
        while (places[row] < self->groups.count &&
               self->sample[self->groups.first + places[row]][row] != 1)
            places[row]++;
    for (uint32_t group = count; group-- > 0;) {
        hold_group(self, group);
        SK_TRY(trace(self, self->axes, at, CURVE_POINTS, curves + (size_t)group * CURVE_POINTS));
    }
    return SK_OK;
}

static sk_status add_curves(sampler *self, sk_arena *arena, sk_arrays *arrays) {
    self->axis_count -= self->groups.count;
    hold_group(self, 0);
    const size_t rows = self->rows, count = SK_MIN(self->axis_count, (uint32_t)MOST_CURVES);
    for (axis *along = self->axes; along < self->axes + self->axis_count; along++) {
        qsort(memcpy(along->sorted, self->sample[along->input], rows * sizeof(double)), rows,
              sizeof(double), sk_compare_doubles);
        for (size_t i = 0; i < CURVE_POINTS; i++)
            self->held[along->input][i] = median_of(self, along);
    }
    for (uint32_t i = 0; i < self->axis_count; i++)
        SK_TRY(weigh(self, &self->axes[i]));
    qsort(self->axes, self->axis_count, sizeof *self->axes, by_effect);
    uint32_t *read = SK_TRY_ARRAY(arrays, arena, "read", SK_U32, self->axis_count, 0, self->err);
    double *inputs = SK_TRY_ARRAY(arrays, arena, "inputs", SK_F64, count, rows, self->err);
    double *at =
        SK_TRY_ARRAY(arrays, arena, "curve_inputs", SK_F64, count, CURVE_POINTS, self->err);
    double *curves = SK_TRY_ARRAY(arrays, arena, "curves", SK_F64, count, CURVE_POINTS, self->err);
    for (uint32_t i = 0; i < self->axis_count; i++)
        read[i] = self->axes[i].input;
    for (size_t i = 0; i < count; i++, at += CURVE_POINTS, curves += CURVE_POINTS) {
        memcpy(inputs + i * rows, self->sample[read[i]], rows * sizeof *inputs);
        space_points(self, &self->axes[i], at);
        SK_TRY(trace(self, &self->axes[i], at, CURVE_POINTS, curves));
    }
    return SK_OK;
}

/* The 95% intervals along each curve: of a new observation, and of the curve itself. */
static sk_status add_bands(sampler *self, sk_arena *arena, sk_arrays *arrays) {
    static const char *const names[] = {"band_low", "band_high", "curve_low", "curve_high"};
    const sk_array at = *sk_arrays_get(arrays, "curve_inputs");
    sk_intervals intervals;
    double *edges[4];
    SK_TRY(sk_intervals_open(&intervals, self->form, 0.95, self->scratch, self->err));
    for (size_t edge = 0; edge < 4; edge++)
        edges[edge] =
            SK_TRY_ARRAY(arrays, arena, names[edge], SK_F64, at.rows, CURVE_POINTS, self->err);
    for (size_t curve = 0; curve < at.rows; curve++) {
        double **along = &self->held[self->axes[curve].input], *const median = *along;
        *along = (double *)at.data + curve * CURVE_POINTS;
        for (size_t i = 0; i < (size_t)2 * CURVE_POINTS; i++) {
            const sk_extent found = sk_interval_at(&intervals, (const double *const *)self->held,
                                                   i / 2, i % 2 ? 0 : (double)NAN);
            edges[i % 2 * 2][curve * CURVE_POINTS + i / 2] = found.least;
            edges[i % 2 * 2 + 1][curve * CURVE_POINTS + i / 2] = found.greatest;
        }
        *along = median;
    }
    return SK_OK;
}

static sk_status add_sigmas(const sampler *self, sk_arena *arena, sk_arrays *arrays) {
    const uint8_t *is_test = sk_arrays_get(arrays, "is_test")->data;
    const uint32_t *places = sk_arrays_get(arrays, "row")->data;
    double *sigmas = SK_TRY_ARRAY(arrays, arena, "sigma", SK_F64, self->rows, 0, self->err);
    for (size_t i = 0; i < self->rows; i++)
        sigmas[i] = 1 / sqrt(sk_row_weight(
                            is_test[i] ? &self->columns->test : &self->columns->train, places[i]));
    return SK_OK;
}

sk_status sk_keep_predictions(const sk_table_problem *problem, const sk_model *model,
                              const sk_fitted_form *form, sk_arena *arena, sk_arrays *arrays,
                              sk_error *err) {
    const sk_columns *columns = &problem->columns;
    const uint32_t training = SK_MIN(columns->train.rows, (uint32_t)MOST_SAMPLED);
    SK_SCOPED(sk_arena) scratch = {0};
    sampler self = {columns, model, &scratch, .form = form, .err = err};
    self.rows = training + SK_MIN(columns->test.rows, (uint32_t)MOST_SAMPLED);
    SK_TRY(make_room(&self));
    SK_TRY(add_rows(&self, training, arena, arrays));
    if (problem->has_sigma)
        SK_TRY(add_sigmas(&self, arena, arrays));
    if (columns->schema.class_count)
        return SK_OK;
    SK_TRY(add_curves(&self, arena, arrays));
    if (self.groups.count)
        SK_TRY(add_groups(&self, arena, arrays));
    return form && sk_has_intervals(form) ? add_bands(&self, arena, arrays) : SK_OK;
}
