/* Graph code on the GPU. A block of threads runs one program over one block of rows, strip by
 * strip, with the slots' values in shared memory. A thread works on four rows: a quad. */
#include "eval/graph/graph.h"

#include "eval/builds.h"
#include "eval/warp.cuh"

namespace {

constexpr uint32_t block_quads = SK_BLOCK_ROWS / 4;

template <sk_function_set compiled, bool fast>
__global__ void __launch_bounds__(block_quads)
    sk_graph_once_global(const __grid_constant__ sk_evaluation evaluation, const sk_turn turn) {
    extern __shared__ float4 shared[];
    sk_await_turn(turn);
    const uint32_t item = blockIdx.x, block = sk_item_block(&evaluation, item);
    const sk_graph graph = sk_graph_of(&evaluation, item);
    if (graph.nodes == 0)
        return;
    const uint32_t live_quads = SK_DIVIDE_UP(sk_cases_rows_in(&evaluation.cases, block), 4);
    const uint32_t room = (turn.scratch / sizeof(float4) - block_quads) / graph.slots;
    const uint32_t width = SK_MIN(1u << (31 - __clz(room)), block_quads);
    float4 *const output = shared, *const values = shared + block_quads + threadIdx.x;
    for (uint32_t quad = threadIdx.x; threadIdx.x < width && quad < live_quads; quad += width) {
        for (uint32_t slot = graph.nodes; slot < graph.slots; slot++)
            values[slot * width] = sk_graph_leaf(graph.code[slot], evaluation.cases, block, quad);
        for (uint32_t slot = 0; slot < graph.nodes; slot++) {
            const sk_instruction node = graph.code[slot];
            float a[4], b[4];
            sk_load_rows(a, values + sk_graph_low(node.operand) * width);
            sk_load_rows(b, values + sk_graph_high(node.operand) * width);
            sk_any_rows<compiled, fast>(evaluation.programs.user_functions, node.head, a, a, b);
            sk_store_rows(values + slot * width, a);
        }
        output[quad] = values[graph.output * width];
    }
    __syncthreads();
    if (threadIdx.x < SK_WARP) {
        float rows[SK_LANE_ROWS];
        sk_load_rows(rows, output + threadIdx.x);
        sk_warp_finish<compiled>(evaluation, item, block, rows);
    }
}

} // namespace

SK_KERNEL_BUILDS(sk_graph_once);
