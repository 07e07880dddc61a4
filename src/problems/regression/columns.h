/* Regression's rows as the arrays that every rank and the result hold. */
#ifndef SK_PROBLEMS_REGRESSION_COLUMNS_H
#define SK_PROBLEMS_REGRESSION_COLUMNS_H

#include "base/arrays.h"
#include "eval/form.h"
#include "problems/regression/samples.h"
#include "problems/regression/source.h"

typedef enum { SK_STANDARDIZE_NEVER, SK_STANDARDIZE_ALWAYS, SK_STANDARDIZE_AUTO } sk_standardize;

/* Moves the nearest whole share of the training rows to the test set, keeping their order. */
sk_status sk_samples_split(sk_samples *samples, double share, uint64_t seed, sk_error *err);

sk_status sk_columns_pack(const sk_samples *samples, sk_standardize standardize, sk_arena *arena,
                          sk_arrays *arrays, sk_error *err);

#endif
