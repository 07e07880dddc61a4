/* Correctly rounded division of several rows at once.
 *
 * nvcc's own division branches for each quotient, into a long subroutine whenever an operand is
 * zero, infinite, NaN or extreme, and evolved programs are full of those. Here there is at most one
 * branch for up to eight of a thread's rows, and the other side of it has none. */
#ifndef SK_EVAL_DIVIDE_CUH
#define SK_EVAL_DIVIDE_CUH

#include "eval/fast.cuh"
#include "eval/rows.cuh"

/* Other cards have a 32nd or a 64th of the rate. `make check-gpu` also builds with this as 0. */
#ifndef SK_FAST_FLOAT64
#define SK_FAST_FLOAT64 (__CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000)
#endif

/* Divides in float64, which is right for all operands. A float32 quotient is never so near the
 * middle of two floats that an error in float64's last bit could move it across, and one exactly in
 * the middle comes out exact. */
SK_INLINE float sk_divide_any(float a, float b) {
#if SK_FAST_FLOAT64
    const double x = (double)a, y = (double)b;
    double rough;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(rough) : "d"(y));
    const double error = fma(-y, rough, 1.0), inverse = fma(rough, error, rough);
    const double first = x * inverse, quotient = fma(fma(-y, first, x), inverse, first);
    /* With a zero, infinite or NaN operand, the plain product has the right value and sign. */
    return (float)(fabs(quotient) > 0.0 ? quotient : x * rough);
#else
    return __fdiv_rn(a, b);
#endif
}

/* Divides by Newton's method, and says whether the quotients are right. After one correction they
 * are, unless a step leaves the normal range, in which case the dividend or the result is tiny, or
 * the result is NaN. */
template <bool guarded, int N>
SK_INLINE bool sk_divide_quickly(float (&quotient)[N], const float (&a)[N], const float (&b)[N]) {
    bool sound = true;
    uint32_t least = UINT32_MAX;
#pragma unroll
    for (int i = 0; i < N; i++) {
        const float rough = sk_rough_rcp(b[i]);
        const float inverse = fmaf(rough, fmaf(-b[i], rough, 1.0f), rough), first = a[i] * inverse;
        quotient[i] = fmaf(fmaf(-b[i], first, a[i]), inverse, first);
        if constexpr (guarded) {
            sound &= (fabsf(a[i]) >= 0x1p-100f & fabsf(quotient[i]) >= 0x1p-120f) | b[i] == 0.0f;
        } else {
            /* If either is that tiny, their product is under 2^-72. Negated, its bits grow with its
             * size, and a NaN's are less than all, so one minimum tests every row. */
            uint32_t bits;
            asm("mul.rn.f32 %0, %1, %2;" : "=r"(bits) : "f"(-fabsf(a[i])), "f"(fabsf(quotient[i])));
            least = min(least, bits);
        }
    }
    return sound && least >= sk_float_bits(-0x1p-72f);
}

template <int N>
SK_INLINE void sk_divide_surely(float (&quotient)[N], const float (&a)[N], const float (&b)[N]) {
#pragma unroll
    for (int i = 0; i < N; i++)
        quotient[i] = sk_divide_any(a[i], b[i]);
}

/* With `guarded`, a zero divisor gives zero. */
template <bool guarded, int N>
SK_INLINE void sk_guard_quotients(float (&out)[N], const float (&quotient)[N],
                                  const float (&b)[N]) {
#pragma unroll
    for (int i = 0; i < N; i++)
        out[i] = sk_copy_here(guarded && b[i] == 0.0f ? 0.0f : quotient[i]);
}

/* out = a / b, where `out` may be either operand. A lane's share of a block goes in halves, so that
 * the quotients fit in the registers. */
template <bool guarded, int N>
SK_INLINE void sk_divide_rows(float (&out)[N], const float (&a)[N], const float (&b)[N]) {
    constexpr bool together = N == SK_LANE_ROWS;
    constexpr int each = together ? N / 2 : N;
    using part = float[each];
#pragma unroll
    for (int i = 0; i < N; i += each) {
        const part &dividend = (const part &)a[i], &divisor = (const part &)b[i];
        part quotient;
        if (sk_any_thread<together>(!sk_divide_quickly<guarded>(quotient, dividend, divisor)))
            sk_divide_surely(quotient, dividend, divisor);
        sk_guard_quotients<guarded>((part &)out[i], quotient, divisor);
    }
}

#endif
