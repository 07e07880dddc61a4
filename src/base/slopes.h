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

/* The value may differ from sk_function_apply()'s in its last bit. Where a slope is infinite at a
 * finite value, as sqrt's is at 0, it is given as 0. */
SK_INLINE sk_sloped sk_function_slopes(uint32_t function, sk_real a, sk_real b) {
    const sk_real zero = sk_splat(0.0f), one = sk_splat(1.0f);
    sk_sloped out = {a, one, zero};
    if (function == SK_DIV || function == SK_PDIV) {
        out.by_a = function == SK_PDIV ? sk_select(b == 0.0f, zero, one / b) : one / b;
        out.value = a * out.by_a;
        out.by_b = -out.value * out.by_a;
        return out;
    }
    out.value = sk_function_apply(function, a, b);
    switch (function) {
    case SK_ADD:
    case SK_SUB:
        out.by_b = function == SK_ADD ? one : -one;
        break;
    case SK_MUL:
        out.by_a = b;
        out.by_b = a;
        break;
    case SK_SQRT:
        out.by_a = sk_select(a == 0.0f, zero, 0.5f / out.value);
        break;
    case SK_SQUARE:
        out.by_a = a + a;
        break;
    case SK_ABS:
        out.by_a = sk_select(a < 0.0f, -one, one);
        break;
    case SK_MINIMUM:
    case SK_MAXIMUM:
        out.by_a = sk_select(out.value == b, zero, one);
        out.by_b = one - out.by_a;
        break;
    case SK_EXP:
        out.by_a = out.value;
        break;
    case SK_LOG:
        out.by_a = one / a;
        break;
    case SK_POW:
        out.by_a = sk_times_or_zero(out.value, b / a);
        out.by_b = sk_times_or_zero(out.value, sk_log(a));
        break;
    case SK_SIN:
    case SK_COS:
        out.by_a = function == SK_SIN ? sk_wave(a, true) : -sk_wave(a, false);
        break;
    default:
        out.by_a = one - out.value * out.value;
    }
    return out;
}

#endif
