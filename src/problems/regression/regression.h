/* Symbolic regression: a program that gives one column of a table from the others. */
#ifndef SK_PROBLEMS_REGRESSION_REGRESSION_H
#define SK_PROBLEMS_REGRESSION_REGRESSION_H

#include "problems/problem.h"

extern const sk_problem_type sk_regression_problem;

#endif
