/* Interval arithmetic: the range of a function's values, given the ranges of its operands.
 *
 * The column in functions/table.h is one of these:
 * - SK_MONOTONIC, if the function is monotonic in `b`, and in `a` on each side of 0;
 * - SK_UNBOUNDED_IF(condition), if it is so wherever the condition rules out a pole or a gap;
 * - SK_WITHIN(low, high), for bounds that hold whatever the operands are. */
#ifndef SK_BASE_RANGES_H
#define SK_BASE_RANGES_H

#include "base/signature.h"
#include "base/user_function.h"

SK_INLINE sk_range sk_range_of(float a, float b) {
    const sk_range range = {a < b ? a : b, a < b ? b : a};
    return range;
}

SK_INLINE bool sk_range_is_finite(sk_range range) { return range.high - range.low < INFINITY; }

/* Whether the range holds only one number, which is whole and positive. */
SK_INLINE bool sk_is_one_whole_number(sk_range range) {
    return range.low == range.high && range.low > 0 && range.low == sk_nearest_whole(range.low);
}

#define SK_MONOTONIC (void)0
#define SK_UNBOUNDED_IF(condition)                                                                 \
    if (condition)                                                                                 \
    return unknown
#define SK_WITHIN(low, high) return sk_range_of(low, high)
#define SK_RANGE_RULE(id, name, operands, price, traits, float32, float64, rule, ...)              \
    if (function == (id)) {                                                                        \
        rule;                                                                                      \
    }

/* For a built-in function. The ends are not both finite if it may be undefined. */
SK_APART sk_range sk_function_range(uint32_t function, sk_range a, sk_range b) {
    const sk_range unknown = {-INFINITY, INFINITY};
    SK_FUNCTIONS(SK_RANGE_RULE)
    /* The extremes are at corners, or where `a` is 0. */
    sk_range range = {INFINITY, -INFINITY};
    const uint32_t sides = sk_function_arity(function);
    for (uint32_t corner = 0; corner < 3 * sides; corner++) {
        const uint32_t end = corner / sides;
        const float x = end == 0 ? a.low : end == 1 ? a.high : sk_max(a.low, sk_min(a.high, 0));
        const float value = sk_any_function(function, x, corner % 2 ? b.low : b.high);
        if (!(fabsf(value) < INFINITY))
            return unknown;
        range = sk_range_of(sk_min(range.low, value), sk_max(range.high, value));
    }
    return range;
}

SK_INLINE sk_range sk_user_function_range(const sk_user_function *body, sk_range a, sk_range b) {
    sk_range stack[SK_USER_FUNCTION_DEPTH], top = a;
    for (uint32_t at = 0, depth = 0; at < body->count && sk_range_is_finite(top); at++) {
        const uint32_t step = body->steps[at];
        if (step >= SK_USER_STEP_A) {
            stack[depth++] = top;
            top = sk_range_of(sk_user_function_leaf(body, at, a.low, b.low),
                              sk_user_function_leaf(body, at, a.high, b.high));
        } else {
            const bool binary = sk_function_arity(step) == 2 && depth > 0;
            top = sk_function_range(step, binary ? stack[--depth] : top, top);
        }
    }
    return top;
}

#endif
