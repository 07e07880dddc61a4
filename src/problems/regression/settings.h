/* What a job says about its rows. */
#ifndef SK_PROBLEMS_REGRESSION_SETTINGS_H
#define SK_PROBLEMS_REGRESSION_SETTINGS_H

#include "data/table.h"
#include "problems/regression/source.h"

typedef enum {
    SK_STANDARDIZE_NEVER,
    SK_STANDARDIZE_ALWAYS,
    SK_STANDARDIZE_AUTO,
    SK_STANDARDIZE_GENTLY
} sk_standardize;
typedef enum { SK_SAMPLING_GRID, SK_SAMPLING_RANDOM } sk_sampling;
typedef enum { SK_MISSING_IMPUTE, SK_MISSING_DROP, SK_MISSING_ERROR, SK_MISSING_AUTO } sk_missing;

/* Each group is an input, and the covariance of their constants grows as the square of them. */
enum { SK_MOST_GROUPS = 1000 };

/* What the job has said of a table's columns. A column is SK_NOWHERE if it has said nothing. */
typedef struct {
    uint32_t target, weights, groups;
    const bool *ignored;
    bool *named; /* those that the problem reads as numbers */
} sk_column_roles;

/* For a problem that has a say in the columns. Its inputs are all kept in float64. */
typedef struct {
    const sk_node *groups; /* NULL, or a column whose every level is to be an input */
    /* NULL, or names the only other inputs, and perhaps a target if there is none yet. */
    sk_status (*choose)(const void *context, const sk_table *table, sk_column_roles *roles,
                        sk_error *err);
    const void *context;
} sk_column_chooser;

/* A node is NULL where the job lacks its key. */
struct sk_source {
    const sk_node *section;
    sk_task task;
    const sk_column_chooser *chooser; /* NULL, unless the problem sets it */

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
