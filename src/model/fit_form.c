#include "model/fit_form.h"

#include "base/precise.h"
#include "model/derivatives.h"
#include "model/least_squares.h"

enum { RUN = 256 }; /* rows at a time */

typedef struct {
    sk_noise noise;
    const sk_sample *sample;
    sk_differentiator *formula;
    double *jacobian;
    bool wants_pearson; /* the sum of squares, even where that is not the loss */
} fitter;

/* A row of weight 1. Where the loss is a deviance and not the residual's square, these make least
 * squares into Fisher's scoring. */
typedef struct {
    double residual, slope; /* the second by the formula's value */
    double loss;
} row_fit;

static double log_of(double value) { return sk_precise_apply(SK_LOG, value, 0); }

static row_fit normal_row(double residual, double slope) {
    return (row_fit){residual, slope, residual * residual};
}

static row_fit poisson_row(double mean, double count) {
    const double slope = mean == 0 && count == 0 ? 0 : 1 / sqrt(mean);
    return (row_fit){(mean - count) * slope, slope,
                     2 * (mean - count + (count > 0 ? count * log_of(count / mean) : 0))};
}

/* The deviance is the gamma distribution's, whose best fit is unbiased for any noise whose size is
 * in proportion to the mean. */
static row_fit proportional_row(double mean, double observed) {
    const double ratio = observed / mean;
    return (row_fit){ratio > 0 ? 1 - ratio : (double)NAN, 1 / mean,
                     2 * (ratio - 1 - log_of(ratio))};
}

static row_fit class_row(double odds, double wanted) {
    const double tail = sk_precise_apply(SK_EXP, -SK_MIN(fabs(odds), 600), 0),
                 chance = (odds > 0 ? 1 : tail) / (1 + tail), slope = sqrt(tail) / (1 + tail);
    return (row_fit){(chance - wanted) / slope, slope,
                     2 * (SK_MAX(odds, 0) - odds * wanted + log_of(1 + tail))};
}

static row_fit fit_of(sk_noise noise, double value, double wanted) {
    switch (noise) {
    case SK_NOISE_RELATIVE:
        return normal_row((value - wanted) / wanted, 1 / wanted);
    case SK_NOISE_PROPORTIONAL:
        return proportional_row(value, wanted);
    case SK_NOISE_LOG:
        return normal_row(log_of(value / wanted), 1 / value);
    case SK_NOISE_POISSON:
        return poisson_row(value, wanted);
    case SK_NOISE_CLASSES:
        return class_row(value, wanted);
    default:
        return normal_row(value - wanted, 1);
    }
}

static sk_status evaluate(void *context, const double *constants, sk_residuals *out,
                          sk_error *err) {
    (void)err;
    const fitter *self = context;
    const sk_sample *sample = self->sample;
    const size_t count = out->wants_jacobian ? out->count : 0;
    double values[RUN], residuals[RUN], loss = 0;
    for (size_t first = 0; first < sample->rows; first += RUN) {
        const size_t rows = SK_MIN(sample->rows - first, (size_t)RUN);
        size_t kept = 0;
        sk_differentiate(self->formula, sample->inputs, first, rows, constants, values,
                         count ? self->jacobian : NULL);
        for (size_t row = 0; row < rows; row++) {
            const double weight = sample->weights[first + row], root = sqrt(weight);
            if (weight == 0)
                continue;
            const row_fit fit = fit_of(self->noise, values[row], sample->wanted[first + row]);
            for (size_t k = 0; k < count; k++)
                self->jacobian[kept * count + k] =
                    self->jacobian[row * count + k] * (root * fit.slope);
            residuals[kept++] = root * fit.residual;
            loss += isnan(fit.residual) ? HUGE_VAL : weight * fit.loss;
        }
        sk_residuals_add(out, residuals, self->jacobian, kept);
    }
    if (!self->wants_pearson)
        out->squares = loss;
    return SK_OK;
}

