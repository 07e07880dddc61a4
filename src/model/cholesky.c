#include "model/cholesky.h"

#include <math.h>

void sk_cholesky(const double *matrix, size_t n, double damping, const bool *pinned,
                 double *factor) {
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++) {
            double entry = matrix[i * n + j] * (i == j ? 1 + damping : 1);
            for (size_t k = 0; k < j; k++)
                entry -= factor[i * n + k] * factor[j * n + k];
            if (i == j) {
                const bool moves = entry > 0 && entry < HUGE_VAL && !(pinned && pinned[i]);
                factor[i * n + i] = moves ? 1 / sqrt(entry) : 0;
            } else {
                const double inverse = factor[j * n + j];
                factor[i * n + j] = inverse > 0 && isfinite(entry) ? entry * inverse : 0;
            }
        }
}

void sk_cholesky_forward(const double *factor, size_t n, double *vector) {
    for (size_t i = 0; i < n; i++) {
        for (size_t k = 0; k < i; k++)
            vector[i] -= factor[i * n + k] * vector[k];
        vector[i] = factor[i * n + i] > 0 ? vector[i] * factor[i * n + i] : 0;
    }
}

void sk_cholesky_solve(const double *factor, size_t n, double *vector) {
    sk_cholesky_forward(factor, n, vector);
    for (size_t i = n; i-- > 0;) {
        for (size_t k = i + 1; k < n; k++)
            vector[i] -= factor[k * n + i] * vector[k];
        vector[i] *= factor[i * n + i];
    }
}
