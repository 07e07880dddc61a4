#include "problems/regression/predictions.h"

#include "base/precise.h"
#include "problems/regression/table_problem.h"

#include <stdlib.h>

enum { MOST_SAMPLED = 2000, MOST_CURVES = 8, CURVE_POINTS = 512, PROBES = 9 };

/* An input that the model reads. */
typedef struct {
    uint32_t input;
    double *sorted; /* its values in the sample */
    double effect;  /* how far it moves the prediction */
} axis;

typedef struct {
    const sk_columns *columns;
    const sk_model *model;
    sk_arena scratch;
    uint32_t rows, axis_count;
    double **sample; /* each input on the sampled rows; NULL for those that are not read */
    axis *axes;
    double **held; /* the same, but at its median, on CURVE_POINTS rows */
    sk_error *err;
} sampler;

static sk_status evaluate(const sampler *own, uint32_t listing, double *const *inputs, size_t rows,
                          double *values) {
    return sk_listing_evaluate(&own->model->listings[listing], own->model->functions,
                               (const double *const *)inputs, own->columns->schema.input_count,
                               rows, values, own->err);
}

/* A model that reads nothing is drawn along the first input. */
static sk_status make_room(sampler *own) {
    const uint32_t inputs = own->columns->schema.input_count;
    bool *read = SK_NEW(&own->scratch, bool, inputs);
    own->sample = SK_NEW(&own->scratch, double *, inputs);
    own->held = SK_NEW(&own->scratch, double *, inputs);
    own->axes = SK_NEW(&own->scratch, axis, inputs);
    if (!read || !own->sample || !own->held || !own->axes)
        return SK_NO_MEMORY(own->err);
    sk_model_inputs(own->model, read);
    read[0] |= !memchr(read, true, inputs);
    for (uint32_t i = 0; i < inputs; i++) {
        if (!read[i])
            continue;
        own->sample[i] = SK_NEW(&own->scratch, double, 2 * (size_t)own->rows + CURVE_POINTS);
        if (!own->sample[i])
            return SK_NO_MEMORY(own->err);
        own->axes[own->axis_count++] = (axis){i, own->sample[i] + own->rows, 0};
        own->held[i] = own->sample[i] + 2 * (size_t)own->rows;
    }
    return SK_OK;
}

static sk_status add_rows(sampler *own, uint32_t training, sk_arena *arena, sk_arrays *arrays) {
    const sk_schema *schema = &own->columns->schema;
    const size_t rows = own->rows;
    double *actual = sk_arrays_new(arrays, arena, "actual", SK_F64, rows, 0);
    double *predicted = sk_arrays_new(arrays, arena, "predicted", SK_F64, rows, 0);
    uint8_t *is_test = sk_arrays_new(arrays, arena, "is_test", SK_U8, rows, 0);
    uint32_t *places = sk_arrays_new(arrays, arena, "row", SK_U32, rows, 0);
    double *values = SK_NEW(&own->scratch, double, rows *sk_model_listings(schema));
    if (!actual || !predicted || !is_test || !places || !values)
        return SK_NO_MEMORY(own->err);
    for (size_t i = 0; i < rows; i++) {
        is_test[i] = i >= training;
        const sk_row_set *set = is_test[i] ? &own->columns->test : &own->columns->train;
        places[i] = (uint32_t)(is_test[i] ? sk_sampled_row(set, i - training, rows - training)
                                          : sk_sampled_row(set, i, training));
        actual[i] = set->target[places[i]];
        for (const axis *along = own->axes; along < own->axes + own->axis_count; along++)
            own->sample[along->input][i] = sk_row_input(own->columns, set, along->input, places[i]);
    }
    for (uint32_t k = 0; k < sk_model_listings(schema); k++)
        SK_TRY(evaluate(own, k, own->sample, rows, values + k * rows));
    for (size_t i = 0; i < rows; i++)
        predicted[i] = schema->class_count ? sk_model_class(schema, values + i, rows) : values[i];
    return SK_OK;
}