/* Of sigmas that are equal, or grow as the prediction's root, or as the prediction, it takes those
 * under which errors of the rows' own sigmas would be likeliest. Equal ones get a head start. */
static void find_usual_sigma(sk_fitted_form *form, const fitter *self, const double *constants) {
    const sk_sample *sample = self->sample;
    const size_t stride = SK_DIVIDE_UP(sample->rows, 4096);
    double variances[3] = {0}, logs = 0, rows = 0, least = HUGE_VAL;
    for (size_t row = 0; row < sample->rows; row += stride) {
        double value;
        if (sample->weights[row] == 0)
            continue;
        sk_differentiate(self->formula, sample->inputs, row, 1, constants, &value, NULL);
        variances[0] += 1 / sample->weights[row];
        variances[1] += 1 / sample->weights[row] / fabs(value);
        variances[2] += 1 / sample->weights[row] / (value * value);
        logs += log_of(fabs(value));
        rows++;
    }
    const bool may_grow = form->noise == SK_NOISE_SIGMA || form->noise == SK_NOISE_WEIGHTS;
    for (int power = 0; power < (may_grow ? 3 : 1); power++) {
        const double cost = log_of(variances[power]) + (power ? power * logs / rows + 0.02 : 0);
        if (cost < least) {
            least = cost;
            form->usual_sigma = sqrt(variances[power] / rows);
            form->sigma_power = power / 2.0;
        }
    }
}

static sk_status fit_under(sk_noise noise, sk_fitted_form *form, const sk_sample *sample,
                           sk_fit_limits limits, sk_arena *arena, sk_error *err) {
    form->noise = noise;
    SK_SCOPED(sk_arena) scratch = {0};
    fitter self = {form->noise, sample,
                   .jacobian = SK_TRY_NEW(&scratch, double, (size_t)RUN * form->count, err)};
    double *constants = SK_TRY_NEW(&scratch, double, form->count, err);
    for (uint32_t k = 0; k < form->count; k++)
        constants[k] = form->constants[k].value;
    SK_TRY(sk_differentiator_open(&self.formula, form->formula, form->functions,
                                  form->schema->input_count, form->count, &scratch, err));
    const sk_least_squares problem = {
        evaluate, &self, form->count, limits.low, limits.high, limits.most_steps, limits.tolerance};
    sk_residuals found;
    SK_TRY(sk_least_squares_solve(&problem, constants, &scratch, &found, err));
    for (uint32_t k = 0; k < form->count; k++) {
        form->constants[k].value = constants[k];
        form->constants[k].at_bound = (limits.low && constants[k] <= limits.low[k]) ||
                                      (limits.high && constants[k] >= limits.high[k]);
    }
    if (noise == SK_NOISE_POISSON || noise == SK_NOISE_PROPORTIONAL) {
        self.wants_pearson = true;
        sk_residuals_clear(&found);
        SK_TRY(evaluate(&self, constants, &found, err));
    }
    find_usual_sigma(form, &self, constants);
    return sk_fitted_form_estimate(form, &found, arena, err);
}

sk_status sk_fit_form(sk_fitted_form *form, const sk_sample *sample, sk_fit_limits limits,
                      sk_arena *arena, sk_error *err) {
    if (form->noise == SK_NOISE_UNKNOWN) {
        form->note = "there are no errors under this loss, which implies no distribution of the "
                     "noise; mse, log, relative and poisson do";
        return SK_OK;
    }
    SK_TRY(fit_under(form->noise, form, sample, limits, arena, err));
    if (!form->has_errors || !sk_is_biased(form))
        return SK_OK;
    /* The correction has no value if a row and its prediction differ in sign. */
    SK_TRY(fit_under(SK_NOISE_PROPORTIONAL, form, sample, limits, arena, err));
    return form->has_errors ? SK_OK
                            : fit_under(SK_NOISE_RELATIVE, form, sample, limits, arena, err);
}
