/* How a table's noise depends on the size of its target, which says what loss suits it. */
#ifndef SK_PROBLEMS_REGRESSION_NOISE_H
#define SK_PROBLEMS_REGRESSION_NOISE_H

#include "problems/regression/table_problem.h"

/* Gives SK_LOGARITHMIC if the errors are clearly in proportion to the value; SK_POISSON for counts
 * whose variance is clearly their mean; and otherwise SK_MSE. It judges by the errors of a flexible
 * linear model, on a sample of the training rows. The answer is the same on every machine. */
sk_status sk_choose_loss(const sk_columns *columns, sk_named_loss *loss, sk_error *err);

#endif
