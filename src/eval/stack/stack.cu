/* Stack code on the GPU. A warp runs one program, so it never diverges, over one block of rows, so
 * one decoding serves 512 of them. The accumulator is in registers and the stack in shared memory.
 */
#include "eval/stack/stack.h"

#include "base/kernel.h"
#include "eval/warp.cuh"

namespace {

using lane_rows = float[SK_LANE_ROWS];
constexpr uint32_t slot_quads = SK_BLOCK_ROWS / 4;

SK_INLINE void fetch_leaf(lane_rows &to, uint32_t head, uint32_t operand, const float4 *columns,
                          uint32_t column_quads) {
    if (head & SK_STACK_COLUMN) {
        sk_load_rows(to, columns + (size_t)operand * column_quads);
    } else {
#pragma unroll
        for (float &value : to)
            value = sk_bits_float(operand);
    }
}

#define ACTION_CASES(id, name, operands, value)                                                    \
    case id:                                                                                       \
        sk_apply_rows<id, compiled>(top, top, other);                                              \
        break;                                                                                     \
    case SK_STACK_SWAPPED + id:                                                                    \
        sk_apply_rows<id, (operands) == 2 ? compiled : 0>(top, other, top);                        \
        break;

template <sk_function_set compiled>
__global__ void __launch_bounds__(128)
    run_stack(const __grid_constant__ sk_evaluation evaluation, const uint32_t scratch) {
    extern __shared__ float4 shared[];
    const uint32_t item = blockIdx.x * blockDim.y + threadIdx.y, lane = threadIdx.x;
    if (item >= evaluation.count * evaluation.blocks)
        return;
    const uint32_t block = evaluation.first_block + item / evaluation.count;
    const sk_instruction *code =
        sk_program_code(&evaluation.programs, evaluation.first + item % evaluation.count);
    const float4 *columns = (const float4 *)sk_cases_column(&evaluation.cases, 0, block) + lane;
    const uint32_t column_quads = evaluation.cases.blocks * slot_quads;
    float4 *stack = shared + threadIdx.y * (scratch / sizeof(float4)) + lane;

    /* The lanes hold 32 instructions, and hand them round. */
    const uint32_t stride = evaluation.programs.stride;
    sk_instruction held = code[SK_MIN(lane, stride - 1)];
    const uint32_t count = __shfl_sync(SK_ALL_LANES, held.head, 0);
    lane_rows top, other = {};
    fetch_leaf(top, __shfl_sync(SK_ALL_LANES, held.head, 1),
               __shfl_sync(SK_ALL_LANES, held.operand, 1), columns, column_quads);
    for (uint32_t i = 2; i <= count; i++) {
        if (i % SK_WARP == 0)
            held = code[SK_MIN(i + lane, stride - 1)];
        const uint32_t head = __shfl_sync(SK_ALL_LANES, held.head, i);
        const uint32_t operand = __shfl_sync(SK_ALL_LANES, held.operand, i);
        const uint32_t action = head & SK_STACK_ACTION;
        if (action == SK_STACK_LOAD) {
            sk_store_rows(stack, top);
            stack += slot_quads;
            fetch_leaf(top, head, operand, columns, column_quads);
            continue;
        }
        if (head & SK_STACK_POP) {
            stack -= slot_quads;
            sk_load_rows(other, stack);
        } else if (head & (SK_STACK_COLUMN | SK_STACK_CONSTANT)) {
            fetch_leaf(other, head, operand, columns, column_quads);
        }
        switch (action) {
            SK_FUNCTIONS(ACTION_CASES)
        case SK_STACK_CALL:
            sk_call_rows<compiled>(evaluation.programs.recipes, head >> 16, top, top, other);
            break;
        case SK_STACK_SWAPPED + SK_STACK_CALL:
            sk_call_rows<compiled>(evaluation.programs.recipes, head >> 16, top, other, top);
            break;
        default:
            __builtin_unreachable();
        }
    }
    sk_warp_finish<compiled>(evaluation, item, block, top);
}

} // namespace

SK_CUDA_HALF(sk_stack_lean, run_stack<SK_ARITHMETIC>);
SK_CUDA_HALF(sk_stack_full, run_stack<~sk_function_set{0}>);
