/* The rows that a GPU's thread holds in registers: four, or its share of a block.
 *
 * A warp holds a block as four quarters of 128 rows. Lane l has rows 4l to 4l + 3 of each. */
#ifndef SK_EVAL_ROWS_CUH
#define SK_EVAL_ROWS_CUH

#include "base/kernel.h"
#include "eval/form.h"

constexpr int SK_LANE_ROWS = SK_BLOCK_ROWS / SK_WARP;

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

/* A copy that the compiler cannot move. Otherwise it may hoist one case's copies above an
 * interpreter's jump, and so make them for every instruction. */
SK_INLINE float sk_copy_here(float value) {
    asm volatile("mov.b32 %0, %0;" : "+f"(value));
    return value;
}

/* Whether to take a slow path, which is right for any rows. With `together`, the whole warp takes
 * it if any thread needs it. */
template <bool together> SK_INLINE bool sk_any_thread(bool needs) {
    return together ? __any_sync(SK_ALL_LANES, needs) : needs;
}

#endif