static int by_value(const void *a, const void *b) {
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static int by_effect(const void *a, const void *b) {
    const axis *first = a, *second = b;
    const int order = by_value(&second->effect, &first->effect);
    return order ? order : (first->input > second->input) - (first->input < second->input);
}

static double median_of(const sampler *own, const axis *along) {
    return along->sorted[own->rows / 2];
}

/* The model at these values of one input, with the others at their medians. */
static sk_status trace(sampler *own, const axis *along, double *at, size_t count, double *values) {
    double *const median = own->held[along->input];
    own->held[along->input] = at;
    const sk_status status = evaluate(own, 0, own->held, count, values);
    own->held[along->input] = median;
    return status;
}

/* The effect is how far the prediction travels from one quantile of the input to the next. */
static sk_status weigh(sampler *own, axis *along) {
    double at[PROBES], values[PROBES];
    for (size_t i = 0; i < PROBES; i++)
        at[i] = along->sorted[own->rows * (2 * i + 1) / PROBES / 2];
    SK_TRY(trace(own, along, at, PROBES, values));
    for (size_t i = 1; i < PROBES; i++)
        along->effect += isfinite(values[i] - values[i - 1]) ? fabs(values[i] - values[i - 1]) : 0;
    return SK_OK;
}

/* In even steps; or in even ratios, for an input that spans decades and is mostly small. */
static void space_points(const sampler *own, const axis *along, double *at) {
    const double low = along->sorted[0], high = along->sorted[own->rows - 1];
    const bool by_ratios = low > 0 && high > 100 * low && high > 8 * median_of(own, along);
    for (size_t i = 0; i < CURVE_POINTS; i++) {
        const double share = (double)i / (CURVE_POINTS - 1);
        at[i] = by_ratios ? sk_precise_apply(SK_POW, low, 1 - share) *
                                sk_precise_apply(SK_POW, high, share)
                          : low * (1 - share) + high * share;
    }
}

static sk_status add_curves(sampler *own, sk_arena *arena, sk_arrays *arrays) {
    const size_t rows = own->rows, count = SK_MIN(own->axis_count, (uint32_t)MOST_CURVES);
    for (axis *along = own->axes; along < own->axes + own->axis_count; along++) {
        qsort(memcpy(along->sorted, own->sample[along->input], rows * sizeof(double)), rows,
              sizeof(double), by_value);
        for (size_t i = 0; i < CURVE_POINTS; i++)
            own->held[along->input][i] = median_of(own, along);
    }
    for (uint32_t i = 0; i < own->axis_count; i++)
        SK_TRY(weigh(own, &own->axes[i]));
    qsort(own->axes, own->axis_count, sizeof *own->axes, by_effect);
    uint32_t *read = sk_arrays_new(arrays, arena, "read", SK_U32, own->axis_count, 0);
    double *inputs = sk_arrays_new(arrays, arena, "inputs", SK_F64, count, rows);
    double *at = sk_arrays_new(arrays, arena, "curve_inputs", SK_F64, count, CURVE_POINTS);
    double *curves = sk_arrays_new(arrays, arena, "curves", SK_F64, count, CURVE_POINTS);
    if (!read || !inputs || !at || !curves)
        return SK_NO_MEMORY(own->err);
    for (uint32_t i = 0; i < own->axis_count; i++)
        read[i] = own->axes[i].input;
    for (size_t i = 0; i < count; i++, at += CURVE_POINTS, curves += CURVE_POINTS) {
        memcpy(inputs + i * rows, own->sample[read[i]], rows * sizeof *inputs);
        space_points(own, &own->axes[i], at);
        SK_TRY(trace(own, &own->axes[i], at, CURVE_POINTS, curves));
    }
    return SK_OK;
}

sk_status sk_keep_predictions(const sk_columns *columns, const sk_model *model, sk_arena *arena,
                              sk_arrays *arrays, sk_error *err) {
    const uint32_t training = SK_MIN(columns->train.rows, (uint32_t)MOST_SAMPLED);
    sampler own = {columns, model, .err = err};
    own.rows = training + SK_MIN(columns->test.rows, (uint32_t)MOST_SAMPLED);
    sk_status status = make_room(&own);
    if (status == SK_OK)
        status = add_rows(&own, training, arena, arrays);
    if (status == SK_OK && !columns->schema.class_count)
        status = add_curves(&own, arena, arrays);
    sk_arena_free(&own.scratch);
    return status;
}
