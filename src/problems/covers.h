/* The problems whose solutions are sets of species, and what they share. */
#ifndef SK_PROBLEMS_COVERS_H
#define SK_PROBLEMS_COVERS_H

#include "problems/vectors.h"

extern const sk_problem_type sk_sudoku_problem, sk_exact_cover_problem, sk_nesting_problem;

#define SK_UNTIL_COVERED "{target: 0, generations: 2000000}"

/* For bind: completes a cover that lacks its links and users, and makes it the problem's. */
sk_status sk_set_cover(sk_problem *problem, sk_cover cover, sk_arena *arena, sk_error *err);

/* For describe: adds a list to a solution that is a list of lists, and empties it. */
void sk_list_add_row(sk_list *list, sk_list *row);

/* For describe: sets the details of an exact cover, from what verify says. */
void sk_detail_cover(const sk_problem *problem, const uint32_t *genes, sk_measures *details);

/* The constraints that are violated, where the first `required` counts should be 1 and the others
 * at most 1. */
double sk_count_violations(const uint32_t *counts, size_t required, size_t all);

#endif
