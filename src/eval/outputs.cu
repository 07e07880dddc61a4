#include "eval/outputs.h"

#include "eval/warp.cuh"

static __global__ void sum_items(const __grid_constant__ sk_evaluation evaluation,
                                 const sk_turn turn) {
    sk_await_turn(turn);
    const uint32_t item = blockIdx.x * blockDim.y + sk_warp_row();
    if (item >= evaluation.count * evaluation.blocks || !sk_item_has_outputs(&evaluation, item))
        return;
    float rows[SK_LANE_ROWS];
    sk_load_rows(rows,
                 (const float4 *)(evaluation.outputs + (size_t)item * SK_BLOCK_ROWS) + threadIdx.x);
    sk_warp_sum<SK_ANY_FUNCTION>(evaluation, item, sk_item_block(&evaluation, item), rows);
}

SK_CUDA_HALF(sk_output_sums, sum_items);
