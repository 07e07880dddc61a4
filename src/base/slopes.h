/* The derivatives of the built-in functions. */
#ifndef SK_BASE_SLOPES_H
#define SK_BASE_SLOPES_H

#include "base/functions.h"

/* A value, and its derivatives by two operands. */
typedef struct {
    sk_real value, by_a, by_b;
} sk_sloped;

/* Zero where `x` is, even if the factor is not finite there. */
SK_INLINE sk_real sk_times_or_zero(sk_real x, sk_real factor) {
    return sk_select(x == 0.0f, sk_splat(0.0f), x * factor);
}

/* The slopes of a costly function come from one more call, of its helper on sk_helper_operands().
 * SK_ADD means none. */
SK_INLINE uint32_t sk_helper_of(uint32_t function) {
    const sk_function_set by_division = 1 << SK_DIV | 1 << SK_PDIV | 1 << SK_SQRT | 1 << SK_LOG |
                                        1 << SK_LOG2 | 1 << SK_CBRT | 1 << SK_ATAN;
    if (by_division >> function & 1)
        return SK_DIV;
    if (function >= SK_ASIN)
        return function <= SK_ACOS   ? SK_RSQRT
               : function == SK_ERF  ? SK_EXP
               : function == SK_SINH ? SK_COSH
               : function == SK_COSH ? SK_SINH
                                     : SK_ADD;
    return function == SK_SIN   ? SK_COS
           : function == SK_COS ? SK_SIN
           : function == SK_POW ? SK_LOG
                                : SK_ADD;
}

SK_INLINE void sk_helper_operands(uint32_t function, sk_real value, sk_real *a, sk_real *b) {
    *b = function == SK_SQRT ? value : function == SK_LOG || function >= SK_LOG2 ? *a : *b;
    if (function >= SK_ASIN) {
        *b = sk_horner(*a, *a, 1.0f);
        *a = function <= SK_ACOS ? sk_horner(-*a, *a, 1.0f) : function == SK_ERF ? -*a * *a : *a;
    }
    *a = sk_helper_of(function) == SK_DIV ? sk_splat(1.0f) : *a;
}

/* For a function of one operand. See sk_function_slopes(). */
SK_INLINE sk_real sk_unary_slope(uint32_t function, sk_real a, sk_real value, sk_real help) {
    const sk_real zero = sk_splat(0.0f), one = sk_splat(1.0f);
    switch (function) {
    case SK_SQRT:
        return sk_select(a == 0.0f, zero, 0.5f * help);
    case SK_SQUARE:
        return a + a;
    case SK_ABS:
        return sk_select(a < 0.0f, -one, one);
    case SK_EXP:
        return value;
    case SK_LOG:
    case SK_SIN:
    case SK_ATAN:
    case SK_SINH:
    case SK_COSH:
        return help;
    case SK_COS:
        return -help;
    case SK_FLOOR:
    case SK_CEIL:
        return zero;
    case SK_FRAC:
        return one;
    case SK_LOG2:
        return 1.44269502f * help;
    case SK_RSQRT:
        return -0.5f * value * value * value;
    case SK_CBRT:
        return sk_times_or_zero(value, 0.333333343f * help);
    case SK_ASIN:
    case SK_ACOS:
        return sk_select(sk_abs(a) == 1.0f, zero, function == SK_ASIN ? help : -help);
    case SK_TAN:
        return one + value * value;
    case SK_ERF:
        return 1.12837923f * help;
    default: /* tanh */
        return one - value * value;
    }
}

/* Given the function's value and its helper's. Where a slope is infinite at a finite value, as
 * sqrt's is at 0, it is given as 0. */
SK_INLINE sk_sloped sk_function_slopes(uint32_t function, sk_real a, sk_real b, sk_real value,
                                       sk_real help) {
    const sk_real zero = sk_splat(0.0f), one = sk_splat(1.0f);
    sk_sloped out = {value, one, zero};
    switch (function) {
    case SK_ADD:
    case SK_SUB:
        out.by_b = function == SK_ADD ? one : -one;
        break;
    case SK_MUL:
        out.by_a = b;
        out.by_b = a;
        break;
    case SK_DIV:
    case SK_PDIV:
        out.by_a = sk_select(b == 0.0f, zero, help);
        out.by_b = -value * out.by_a;
        break;
    case SK_MINIMUM:
    case SK_MAXIMUM:
        out.by_a = sk_select(value == b, zero, one);
        out.by_b = one - out.by_a;
        break;
    case SK_POW:
        out.by_a = sk_times_or_zero(value, b / a);
        out.by_b = sk_times_or_zero(value, help);
        break;
    default:
        out.by_a = sk_unary_slope(function, a, value, help);
    }
    return out;
}

#endif
