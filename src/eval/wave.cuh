/* sk_wave() on several rows at once, with the same bits and fewer instructions. */
#ifndef SK_EVAL_WAVE_CUH
#define SK_EVAL_WAVE_CUH

#include "base/functions/float32.h"
#include "eval/rows.cuh"

template <bool cosine> SK_RARE float sk_any_wave(float x) { return sk_wave(x, cosine); }

/* Brings a value within [-1, 1], and multiplies it by `unit`, which is 1 or -1. */
SK_INLINE float sk_clamp_times(float value, float unit) {
#if __CUDA_ARCH__ >= 860
    asm("min.NaN.xorsign.abs.f32 %0, %0, %1;" : "+f"(value) : "f"(unit));
    return value;
#else
    return sk_flip(sk_clamp_sine(value), sk_sign(unit));
#endif
}

template <int N> SK_INLINE bool sk_any_far(const float (&x)[N]) {
    float widest = 0;
#pragma unroll
    for (int i = 0; i < N; i++)
        widest = fmaxf(widest, fabsf(x[i]));
    return widest > SK_NEAR_ANGLE;
}

template <bool cosine, int N> SK_INLINE void sk_wave_rows(float (&out)[N], const float (&x)[N]) {
    /* Tests all rows at once, ORing in two with each instruction. An angle under 2^15 half turns is
     * sure to be below SK_NEAR_ANGLE. */
    float turns[N];
    uint32_t all = 0;
#pragma unroll
    for (int i = 0; i < N; i++) {
        turns[i] = sk_half_turns(fabsf(x[i]), cosine);
        all |= sk_float_bits(turns[i]);
    }
    constexpr bool together = N == SK_LANE_ROWS;
    if (!cosine && together && !sk_any_thread<together>(all != SK_ROUNDER_BITS)) {
        /* No angle needs reducing, as in the sine of a sine. */
#pragma unroll
        for (int i = 0; i < N; i++)
            out[i] = sk_clamp_times(sk_sine_series(fabsf(x[i])), copysignf(1.0f, x[i]));
        return;
    }
    if (sk_any_thread<together>(all >= SK_ROUNDER_BITS + (1 << 15)) &&
        sk_any_thread<together>(sk_any_far(x))) {
#pragma unroll
        for (int i = 0; i < N; i++)
            out[i] = sk_any_wave<cosine>(x[i]);
        return;
    }
#pragma unroll
    for (int i = 0; i < N; i++) {
        const uint32_t unit = sk_float_bits(turns[i]) * SK_SIGN_BIT + sk_float_bits(1.0f);
        out[i] = sk_clamp_times(sk_sine_series(sk_rest_of_turn(fabsf(x[i]), turns[i], cosine)),
                                sk_flip(sk_bits_float(unit), cosine ? 0 : sk_sign(x[i])));
    }
}

#endif
