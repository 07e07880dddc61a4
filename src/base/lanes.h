/* The operations that exact arithmetic is built from, on SK_LANES floats at once.
 *
 * SK_LANES is 1 on the GPU and in ordinary host code. The CPU's tiles are compiled with 4, 8 and
 * 16. Each operation is correctly rounded or works on bits, so that every width gives the same
 * values. Masks come from comparisons, and combine with & and |. */
#ifndef SK_BASE_LANES_H
#define SK_BASE_LANES_H

#include "base/portable.h"

#include <math.h>

#ifndef SK_LANES
#define SK_LANES 1
#endif

#if SK_LANES == 1

typedef float sk_real;
typedef uint32_t sk_word;
typedef int sk_mask;

SK_INLINE sk_real sk_splat(float value) { return value; }
SK_INLINE sk_word sk_word_of(sk_real x) { return sk_float_bits(x); }
SK_INLINE sk_real sk_real_of(sk_word bits) { return sk_bits_float(bits); }
SK_INLINE sk_real sk_select(sk_mask mask, sk_real yes, sk_real no) { return mask ? yes : no; }
SK_INLINE bool sk_any(sk_mask mask) { return mask != 0; }
SK_INLINE sk_real sk_fma(sk_real a, sk_real b, sk_real c) { return fmaf(a, b, c); }
SK_INLINE sk_real sk_sqrt(sk_real x) { return sqrtf(x); }
#define SK_LANE(x, i) (x)

#else

#if SK_LANES > 4
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

typedef float sk_real __attribute__((vector_size(4 * SK_LANES)));
typedef uint32_t sk_word __attribute__((vector_size(4 * SK_LANES)));
typedef int32_t sk_mask __attribute__((vector_size(4 * SK_LANES)));

SK_INLINE sk_word sk_word_of(sk_real x) { return (sk_word)x; }
SK_INLINE sk_real sk_real_of(sk_word bits) { return (sk_real)bits; }
SK_INLINE sk_real sk_splat(float value) { return sk_real_of((sk_word){0} + sk_float_bits(value)); }
SK_INLINE sk_real sk_select(sk_mask mask, sk_real yes, sk_real no) {
    return (sk_real)((mask & (sk_mask)yes) | (~mask & (sk_mask)no));
}
#define SK_LANE(x, i) (x)[i]

#if SK_LANES == 16
SK_INLINE bool sk_any(sk_mask mask) { return _mm512_test_epi32_mask((__m512i)mask, (__m512i)mask); }
SK_INLINE sk_real sk_fma(sk_real a, sk_real b, sk_real c) { return _mm512_fmadd_ps(a, b, c); }
SK_INLINE sk_real sk_sqrt(sk_real x) { return _mm512_sqrt_ps(x); }
#elif SK_LANES == 8
SK_INLINE bool sk_any(sk_mask mask) { return _mm256_movemask_ps((__m256)mask); }
SK_INLINE sk_real sk_fma(sk_real a, sk_real b, sk_real c) { return _mm256_fmadd_ps(a, b, c); }
SK_INLINE sk_real sk_sqrt(sk_real x) { return _mm256_sqrt_ps(x); }
#elif defined(__aarch64__)
SK_INLINE bool sk_any(sk_mask mask) { return vmaxvq_u32((uint32x4_t)mask); }
SK_INLINE sk_real sk_fma(sk_real a, sk_real b, sk_real c) { return vfmaq_f32(c, a, b); }
SK_INLINE sk_real sk_sqrt(sk_real x) { return vsqrtq_f32(x); }
#else
SK_INLINE bool sk_any(sk_mask mask) { return mask[0] | mask[1] | mask[2] | mask[3]; }
SK_INLINE sk_real sk_fma(sk_real a, sk_real b, sk_real c) {
    return (sk_real){fmaf(a[0], b[0], c[0]), fmaf(a[1], b[1], c[1]), fmaf(a[2], b[2], c[2]),
                     fmaf(a[3], b[3], c[3])};
}
SK_INLINE sk_real sk_sqrt(sk_real x) {
    return (sk_real){sqrtf(x[0]), sqrtf(x[1]), sqrtf(x[2]), sqrtf(x[3])};
}
#endif

#endif

#define SK_SIGN_BIT 0x80000000u

SK_INLINE sk_word sk_sign(sk_real x) { return sk_word_of(x) & SK_SIGN_BIT; }
SK_INLINE sk_real sk_flip(sk_real x, sk_word sign) { return sk_real_of(sk_word_of(x) ^ sign); }

SK_INLINE sk_real sk_abs(sk_real x) {
#if SK_LANES == 1
    return fabsf(x); /* free on a GPU, as a modifier of the next instruction */
#else
    return sk_flip(x, sk_sign(x));
#endif
}

/* Adds the second half of the lanes to the first, again and again, until one is left. */
SK_INLINE float sk_lanes_sum(sk_real x) {
#if SK_LANES == 1
    return x;
#else
    typedef float quad __attribute__((vector_size(16)));
    quad parts[SK_LANES / 4];
    memcpy(parts, &x, sizeof x);
    for (int half = SK_LANES / 8; half > 0; half /= 2)
        for (int i = 0; i < half; i++)
            parts[i] += parts[i + half];
    return (parts[0][0] + parts[0][2]) + (parts[0][1] + parts[0][3]);
#endif
}

/* Whether any function could tell two values apart: 0 and -0 differ, and NaNs do not. */
SK_INLINE sk_mask sk_differ(sk_real a, sk_real b) {
    const sk_word first = sk_word_of(a), second = sk_word_of(b);
    const uint32_t infinity = 0x7F800000u;
    return (first != second) &
           (((first & ~SK_SIGN_BIT) <= infinity) | ((second & ~SK_SIGN_BIT) <= infinity));
}

/* Both give `b` when either is NaN, and when the two are zeros. */
SK_INLINE sk_real sk_min(sk_real a, sk_real b) { return sk_select(a < b, a, b); }
SK_INLINE sk_real sk_max(sk_real a, sk_real b) { return sk_select(a > b, a, b); }

#endif
