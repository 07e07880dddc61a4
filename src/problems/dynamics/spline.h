/* Smoothing splines on uneven times. The bits are the same on every machine. */
#ifndef SK_PROBLEMS_DYNAMICS_SPLINE_H
#define SK_PROBLEMS_DYNAMICS_SPLINE_H

#include "base/arena.h"

enum { SK_SPLINE_DEGREE = 7, SK_SPLINE_BAND = SK_SPLINE_DEGREE + 1 };

/* A few neighbouring coefficients' factors. */
typedef struct {
    uint32_t first;
    double factors[SK_SPLINE_BAND];
} sk_spline_row;

/* The B-splines for some times. They have a knot at each, but where times crowd together. */
typedef struct {
    uint32_t points, size; /* the times, and the coefficients of a spline */
    double *knots;
    sk_spline_row *rows; /* the value at each time */
    double *work;
} sk_spline_basis;

/* The times are in order, and not all the same. */
sk_status sk_spline_basis_open(sk_spline_basis *self, const double *times, uint32_t points,
                               sk_arena *arena, sk_error *err);

/* The rows that give a spline's value and its slope at a time. */
void sk_spline_rows_at(const sk_spline_basis *self, double time, sk_spline_row *value,
                       sk_spline_row *slope);

double sk_spline_apply(const sk_spline_row *row, const double *coefficients);

/* The penalty is on the square of the derivative of this order. The width is roughly the number of
 * knots over which values are averaged, so it is less in time where they are dense. */
typedef struct {
    uint32_t order;
    double width;
} sk_smoothing;

/* Fits the values by least squares, with each error multiplied by its weight. A value with a weight
 * of 0 is not read. Where too few are left for the order, that is lowered. */
void sk_spline_fit(const sk_spline_basis *self, const double *values, const double *weights,
                   sk_smoothing smoothing, double *coefficients);

#endif
