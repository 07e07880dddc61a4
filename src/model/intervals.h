/* Where a new observation is likely to lie, given a fitted form's noise and the errors of its
 * constants. Those are carried to the prediction to first order. */
#ifndef SK_MODEL_INTERVALS_H
#define SK_MODEL_INTERVALS_H

#include "model/derivatives.h"
#include "model/fitted_form.h"

typedef struct {
    const sk_fitted_form *form;
    double quantile;
    sk_differentiator *formula;
    double *constants, *derivatives;
} sk_intervals;

static inline bool sk_has_intervals(const sk_fitted_form *form) {
    return form->covariance.root && form->formula.count && form->noise != SK_NOISE_CLASSES;
}

/* For a form that has intervals, and must outlive this. `level` is a share, such as 0.95. */
sk_status sk_intervals_open(sk_intervals *self, const sk_fitted_form *form, double level,
                            sk_arena *arena, sk_error *err);

/* For the row whose input i is inputs[i][row]. `sigma` is that row's under SK_NOISE_SIGMA, or NaN
 * for the usual one. Under any noise, 0 gives the interval of the formula's own value. */
sk_extent sk_interval_at(const sk_intervals *self, const double *const *inputs, size_t row,
                         double sigma);

#endif
