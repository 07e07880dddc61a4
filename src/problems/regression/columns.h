/* Regression's rows as the arrays that every rank and the result hold. */
#ifndef SK_PROBLEMS_REGRESSION_COLUMNS_H
#define SK_PROBLEMS_REGRESSION_COLUMNS_H

#include "base/arrays.h"
#include "eval/form.h"
#include "problems/regression/samples.h"

typedef enum { SK_STANDARDIZE_NEVER, SK_STANDARDIZE_ALWAYS, SK_STANDARDIZE_AUTO } sk_standardize;

/* Programs are fitted to (target - centre) / scale. */
typedef struct {
    double centre, scale;
} sk_scaling;

/* One of the two sets of rows. */
typedef struct {
    sk_cases cases;
    const double *target; /* as it was given */
} sk_row_set;

typedef struct {
    const char **names; /* the inputs, then the target */
    sk_scaling scaling;
    sk_row_set train, test;
} sk_columns;

/* Moves the nearest whole share of the training rows to the test set, keeping their order. */
sk_status sk_samples_split(sk_samples *samples, double share, uint64_t seed, sk_error *err);

sk_status sk_columns_pack(const sk_samples *samples, sk_standardize standardize, sk_arena *arena,
                          sk_arrays *arrays, sk_error *err);

/* The result points into the arrays. */
sk_status sk_columns_unpack(const sk_arrays *arrays, sk_arena *arena, sk_columns *columns,
                            sk_error *err);

#endif
