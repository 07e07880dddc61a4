#include "model/residuals.h"

#include <math.h>

enum { BLOCK = 64 };

sk_status sk_residuals_open(sk_residuals *self, uint32_t count, sk_arena *arena, sk_error *err) {
    const size_t width = (size_t)count + 1;
    *self = (sk_residuals){count, true, .triangle = SK_TRY_NEW(arena, double, width *count, err)};
    self->block = SK_TRY_NEW(arena, double, width *BLOCK, err);
    return SK_OK;
}

void sk_residuals_clear(sk_residuals *self) {
    self->rows = 0;
    self->squares = 0;
    memset(self->triangle, 0, ((size_t)self->count + 1) * self->count * sizeof(double));
}

/* The length of `first` and `count` more numbers together, though their squares may overflow. */
static double length_of(double first, const double *others, size_t count, size_t stride) {
    double greatest = fabs(first);
    for (size_t i = 0; i < count; i++)
        if (isnan(others[i * stride]) || fabs(others[i * stride]) > greatest)
            greatest = fabs(others[i * stride]);
    if (greatest < 1e-300)
        return 0;
    const double unit = 1 / greatest;
    double sum = (first * unit) * (first * unit);
    for (size_t i = 0; i < count; i++)
        sum += (others[i * stride] * unit) * (others[i * stride] * unit);
    return greatest * sqrt(sum);
}

double sk_column_length(const sk_residuals *self, uint32_t column) {
    return length_of(0, self->triangle + column, (size_t)column + 1, (size_t)self->count + 1);
}

/* Householder's reflection that moves a column of the block into the triangle's diagonal. */
static void reflect(const sk_residuals *self, size_t column, size_t rows) {
    double *top = sk_triangle_row(self, column), *axis = self->block + column * BLOCK;
    const double below = length_of(0, axis, rows, 1);
    if (below == 0)
        return;
    const double diagonal = (top[column] > 0 ? -1 : 1) * length_of(top[column], &below, 1, 1),
                 lead = top[column] - diagonal, unit = 1 / lead, strength = -lead / diagonal;
    top[column] = diagonal;
    for (size_t row = 0; row < rows; row++)
        axis[row] *= unit;
    for (size_t later = column + 1; later <= self->count; later++) {
        double *other = self->block + later * BLOCK, along = top[later];
        for (size_t row = 0; row < rows; row++)
            along += axis[row] * other[row];
        along *= strength;
        top[later] -= along;
        for (size_t row = 0; row < rows; row++)
            other[row] -= along * axis[row];
    }
}

void sk_residuals_add(sk_residuals *self, const double *residuals, const double *jacobian,
                      size_t rows) {
    const size_t count = self->count;
    self->rows += rows;
    for (size_t row = 0; row < rows; row++)
        self->squares += residuals[row] * residuals[row];
    for (size_t first = 0; self->wants_jacobian && first < rows; first += BLOCK) {
        const size_t taken = SK_MIN(rows - first, (size_t)BLOCK);
        for (size_t row = 0; row < taken; row++)
            for (size_t column = 0; column < count; column++)
                self->block[column * BLOCK + row] = jacobian[(first + row) * count + column];
        memcpy(self->block + count * BLOCK, residuals + first, taken * sizeof *residuals);
        for (size_t column = 0; column < count; column++)
            reflect(self, column, taken);
    }
}
