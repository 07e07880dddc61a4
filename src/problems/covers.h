/* The problems whose solutions are sets of species, and what they share. */
#ifndef SK_PROBLEMS_COVERS_H
#define SK_PROBLEMS_COVERS_H

#include "problems/vectors.h"

#define SK_UNTIL_COVERED "{target: 0, generations: 2000000}"

/* For bind: completes a cover that lacks its links and users, and makes it the problem's. */
sk_status sk_set_cover(sk_problem *problem, sk_cover cover, sk_arena *arena, sk_error *err);

/* The `report` of an exact cover, which asks its `verify` whether it is solved. */
void sk_report_cover(const sk_problem *problem, const uint32_t *genes, sk_values *results);

/* The constraints that are violated, where the first `required` counts should be 1 and the others
 * at most 1. */
double sk_count_violations(const uint32_t *counts, size_t required, size_t all);

#endif
