/* What one row costs, given a program's output and the wanted value. */
#ifndef SK_BASE_LOSS_H
#define SK_BASE_LOSS_H

#include "base/user_function.h"

typedef enum {
    SK_LOSS_SQUARED,
    SK_LOSS_ABSOLUTE,
    SK_LOSS_HUBER,    /* half the square up to `bend`, and then a straight line */
    SK_LOSS_LOGISTIC, /* the output is the log-odds of a wanted value of 1, against 0 */
    SK_LOSS_USER,     /* of the output and the wanted value */
    /* These first clip the output to the range from 0 to `bend`. NaN becomes 0. */
    SK_LOSS_CLIPPED_SQUARED,
    SK_LOSS_CLIPPED_ABSOLUTE
} sk_loss_kind;

typedef struct {
    uint32_t kind;
    float bend;
    const sk_user_function *user_function;
} sk_loss;

SK_INLINE sk_real sk_row_loss(const sk_loss *loss, sk_real output, sk_real wanted) {
    if (loss->kind >= SK_LOSS_CLIPPED_SQUARED)
        output = sk_min(sk_max(output, sk_splat(0.0f)), sk_splat(loss->bend));
    const sk_real error = sk_abs(output - wanted);
    if (loss->kind == SK_LOSS_SQUARED || loss->kind == SK_LOSS_CLIPPED_SQUARED)
        return error * error;
    if (loss->kind == SK_LOSS_ABSOLUTE || loss->kind == SK_LOSS_CLIPPED_ABSOLUTE)
        return error;
    if (loss->kind == SK_LOSS_HUBER) {
        const sk_real within = sk_min(error, sk_splat(loss->bend));
        return within * (error - 0.5f * within);
    }
    if (loss->kind == SK_LOSS_USER)
        return sk_user_function_value(loss->user_function, output, wanted);
    return (sk_max(output, sk_splat(0.0f)) - output * wanted) +
           sk_log(1.0f + sk_exp(-sk_abs(output)));
}

SK_APART sk_real sk_any_loss(sk_loss loss, sk_real output, sk_real wanted) {
    return sk_row_loss(&loss, output, wanted);
}

/* A quadratic approximation of the loss, as a function of the output, for fitting constants. */
typedef struct {
    sk_real distance;  /* from the parabola's vertex to the output */
    sk_real curvature; /* positive */
} sk_parabola;

/* Gives a parabola with the loss's slope at the output. Except for the logistic loss, its vertex is
 * at the wanted value, which makes fitting iteratively reweighted least squares. An error below
 * `least` counts as `least`. A job's own loss may be relative, so there `least` is scaled by any
 * wanted value below 1. */
SK_INLINE sk_parabola sk_row_parabola(const sk_loss *loss, sk_real output, sk_real wanted,
                                      float least) {
    const sk_real error = output - wanted;
    sk_parabola out = {error, sk_splat(2.0f)};
    if (loss->kind == SK_LOSS_SQUARED || loss->kind == SK_LOSS_CLIPPED_SQUARED)
        return out;
    sk_real slope = sk_select(error < 0.0f, sk_splat(-1.0f), sk_splat(1.0f));
    if (loss->kind == SK_LOSS_LOGISTIC) {
        const sk_real chance = 1.0f / (1.0f + sk_exp(-output));
        slope = chance - wanted;
        out.curvature = chance * (1.0f - chance) + 0.01f * sk_abs(slope) + 1e-12f;
    } else {
        if (loss->kind == SK_LOSS_USER)
            slope = sk_user_function_slopes(loss->user_function, output, wanted).by_a;
        else if (loss->kind == SK_LOSS_HUBER)
            slope = sk_max(sk_splat(-loss->bend), sk_min(sk_splat(loss->bend), error));
        const sk_real unit = loss->kind == SK_LOSS_USER
                                 ? sk_min(sk_abs(wanted) + 1e-15f, sk_splat(1.0f))
                                 : sk_splat(1.0f);
        out.curvature = sk_abs(slope) / sk_max(sk_abs(error), least * unit) + 1e-30f;
    }
    out.distance = slope / out.curvature;
    return out;
}

#endif
