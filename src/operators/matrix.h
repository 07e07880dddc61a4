/* Symmetric matrices of n rows of n, of which only the lower triangle is used. */
#ifndef SK_OPERATORS_MATRIX_H
#define SK_OPERATORS_MATRIX_H

#include "base/team.h"

#include <math.h>

/* In four partial sums, which a processor works on at once. */
SK_INLINE double sk_dot(const double *a, const double *b, uint32_t count) {
    double first = 0, second = 0, third = 0, fourth = 0;
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        first += a[i] * b[i];
        second += a[i + 1] * b[i + 1];
        third += a[i + 2] * b[i + 2];
        fourth += a[i + 3] * b[i + 3];
    }
    for (; i < count; i++)
        first += a[i] * b[i];
    return (first + second) + (third + fourth);
}

/* Turns a matrix into its Cholesky factor, and says whether it was positive definite. A column
 * whose pivot is negative, or is lost in rounding, becomes zero. */
SK_INLINE bool sk_factorise(double *matrix, uint32_t n, sk_team team) {
    bool is_definite = true;
    sk_team_sync(team);
    for (uint32_t j = 0; j < n; j++) {
        const double *top = matrix + (size_t)j * n;
        const double pivot = top[j] - sk_dot(top, top, j);
        const bool is_sound = pivot > 1e-14 * fabs(top[j]) && pivot < HUGE_VAL;
        const double root = is_sound ? sqrt(pivot) : 0;
        is_definite &= is_sound;
        sk_team_sync(team);
        SK_TEAM_FOR (below, team, n - j) {
            double *row = matrix + (size_t)(j + below) * n;
            row[j] = below && is_sound ? (row[j] - sk_dot(row, top, j)) / root : root;
        }
        sk_team_sync(team);
    }
    return is_definite;
}

/* For one lane: divides x by a factor, or by its transpose. A zero column gives a zero. */
SK_INLINE void sk_solve_lower(const double *factor, uint32_t n, double *x) {
    for (uint32_t i = 0; i < n; i++) {
        const double *row = factor + (size_t)i * n;
        x[i] = row[i] > 0 ? (x[i] - sk_dot(row, x, i)) / row[i] : 0;
    }
}

SK_INLINE void sk_solve_upper(const double *factor, uint32_t n, double *x) {
    for (uint32_t i = n; i-- > 0;) {
        const double *row = factor + (size_t)i * n;
        x[i] = row[i] > 0 ? x[i] / row[i] : 0;
        for (uint32_t k = 0; k < i; k++)
            x[k] -= row[k] * x[i];
    }
}

#endif
