/* Nonlinear least squares in float64, by Levenberg and Marquardt's method on a QR factorisation.
 * It finds the nearest minimum, with the same bits on every machine. */
#ifndef SK_MODEL_LEAST_SQUARES_H
#define SK_MODEL_LEAST_SQUARES_H

#include "model/residuals.h"

typedef struct {
    /* Adds every row to `out`, which comes empty, with sk_residuals_add(). It need work out
     * derivatives only if `out` wants them. Where the model has no value, a residual may be NaN.
     * To minimise another loss, whose gradient is 2 J'r, it then sets `out->squares` to that. */
    sk_status (*evaluate)(void *context, const double *constants, sk_residuals *out, sk_error *err);
    void *context;
    uint32_t count;           /* of constants */
    const double *low, *high; /* each is NULL, or a bound for each constant, perhaps infinite */
    uint32_t most_steps;      /* tried; 0 means 2,000 */
    /* It ends when a step could gain no more than this share of the sum of squares. With 0, it goes
     * on as far as float64 allows. */
    double tolerance;
} sk_least_squares;

/* Moves `constants` from their start to the minimum. `found` gets the residuals there, with their
 * Jacobian, in the arena; their `squares` is infinite if the start has no value. It fails only if
 * `evaluate` does, or for want of memory. Threads may call it at once. */
sk_status sk_least_squares_solve(const sk_least_squares *problem, double *constants,
                                 sk_arena *arena, sk_residuals *found, sk_error *err);

#endif
