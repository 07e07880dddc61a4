/* Solving normal equations in float64, with the same bits on every machine. */
#ifndef SK_MODEL_CHOLESKY_H
#define SK_MODEL_CHOLESKY_H

#include "base/portable.h"

/* Writes the lower factor of a matrix of n by n, whose diagonal is first multiplied by 1 + damping.
 * The factor's own diagonal holds inverses. They are 0 for unknowns that are to stay as they are:
 * those that are `pinned`, which may be NULL, and those with no finite, positive curvature. */
void sk_cholesky(const double *matrix, size_t n, double damping, const bool *pinned,
                 double *factor);

/* Divides a vector by the factor. The square of its length is then v' A^-1 v. */
void sk_cholesky_forward(const double *factor, size_t n, double *vector);

/* Divides a vector by the matrix. */
void sk_cholesky_solve(const double *factor, size_t n, double *vector);

#endif
