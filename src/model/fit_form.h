/* Fitting a form to rows, under the noise that it names. */
#ifndef SK_MODEL_FIT_FORM_H
#define SK_MODEL_FIT_FORM_H

#include "model/fitted_form.h"
#include "model/float64_loss.h"

typedef struct {
    const double *low, *high; /* these four are as in sk_least_squares */
    uint32_t most_steps;
    double tolerance;
} sk_fit_limits;

/* Moves the form's constants from their values to the nearest best fit, and works out their errors
 * and the usual sigma, in the arena. The form needs its formula, schema and noise; if that is
 * unknown, it gets only a note. The sample's loss is not read, and under SK_NOISE_SIGMA its weights
 * are 1 / sigma^2. Rows of weight 0 do not count. Where SK_NOISE_RELATIVE would bias the constants,
 * it becomes SK_NOISE_PROPORTIONAL if it can. */
sk_status sk_fit_form(sk_fitted_form *form, const sk_sample *sample, sk_fit_limits limits,
                      sk_arena *arena, sk_error *err);

#endif
