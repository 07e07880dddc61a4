/* What the GPU's evaluators do with the rows that a thread holds in registers. */
#ifndef SK_EVAL_WARP_CUH
#define SK_EVAL_WARP_CUH

#include "eval/divide.cuh"
#include "eval/wave.cuh"

constexpr sk_function_set SK_COMMONEST = 1 << SK_ADD | 1 << SK_SUB | 1 << SK_MUL;

/* Sixteen copies of pow for each order of its operands would not fit the instruction cache. */
SK_APART float4 sk_pow_quad(float4 a, float4 b) {
    return make_float4(sk_pow(a.x, b.x), sk_pow(a.y, b.y), sk_pow(a.z, b.z), sk_pow(a.w, b.w));
}

/* out = function(a, b), where `out` may be either operand. Functions outside `compiled` cost no
 * code and no registers. */
template <uint32_t function, sk_function_set compiled, bool fast, int N>
SK_INLINE void sk_apply_rows(float (&out)[N], const float (&a)[N], const float (&b)[N]) {
    if constexpr (!(compiled >> function & 1)) {
        __builtin_unreachable();
    } else if constexpr (fast && SK_APPROXIMATED >> function & 1) {
#pragma unroll
        for (int i = 0; i < N; i++)
            out[i] = sk_fast_apply(function, a[i], b[i]);
    } else if constexpr (function == SK_DIV || function == SK_PDIV) {
        sk_divide_rows<function == SK_PDIV>(out, a, b);
    } else if constexpr (function == SK_SIN || function == SK_COS) {
        sk_wave_rows<function == SK_COS>(out, a);
    } else if constexpr (function == SK_POW && N == SK_LANE_ROWS) {
#pragma unroll
        for (int i = 0; i < N; i += 4) {
            const float4 four = sk_pow_quad({a[i], a[i + 1], a[i + 2], a[i + 3]},
                                            {b[i], b[i + 1], b[i + 2], b[i + 3]});
            out[i] = four.x, out[i + 1] = four.y, out[i + 2] = four.z, out[i + 3] = four.w;
        }
    } else {
#pragma unroll
        for (int i = 0; i < N; i++)
            out[i] = sk_function_apply(function, a[i], b[i]);
    }
}

/* The same for one of the job's own functions. */
template <sk_function_set compiled, int N>
SK_INLINE void sk_call_rows(const sk_user_function *user_functions, uint32_t function,
                            float (&out)[N], const float (&a)[N], const float (&b)[N]) {
    if constexpr (!(compiled >> SK_FIRST_USER_FUNCTION)) {
        __builtin_unreachable();
    } else {
#pragma unroll
        for (int i = 0; i < N; i++)
            out[i] = sk_user_function_value(user_functions + (function - SK_FIRST_USER_FUNCTION),
                                            a[i], b[i]);
    }
}

#define SK_ROWS_CASE(id, ...)                                                                      \
    case id:                                                                                       \
        sk_apply_rows<id, compiled, fast>(out, a, b);                                              \
        break;

/* The same for a function that is not known when compiling. */
template <sk_function_set compiled, bool fast, int N>
SK_INLINE void sk_any_rows(const sk_user_function *user_functions, uint32_t function,
                           float (&out)[N], const float (&a)[N], const float (&b)[N]) {
    switch (function) {
        SK_FUNCTIONS(SK_ROWS_CASE)
    default:
        sk_call_rows<compiled>(user_functions, function, out, a, b);
    }
}

template <uint32_t kind>
SK_INLINE void sk_lose_by(sk_loss loss, float (&rows)[SK_LANE_ROWS],
                          const float (&wanted)[SK_LANE_ROWS]) {
    loss.kind = kind;
#pragma unroll
    for (int i = 0; i < SK_LANE_ROWS; i++)
        rows[i] = sk_row_loss(&loss, rows[i], wanted[i]);
}

/* Turns outputs into weighted losses. */
template <sk_function_set compiled>
SK_INLINE void sk_lose_rows(const sk_cases &cases, uint32_t block, float (&rows)[SK_LANE_ROWS]) {
    const uint32_t lane = threadIdx.x % SK_WARP;
    float column[SK_LANE_ROWS];
    sk_load_rows(column, (const float4 *)sk_cases_column(&cases, cases.inputs, block) + lane);
    if (cases.loss.kind == SK_LOSS_SQUARED) {
        sk_lose_by<SK_LOSS_SQUARED>(cases.loss, rows, column);
    } else if (compiled == SK_ARITHMETIC || cases.loss.kind == SK_LOSS_ABSOLUTE) {
        sk_lose_by<SK_LOSS_ABSOLUTE>(cases.loss, rows, column);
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

/* Stores the item's sum of losses, in the order that form.h states. The whole warp calls it. */
template <sk_function_set compiled>
SK_INLINE void sk_warp_sum(const sk_evaluation &evaluation, uint32_t item, uint32_t block,
                           float (&rows)[SK_LANE_ROWS]) {
    const sk_cases &cases = evaluation.cases;
    const uint32_t lane = threadIdx.x % SK_WARP, live = sk_cases_rows_in(&cases, block);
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
    /* Four sums must be reduced across the warp. In the first two steps, each lane takes on only
     * some of them. */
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

/* The same, after storing the outputs if they are wanted. */
template <sk_function_set compiled>
SK_INLINE void sk_warp_finish(const sk_evaluation &evaluation, uint32_t item, uint32_t block,
                              float (&rows)[SK_LANE_ROWS]) {
    if (evaluation.outputs)
        sk_store_rows((float4 *)(evaluation.outputs + (size_t)item * SK_BLOCK_ROWS) + threadIdx.x,
                      rows);
    sk_warp_sum<compiled>(evaluation, item, block, rows);
}

#endif
