/* Round centres, scales and fills for columns. They end up in formulas, and in the digest, so they
 * come from exact arithmetic in a fixed order. */
#ifndef SK_PROBLEMS_REGRESSION_SCALING_H
#define SK_PROBLEMS_REGRESSION_SCALING_H

#include "problems/regression/settings.h"

/* Sums over a column's values, which cannot overflow. A zeroed sk_moments has none. */
typedef struct {
    double factor;       /* a power of two, which the values are multiplied by */
    double first;        /* as it was given */
    double sum, squares; /* of the differences from it */
    uint32_t count;
} sk_moments;

void sk_moments_add(sk_moments *moments, double value);
/* Adds those that are not NaN, in order, and widens their extent. */
void sk_moments_add_all(sk_moments *moments, sk_extent *extent, const double *values, size_t count);
double sk_moments_mean(const sk_moments *moments);

/* Beyond float32's range it gives infinity. */
static inline float sk_narrow(double value, sk_scaling scaling) {
    return (float)((value - scaling.centre) / scaling.scale);
}

/* {0, 1}, unless float32 would serve the input badly. */
sk_scaling sk_scale_input(const sk_moments *moments);

sk_scaling sk_scale_target(const double *target, size_t rows, sk_standardize standardize);

/* The median of a column that holds (value - centre) / scale, or NaN for gaps, in the user's units
 * and with few digits; 0 if it has only gaps. `room` is for SK_MEDIAN_ROWS values, which are all
 * that a longer column is judged by. */
enum { SK_MEDIAN_ROWS = 1 << 16 };
double sk_round_median(const float *column, size_t rows, sk_scaling scaling,
                       const sk_moments *moments, float *room);

#endif
