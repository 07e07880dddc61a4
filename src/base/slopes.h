/* The derivatives of the built-in functions, from two columns of functions/table.h.
 *
 * A row gives SK_SLOPE(by a) or SK_SLOPES(by a, by b), where the second may read the first as
 * `by_a`. If that takes a division or a costly function, the row names it as its
 * SK_HELPER(function, a, b), and reads the result as `help`. The caller makes that call, so that a
 * GPU kernel holds only one copy of each costly function. Both columns may use `zero` and `one`. */
#ifndef SK_BASE_SLOPES_H
#define SK_BASE_SLOPES_H

#include "base/functions.h"

/* A value, and its derivatives by two operands. */
typedef struct {
    sk_real value, by_a, by_b;
} sk_sloped;

/* A call of a built-in function; or none, if `function` is SK_FUNCTION_COUNT. */
typedef struct {
    uint32_t function;
    sk_real a, b;
} sk_helper;

/* Zero where `x` is, even if the factor is not finite there. */
SK_INLINE sk_real sk_times_or_zero(sk_real x, sk_real factor) {
    return sk_select(x == 0.0f, sk_splat(0.0f), x * factor);
}

#define SK_HELPER(id, first, second) helper.function = (id), helper.a = (first), helper.b = (second)
#define SK_NO_HELPER (void)0
#define SK_HELPER_CASE(id, name, operands, price, traits, float32, float64, range, call, ...)      \
    case id:                                                                                       \
        call;                                                                                      \
        break;

SK_INLINE sk_helper sk_slope_helper(uint32_t function, sk_real a, sk_real b, sk_real value) {
    const sk_real one = sk_splat(1.0f);
    sk_helper helper = {SK_FUNCTION_COUNT, a, b};
    /* NOLINTNEXTLINE(bugprone-branch-clone): neighbouring rows may be alike */
    switch (function) { SK_FUNCTIONS(SK_HELPER_CASE) }
    return helper;
}

#define SK_SLOPE(first) by_a = (first)
#define SK_SLOPES(first, second) by_a = (first), by_b = (second)
#define SK_SLOPES_CASE(id, name, operands, price, traits, float32, float64, range, call, slopes,   \
                       ...)                                                                        \
    case id:                                                                                       \
        slopes;                                                                                    \
        break;

/* Given the function's value and its helper's. Where a slope is infinite at a finite value, as
 * sqrt's is at 0, it is given as 0. */
SK_INLINE sk_sloped sk_function_slopes(uint32_t function, sk_real a, sk_real b, sk_real value,
                                       sk_real help) {
    const sk_real zero = sk_splat(0.0f), one = sk_splat(1.0f);
    sk_real by_a = one, by_b = zero;
    /* NOLINTNEXTLINE(bugprone-branch-clone): neighbouring rows may be alike */
    switch (function) { SK_FUNCTIONS(SK_SLOPES_CASE) }
    const sk_sloped all = {value, by_a, by_b};
    return all;
}

#endif
