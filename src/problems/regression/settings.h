/* What a job says about its rows. */
#ifndef SK_PROBLEMS_REGRESSION_SETTINGS_H
#define SK_PROBLEMS_REGRESSION_SETTINGS_H

#include "data/format.h"
#include "problems/regression/source.h"

typedef enum {
    SK_STANDARDIZE_NEVER,
    SK_STANDARDIZE_ALWAYS,
    SK_STANDARDIZE_AUTO,
    SK_STANDARDIZE_GENTLY
} sk_standardize;
typedef enum { SK_SAMPLING_GRID, SK_SAMPLING_RANDOM } sk_sampling;
typedef enum { SK_MISSING_IMPUTE, SK_MISSING_DROP, SK_MISSING_ERROR, SK_MISSING_AUTO } sk_missing;

/* A node is NULL where the job lacks its key. */
struct sk_source {
    const sk_node *section;
    sk_task task;

    sk_node *data, *target, *ignore, *categories, *weights, *lags;
    sk_node *sigma; /* its column gives the weights, so `weights` is then this node too */
    sk_format format;
    uint32_t missing; /* an sk_missing */
    /* A table that is no series has the one lag 0. */
    uint32_t *lag_list, lag_count, most_lag;

    sk_node *formula, *inputs;
    uint32_t rows, sampling; /* an sk_sampling */

    sk_node *test, *test_data; /* the second is a file's path */
    sk_format test_format;
    double test_share;
    uint64_t split_seed;
    uint32_t standardize; /* an sk_standardize */
    bool rescale, keep_ids, keep_copies, keep_extremes, keep_errors;
};

#endif
