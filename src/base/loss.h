/* What one row costs, given a program's output and the wanted value. */
#ifndef SK_BASE_LOSS_H
#define SK_BASE_LOSS_H

#include "base/recipe.h"

typedef enum {
    SK_LOSS_SQUARED,
    SK_LOSS_ABSOLUTE,
    SK_LOSS_HUBER,    /* half the square up to `bend`, and then a straight line */
    SK_LOSS_LOGISTIC, /* the output is the log-odds of a wanted value of 1, against 0 */
    SK_LOSS_RECIPE    /* of the output and the wanted value */
} sk_loss_kind;

typedef struct {
    uint32_t kind;
    float bend;
    const sk_recipe *recipe;
} sk_loss;

SK_INLINE sk_real sk_row_loss(const sk_loss *loss, sk_real output, sk_real wanted) {
    const sk_real error = sk_abs(output - wanted);
    if (loss->kind == SK_LOSS_SQUARED)
        return error * error;
    if (loss->kind == SK_LOSS_ABSOLUTE)
        return error;
    if (loss->kind == SK_LOSS_HUBER) {
        const sk_real within = sk_min(error, sk_splat(loss->bend));
        return within * (error - 0.5f * within);
    }
    if (loss->kind == SK_LOSS_RECIPE)
        return sk_recipe_value(loss->recipe, output, wanted);
    return (sk_max(output, sk_splat(0.0f)) - output * wanted) +
           sk_log(1.0f + sk_exp(-sk_abs(output)));
}

/* A parabola in the output that stands for the loss near it. */
typedef struct {
    sk_real slope, curvature; /* the curvature is positive */
} sk_parabola;

/* But for the logistic loss, it has the loss's slope, and its vertex at the wanted value: that is
 * iteratively reweighted least squares. Errors count as at least `least`. */
SK_INLINE sk_parabola sk_row_parabola(const sk_loss *loss, sk_real output, sk_real wanted,
                                      float least) {
    const sk_real error = output - wanted;
    sk_parabola out = {error + error, sk_splat(2.0f)};
    if (loss->kind == SK_LOSS_SQUARED)
        return out;
    if (loss->kind == SK_LOSS_LOGISTIC) {
        const sk_real chance = 1.0f / (1.0f + sk_exp(-output));
        out.slope = chance - wanted;
        out.curvature = chance * (1.0f - chance) + 0.01f * sk_abs(out.slope) + 1e-12f;
        return out;
    }
    if (loss->kind == SK_LOSS_RECIPE)
        out.slope = sk_recipe_slopes(loss->recipe, output, wanted).by_a;
    else if (loss->kind == SK_LOSS_HUBER)
        out.slope = sk_max(sk_splat(-loss->bend), sk_min(sk_splat(loss->bend), error));
    else
        out.slope = sk_flip(sk_splat(1.0f), sk_sign(error));
    out.curvature = sk_abs(out.slope) / sk_max(sk_abs(error), sk_splat(least)) + 1e-30f;
    return out;
}

#endif
