/* Algebraic simplification. */
#ifndef SK_MODEL_SIMPLIFY_H
#define SK_MODEL_SIMPLIFY_H

#include "base/notation.h"

/* Rewrites a formula in place, unless that would lengthen it or memory runs out. Wherever it had a
 * value it keeps that, but for rounding. Besides + - * /, only `allowed` functions are brought in.
 */
void sk_simplify(sk_expression *expression, sk_function_set allowed);

/* The same where the names whose flags are set are above 0. `positive` may be NULL. */
void sk_simplify_given(sk_expression *expression, sk_function_set allowed, const bool *positive);

/* Turns the adding of a negative number into a subtraction, and the reverse. No value changes. */
void sk_tidy_signs(const sk_expression *expression);

#endif
