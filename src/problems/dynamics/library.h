/* The terms that an equation may be built from: common ones, and those that the search has found.
 */
#ifndef SK_PROBLEMS_DYNAMICS_LIBRARY_H
#define SK_PROBLEMS_DYNAMICS_LIBRARY_H

#include "problems/dynamics/curves.h"
#include "problems/dynamics/sums.h"

enum { SK_MOST_LIBRARY_TERMS = 160 };

/* Factors of distinct shapes. The constant term is the number 1. */
typedef struct {
    uint32_t count;
    sk_expression factors[SK_MOST_LIBRARY_TERMS];
    uint64_t shapes[SK_MOST_LIBRARY_TERMS];
} sk_library;

/* Fills it with products of a few variables, and simple functions of one, as far as the `allowed`
 * functions can make them. The factors are in the arena. */
sk_status sk_library_open(sk_library *library, uint32_t variables, sk_function_set allowed,
                          sk_arena *arena, sk_error *err);

/* Adds a sum's factors, as far as there is room for `most` in all. One whose shape is there already
 * takes that one's place if it `replaces`. */
void sk_library_add(sk_library *self, const sk_sum *sum, uint32_t most, bool replaces);

sk_summand sk_library_summand(const sk_library *self, uint32_t index, double coefficient);

#endif
