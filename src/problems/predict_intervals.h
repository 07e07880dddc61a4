/* The columns that `predict --interval` adds. */
#ifndef SK_PROBLEMS_PREDICT_INTERVALS_H
#define SK_PROBLEMS_PREDICT_INTERVALS_H

#include "data/inputs.h"
#include "model/intervals.h"
#include "problems/stored_model.h"

/* A zeroed one adds none. */
typedef struct {
    const sk_schema *schema;
    sk_intervals *targets;
    uint32_t count;
    /* Of the new table, for each target. They have no names unless the model was given sigma. */
    sk_sigma_column sigma[SK_MAX_TARGETS];
} sk_interval_columns;

/* It refuses a model that has no intervals, and says why. */
sk_status sk_interval_columns_open(sk_interval_columns *self, const sk_prediction *request,
                                   sk_arena *arena, sk_error *err);

/* Adds their names to a line of CSV. */
void sk_put_interval_names(const sk_interval_columns *self, FILE *file);

/* A target's interval on a row of what sk_inputs_read_with() gave. It includes the `prediction`,
 * whose numbers were rounded. */
sk_extent sk_interval_of_row(const sk_interval_columns *self, uint32_t target,
                             const double *const *inputs, size_t row, double prediction);

/* Once the table has been read: says what a reader of the intervals must know. */
void sk_note_intervals(const sk_interval_columns *self, const sk_prediction *request);

#endif
