/* A right-hand side as a sum of terms, which can be dropped, added and shared between equations. */
#ifndef SK_PROBLEMS_DYNAMICS_SUMS_H
#define SK_PROBLEMS_DYNAMICS_SUMS_H

#include "base/notation.h"

enum { SK_MOST_SUMMANDS = 12 };

typedef struct {
    double coefficient;
    sk_expression factor; /* it has no terms in a summand that is only a number */
} sk_summand;

typedef struct {
    uint32_t count;
    sk_summand items[SK_MOST_SUMMANDS];
} sk_sum;

/* Multiplies a formula out, as far as the summands have room, and simplifies each with the
 * `allowed` functions. The factors are in the arena. */
sk_status sk_multiply_out(sk_expression formula, sk_function_set allowed, sk_arena *arena,
                          sk_sum *sum, sk_error *err);

/* Adds a summand, or adds to the coefficient of the same factor. Says whether there was room. */
bool sk_sum_add(sk_sum *sum, sk_summand summand);

/* A new formula in the arena, which starts with a positive summand if there is one. */
sk_status sk_sum_formula(const sk_sum *sum, sk_arena *arena, sk_expression *formula, sk_error *err);

/* Whether a term of a formula is a number to be fitted. 0, 1, -1 and simple exponents are not. */
bool sk_is_free_number(sk_expression formula, uint32_t at);

/* Formulas that differ only in their free numbers have one hash. */
uint64_t sk_shape_hash(sk_expression formula);

/* The description length of a summand with this factor, but for its numbers' digits. */
double sk_summand_nats(sk_expression factor, uint32_t variables);

#endif
