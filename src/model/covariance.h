/* The covariance of fitted constants, from the singular values of their Jacobian. */
#ifndef SK_MODEL_COVARIANCE_H
#define SK_MODEL_COVARIANCE_H

#include "model/residuals.h"

typedef struct {
    uint32_t count, rank; /* of the constants, and of the combinations of them that the rows fix */
    /* A matrix F of count by count, row after row, where F F' is the covariance. The covariance
     * itself would lose twice as many digits in the variance of a prediction. */
    double *root;
    /* For each constant: it can change, alone or with others, and leave the fit as it is. The root
     * leaves such changes out, so it holds for predictions, but not for these constants. */
    bool *undetermined;
} sk_covariance;

/* For residuals of variance 1. The result is in the arena. */
sk_status sk_covariance_of(const sk_residuals *residuals, sk_arena *arena, sk_covariance *out,
                           sk_error *err);

/* Infinite for a constant that is undetermined. */
double sk_standard_error(const sk_covariance *self, uint32_t constant);

/* NaN if either is undetermined, or has no error. */
double sk_correlation(const sk_covariance *self, uint32_t first, uint32_t second);

/* The variance of a value that has these derivatives by the constants. */
double sk_propagated_variance(const sk_covariance *self, const double *derivatives);

#endif
