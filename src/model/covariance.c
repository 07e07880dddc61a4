#include "model/covariance.h"

#include <math.h>

/* With columns of length 1, a singular value below this is taken for rounding. */
static const double least_singular_value = 1e-12;

static double dot(const double *a, const double *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Rotates two columns so that their first `count` elements are orthogonal, unless they are. */
static bool rotate(double *a, double *b, size_t count) {
    const double aa = dot(a, a, count), bb = dot(b, b, count), ab = dot(a, b, count);
    if (fabs(ab) <= 1e-15 * sqrt(aa * bb) || SK_MIN(aa, bb) < 1e-40)
        return false;
    const double ratio = (bb - aa) / (2 * ab),
                 tangent = (ratio < 0 ? -1 : 1) / (fabs(ratio) + sqrt(1 + ratio * ratio)),
                 cosine = 1 / sqrt(1 + tangent * tangent), sine = cosine * tangent;
    for (size_t i = 0; i < 2 * count; i++) {
        const double first = a[i];
        a[i] = cosine * first - sine * b[i];
        b[i] = sine * first + cosine * b[i];
    }
    return true;
}

/* The one-sided Jacobi method. Each column has one of the matrix and then one of the identity, and
 * ends with a left singular vector times its value, and then the right one. */
static void decompose(double *columns, size_t count) {
    bool moved = true;
    for (int sweep = 0; moved && sweep < 40; sweep++) {
        moved = false;
        for (size_t i = 0; i < count; i++)
            for (size_t j = i + 1; j < count; j++)
                moved |= rotate(columns + 2 * count * i, columns + 2 * count * j, count);
    }
}

sk_status sk_covariance_of(const sk_residuals *residuals, sk_arena *arena, sk_covariance *out,
                           sk_error *err) {
    SK_SCOPED(sk_arena) scratch = {0};
    const size_t count = residuals->count;
    double *columns = SK_TRY_NEW(&scratch, double, 2 * count * count, err),
           *units = SK_TRY_NEW(&scratch, double, count, err);
    *out = (sk_covariance){residuals->count, .root = SK_TRY_NEW(arena, double, count *count, err)};
    out->undetermined = SK_TRY_NEW(arena, bool, count, err);
    for (uint32_t k = 0; k < count; k++) {
        const double length = sk_column_length(residuals, k);
        units[k] = length > 0 && length < HUGE_VAL ? 1 / length : 0;
        for (size_t row = 0; row <= k && units[k] > 0; row++)
            columns[2 * count * k + row] = sk_triangle_row(residuals, row)[k] * units[k];
        columns[2 * count * k + count + k] = 1;
    }
    decompose(columns, count);
    for (size_t i = 0; i < count; i++) {
        const double *left = columns + 2 * count * i, *right = left + count,
                     value = sqrt(dot(left, left, count));
        out->rank += value > least_singular_value;
        for (size_t k = 0; k < count; k++)
            if (value > least_singular_value)
                out->root[k * count + i] = right[k] * units[k] / value;
            else
                out->undetermined[k] |= fabs(right[k]) > 1e-6;
    }
    return SK_OK;
}

static double covariance_at(const sk_covariance *self, size_t first, size_t second) {
    return dot(self->root + first * self->count, self->root + second * self->count, self->count);
}

double sk_standard_error(const sk_covariance *self, uint32_t constant) {
    return self->undetermined[constant] ? HUGE_VAL : sqrt(covariance_at(self, constant, constant));
}

double sk_correlation(const sk_covariance *self, uint32_t first, uint32_t second) {
    const double errors = sk_standard_error(self, first) * sk_standard_error(self, second);
    if (!(errors > 0 && errors < HUGE_VAL))
        return (double)NAN;
    const double correlation = first == second ? 1 : covariance_at(self, first, second) / errors;
    return SK_MAX(SK_MIN(correlation, 1), -1);
}

/* A row of one group among many depends on few of the constants, so only those are visited. */
double sk_propagated_variance(const sk_covariance *self, const double *derivatives) {
    enum { RUN = 256 };
    double variance = 0, along[RUN];
    for (size_t first = 0; first < self->count; first += RUN) {
        const size_t count = SK_MIN(self->count - first, (size_t)RUN);
        memset(along, 0, count * sizeof *along);
        for (size_t k = 0; k < self->count; k++)
            for (size_t i = 0; derivatives[k] != 0 && i < count; i++)
                along[i] += derivatives[k] * self->root[k * self->count + first + i];
        for (size_t i = 0; i < count; i++)
            variance += along[i] * along[i];
    }
    return variance;
}
