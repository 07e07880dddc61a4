/* What a result keeps under /predictions, so that a report can draw a model without its table. */
#ifndef SK_PROBLEMS_REGRESSION_PREDICTIONS_H
#define SK_PROBLEMS_REGRESSION_PREDICTIONS_H

#include "problems/regression/source.h"

#include "model/model.h"

/* Adds, in the arena, the model's predictions for a sample of the training rows and of the test
 * rows; and for a number, its curve along each input that matters most. docs/results.md lists the
 * arrays. */
sk_status sk_keep_predictions(const sk_columns *columns, const sk_model *model, sk_arena *arena,
                              sk_arrays *arrays, sk_error *err);

#endif
