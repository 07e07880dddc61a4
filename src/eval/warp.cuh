/* What the GPU's evaluators do with the rows that a thread holds in registers.
 *
 * A warp holds a block as four quarters of 128 rows. Lane l has rows 4l to 4l + 3 of each. */
#ifndef SK_EVAL_WARP_CUH
#define SK_EVAL_WARP_CUH

#include "eval/divide.cuh"
#include "eval/form.h"

constexpr int SK_LANE_ROWS = SK_BLOCK_ROWS / SK_WARP;
constexpr unsigned SK_ALL_LANES = 0xFFFFFFFFu;

/* Reads N / 4 groups of four rows, a warp's width apart. */
template <int N> SK_INLINE void sk_load_rows(float (&rows)[N], const float4 *from) {
#pragma unroll
    for (int i = 0; i < N; i += 4) {
        const float4 four = from[i / 4 * SK_WARP];
        rows[i] = four.x, rows[i + 1] = four.y, rows[i + 2] = four.z, rows[i + 3] = four.w;
    }
}

template <int N> SK_INLINE void sk_store_rows(float4 *to, const float (&rows)[N]) {
#pragma unroll
    for (int i = 0; i < N; i += 4)
        to[i / 4 * SK_WARP] = make_float4(rows[i], rows[i + 1], rows[i + 2], rows[i + 3]);
}

template <bool cosine> SK_RARE float sk_any_wave(float x) { return sk_wave(x, cosine); }

/* sk_wave(), with one branch for all the rows. */
template <bool cosine, int N> SK_INLINE void sk_wave_rows(float (&out)[N], const float (&x)[N]) {
    float widest = 0;
#pragma unroll
    for (int i = 0; i < N; i++)
        widest = fmaxf(widest, fabsf(x[i]));
    if (__any_sync(__activemask(), widest > SK_NEAR_ANGLE)) {
#pragma unroll
        for (int i = 0; i < N; i++)
            out[i] = sk_any_wave<cosine>(x[i]);
    } else {
#pragma unroll
        for (int i = 0; i < N; i++)
            out[i] = sk_flip(sk_wave_near(fabsf(x[i]), cosine), cosine ? 0 : sk_sign(x[i]));
    }
}

/* out = function(a, b), where `out` may be either operand. Functions outside `compiled` cost no
 * code and no registers. */
template <uint32_t function, sk_function_set compiled, int N>
SK_INLINE void sk_apply_rows(float (&out)[N], const float (&a)[N], const float (&b)[N]) {
    if constexpr (!(compiled >> function & 1)) {
        __builtin_unreachable();
    } else if constexpr (function == SK_DIV || function == SK_PDIV) {
        sk_divide_rows<function == SK_PDIV>(out, a, b);
    } else if constexpr (function == SK_SIN || function == SK_COS) {
        sk_wave_rows<function == SK_COS>(out, a);
    } else {
#pragma unroll
        for (int i = 0; i < N; i++)
            out[i] = sk_function_apply(function, a[i], b[i]);
    }
}

/* The same for one of the job's own functions. */
template <sk_function_set compiled, int N>
SK_INLINE void sk_call_rows(const sk_recipe *recipes, uint32_t function, float (&out)[N],
                            const float (&a)[N], const float (&b)[N]) {
    if constexpr (!(compiled >> SK_FIRST_OWN)) {
        __builtin_unreachable();
    } else {
#pragma unroll
        for (int i = 0; i < N; i++)
            out[i] = sk_recipe_value(recipes + (function - SK_FIRST_OWN), a[i], b[i]);
    }
}

/* Turns outputs into weighted losses. */
template <sk_function_set compiled>
SK_INLINE void sk_lose_rows(const sk_cases &cases, uint32_t block, float (&rows)[SK_LANE_ROWS]) {
    const uint32_t lane = threadIdx.x % SK_WARP;
    float column[SK_LANE_ROWS];
    sk_load_rows(column, (const float4 *)sk_cases_column(&cases, cases.inputs, block) + lane);
    if (compiled == SK_ARITHMETIC || cases.loss.kind <= SK_LOSS_ABSOLUTE) {
#pragma unroll
        for (int i = 0; i < SK_LANE_ROWS; i++) {
            /* Multiplying by one is exact, and saves a branch. */
            const float error = fabsf(rows[i] - column[i]);
            rows[i] = error * (cases.loss.kind == SK_LOSS_SQUARED ? error : 1.0f);
        }
    } else {
#pragma unroll
        for (int i = 0; i < SK_LANE_ROWS; i++)
            rows[i] = sk_any_loss(cases.loss, rows[i], column[i]);
    }
    if (compiled != SK_ARITHMETIC && cases.weighted) {
        sk_load_rows(column,
                     (const float4 *)sk_cases_column(&cases, cases.inputs + 1, block) + lane);
#pragma unroll
        for (int i = 0; i < SK_LANE_ROWS; i++)
            rows[i] *= column[i];
    }
}

/* Stores the item's sum of losses, in the order that form.h states, and its outputs if they are
 * wanted. The whole warp calls it. */
template <sk_function_set compiled>
SK_INLINE void sk_warp_finish(const sk_evaluation &evaluation, uint32_t item, uint32_t block,
                              float (&rows)[SK_LANE_ROWS]) {
    const sk_cases &cases = evaluation.cases;
    const uint32_t lane = threadIdx.x % SK_WARP, live = sk_cases_rows_in(&cases, block);
    if (evaluation.outputs)
        sk_store_rows((float4 *)(evaluation.outputs + (size_t)item * SK_BLOCK_ROWS) + lane, rows);
    sk_lose_rows<compiled>(cases, block, rows);
    if (live < SK_BLOCK_ROWS) {
#pragma unroll
        for (int i = 0; i < SK_LANE_ROWS; i++)
            rows[i] = i / 4 * 128 + 4 * lane + i % 4 < live ? rows[i] : 0.0f;
    }
    float sum[4];
#pragma unroll
    for (int i = 0; i < 4; i++)
        sum[i] = (rows[i] + rows[i + 8]) + (rows[i + 4] + rows[i + 12]);
    /* Four sums have to cross the lanes. In the first two steps, lanes divide them between them. */
    const bool upper = lane & 16, second = lane & 8;
    float pair[2];
#pragma unroll
    for (int i = 0; i < 2; i++)
        pair[i] = (upper ? sum[i + 2] : sum[i]) +
                  __shfl_xor_sync(SK_ALL_LANES, upper ? sum[i] : sum[i + 2], 16);
    float total =
        (second ? pair[1] : pair[0]) + __shfl_xor_sync(SK_ALL_LANES, second ? pair[0] : pair[1], 8);
    const int partners[] = {4, 2, 1, 16, 8};
#pragma unroll
    for (int partner : partners)
        total += __shfl_xor_sync(SK_ALL_LANES, total, partner);
    if (lane == 0)
        evaluation.sums[item] = total;
}

#endif
