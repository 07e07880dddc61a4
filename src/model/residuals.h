/* The residuals of a fit and their Jacobian, kept as the triangle of a QR factorisation. Rows are
 * added a few at a time, so memory does not grow with their number. */
#ifndef SK_MODEL_RESIDUALS_H
#define SK_MODEL_RESIDUALS_H

#include "base/arena.h"

typedef struct {
    uint32_t count;      /* of constants */
    bool wants_jacobian; /* if not, only `rows` and `squares` are kept */
    size_t rows;
    double squares; /* the residuals' sum of squares */
    /* For J = QR: `count` rows, each with a row of R and then an element of Q'r. */
    double *triangle;
    double *block; /* room for the rows that are being added */
} sk_residuals;

/* Gives one with no rows, which wants the Jacobian. */
sk_status sk_residuals_open(sk_residuals *self, uint32_t count, sk_arena *arena, sk_error *err);

void sk_residuals_clear(sk_residuals *self);

/* Adds rows. Each has a residual, which is the model less the data over the error, and `count`
 * derivatives of that in `jacobian`, which is read only if it is wanted. */
void sk_residuals_add(sk_residuals *self, const double *residuals, const double *jacobian,
                      size_t rows);

static inline double *sk_triangle_row(const sk_residuals *self, size_t row) {
    return self->triangle + row * (self->count + 1);
}

/* The length of a column of the Jacobian. */
double sk_column_length(const sk_residuals *self, uint32_t column);

#endif
