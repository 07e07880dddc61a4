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
    case SK_SQRT:
        out.by_a = sk_select(a == 0.0f, zero, 0.5f * help);
        break;
    case SK_SQUARE:
        out.by_a = a + a;
        break;
    case SK_ABS:
        out.by_a = sk_select(a < 0.0f, -one, one);
        break;
    case SK_MINIMUM:
    case SK_MAXIMUM:
        out.by_a = sk_select(value == b, zero, one);
        out.by_b = one - out.by_a;
        break;
    case SK_EXP:
        out.by_a = value;
        break;
    case SK_LOG:
    case SK_SIN:
    case SK_ATAN:
    case SK_SINH:
    case SK_COSH:
        out.by_a = help;
        break;
    case SK_POW:
        out.by_a = sk_times_or_zero(value, b / a);
        out.by_b = sk_times_or_zero(value, help);
        break;
    case SK_COS:
        out.by_a = -help;
        break;
    case SK_FLOOR:
    case SK_CEIL:
        out.by_a = zero;
        break;
    case SK_FRAC:
        break;
    case SK_LOG2:
        out.by_a = 1.44269502f * help;
        break;
    case SK_RSQRT:
        out.by_a = -0.5f * value * value * value;
        break;
    case SK_CBRT:
        out.by_a = sk_times_or_zero(value, 0.333333343f * help);
        break;
    case SK_ASIN:
    case SK_ACOS:
        out.by_a = sk_select(sk_abs(a) == 1.0f, zero, function == SK_ASIN ? help : -help);
        break;
    case SK_TAN:
        out.by_a = one + value * value;
        break;
    case SK_ERF:
        out.by_a = 1.12837923f * help;
        break;
    default:
        out.by_a = one - value * value;
    }
    return out;
}

#endif
