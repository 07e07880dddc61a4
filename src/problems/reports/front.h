/* The front of a result that has models. */
#ifndef SK_PROBLEMS_REPORTS_FRONT_H
#define SK_PROBLEMS_REPORTS_FRONT_H

#include "problems/programs.h"

/* Stores `count` models, which are in order of size, each with any fitted form that it has. */
void sk_put_front(sk_values *values, const sk_solution *models, uint32_t count, uint32_t chosen);

#endif
