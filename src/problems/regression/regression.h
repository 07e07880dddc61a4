/* Programs that give one column of a table from the others: a number, a class, or the next value of
 * a series. */
#ifndef SK_PROBLEMS_REGRESSION_REGRESSION_H
#define SK_PROBLEMS_REGRESSION_REGRESSION_H

#include "problems/problem.h"

extern const sk_problem_type sk_regression_problem, sk_classification_problem, sk_series_problem;

#endif
