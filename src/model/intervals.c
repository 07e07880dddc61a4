#include "model/intervals.h"

#include "base/precise.h"
#include "model/student.h"

sk_status sk_intervals_open(sk_intervals *self, const sk_fitted_form *form, double level,
                            sk_arena *arena, sk_error *err) {
    const double dof = form->is_scaled && form->dof >= 1 ? form->dof : HUGE_VAL;
    *self = (sk_intervals){form, sk_student_quantile(level, dof),
                           .constants = SK_TRY_NEW(arena, double, 2 * (size_t)form->count, err)};
    self->derivatives = self->constants + form->count;
    for (uint32_t k = 0; k < form->count; k++)
        self->constants[k] = form->constants[k].value;
    return sk_differentiator_open(&self->formula, form->formula, form->functions,
                                  form->schema->input_count, form->count, arena, err);
}

static sk_extent ordered(double a, double b) {
    return a < b ? (sk_extent){a, b} : (sk_extent){b, a};
}

/* A count is nearly normal in its power of 2/3. */
static sk_extent counts_around(double mean, double reach) {
    const double share = mean > 0 ? 2 * reach / (3 * mean) : 0, less = SK_MAX(1 - share, 0);
    return (sk_extent){floor(mean * less * sqrt(less) + 0.5),
                       floor(mean * (1 + share) * sqrt(1 + share) + 0.5)};
}

/* The standard deviation of an observation about the value, in the target's units. */
static double scatter_at(const sk_fitted_form *form, double value, double sigma) {
    const bool is_relative = form->noise == SK_NOISE_LOG || form->noise == SK_NOISE_RELATIVE ||
                             form->noise == SK_NOISE_PROPORTIONAL;
    const double power = is_relative                       ? 1
                         : form->noise == SK_NOISE_POISSON ? 0.5
                                                           : form->sigma_power;
    return form->scale * (isnan(sigma)
                              ? form->usual_sigma * sk_precise_apply(SK_POW, fabs(value), power)
                              : sigma);
}

sk_extent sk_interval_at(const sk_intervals *self, const double *const *inputs, size_t row,
                         double sigma) {
    const sk_fitted_form *form = self->form;
    double value;
    sk_differentiate(self->formula, inputs, row, 1, self->constants, &value, self->derivatives);
    const double scatter = scatter_at(form, value, sigma),
                 variance = sk_propagated_variance(&form->covariance, self->derivatives),
                 reach = self->quantile * sqrt(variance + scatter * scatter),
                 share = value == 0 ? 0 : reach / fabs(value);
    if (form->noise == SK_NOISE_LOG)
        return ordered(value * sk_precise_apply(SK_EXP, -share, 0),
                       value * sk_precise_apply(SK_EXP, share, 0));
    if (form->noise == SK_NOISE_RELATIVE)
        return ordered(value / (1 + share), value / SK_MAX(1 - share, 0));
    if (form->noise == SK_NOISE_POISSON && sigma != 0)
        return counts_around(value, reach);
    return (sk_extent){value - reach, value + reach};
}
