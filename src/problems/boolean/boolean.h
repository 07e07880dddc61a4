/* Multiplexers and even parity. Fitness is the number of wrong cases. */
#ifndef SK_PROBLEMS_BOOLEAN_BOOLEAN_H
#define SK_PROBLEMS_BOOLEAN_BOOLEAN_H

#include "problems/problem.h"

extern const sk_problem_type sk_multiplexer_problem, sk_parity_problem;

#endif
