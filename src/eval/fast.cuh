/* The functions that `math: fast` leaves to the GPU's approximate instructions, which take
 * denormals for zeros. */
#ifndef SK_EVAL_FAST_CUH
#define SK_EVAL_FAST_CUH

#include "base/functions.h"

constexpr sk_function_set SK_APPROXIMATED = 1 << SK_DIV | 1 << SK_PDIV | 1 << SK_SQRT |
                                            1 << SK_EXP | 1 << SK_LOG | 1 << SK_SIN | 1 << SK_COS;

#define SK_APPROXIMATE(name)                                                                       \
    SK_INLINE float sk_rough_##name(float x) {                                                     \
        asm(#name ".approx.ftz.f32 %0, %0;" : "+f"(x));                                            \
        return x;                                                                                  \
    }

SK_APPROXIMATE(rcp)
SK_APPROXIMATE(sqrt)
SK_APPROXIMATE(ex2)
SK_APPROXIMATE(lg2)
SK_APPROXIMATE(sin)
SK_APPROXIMATE(cos)

SK_INLINE float sk_fast_apply(uint32_t function, float a, float b) {
    const float quotient = a * sk_rough_rcp(b);
    switch (function) {
    case SK_DIV:
        return quotient;
    case SK_PDIV:
        return fabsf(b) < 0x1p-126f ? 0.0f : quotient;
    case SK_SQRT:
        return sk_rough_sqrt(a);
    case SK_EXP:
        return sk_rough_ex2(a * 1.44269502f);
    case SK_LOG:
        return sk_rough_lg2(a) * SK_LN2_HIGH;
    case SK_SIN:
        return sk_rough_sin(a);
    default:
        return sk_rough_cos(a);
    }
}

#endif
