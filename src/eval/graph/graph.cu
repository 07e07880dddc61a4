/* Graph code on the GPU. A block of threads runs one program over one block of rows, strip by
 * strip, with the slots' values in shared memory. A thread works on four rows: a quad. */
#include "eval/graph/graph.h"

#include "base/kernel.h"
#include "eval/warp.cuh"

namespace {

constexpr uint32_t block_quads = SK_BLOCK_ROWS / 4;

#define FUNCTION_CASE(id, name, operands, value)                                                   \
    case id:                                                                                       \
        sk_apply_rows<id, compiled>(a, a, b);                                                      \
        break;

/* `from` and `to` point at this thread's quad of slot 0; slots are 2^shift quads apart. */
template <sk_function_set compiled>
SK_INLINE void run_node(sk_instruction node, uint32_t slot, const float4 *from, float4 *to,
                        uint32_t shift) {
    float a[4], b[4];
    sk_load_rows(a, from + (sk_graph_low(node.operand) << shift));
    sk_load_rows(b, from + (sk_graph_high(node.operand) << shift));
    switch (node.head) {
        SK_FUNCTIONS(FUNCTION_CASE)
    default:
        __builtin_unreachable();
    }
    sk_store_rows(to + (slot << shift), a);
}

SK_INLINE float4 leaf_value(sk_instruction leaf, const sk_cases &cases, uint32_t block,
                            uint32_t quad) {
    if (leaf.head == SK_GRAPH_COLUMN)
        return ((const float4 *)sk_cases_column(&cases, leaf.operand, block))[quad];
    const float value = sk_bits_float(leaf.operand);
    return make_float4(value, value, value, value);
}

template <sk_function_set compiled>
__global__ void __launch_bounds__(256)
    run_graph(const __grid_constant__ sk_evaluation evaluation, const uint32_t scratch) {
    extern __shared__ float4 shared[];
    const uint32_t item = blockIdx.x, block = evaluation.first_block + item / evaluation.count;
    const sk_instruction *code =
        sk_program_code(&evaluation.programs, evaluation.first + item % evaluation.count);
    const sk_instruction header = *code++;
    const uint32_t nodes = sk_graph_low(header.head), slots = nodes + sk_graph_high(header.head);
    const uint32_t iterations = evaluation.programs.iterations, copies = iterations ? 2 : 1;
    const uint32_t live_quads = SK_DIVIDE_UP(sk_cases_rows_in(&evaluation.cases, block), 4);

    /* A strip is 2^shift quads: as wide as memory allows, and no wider than the rows need. */
    const uint32_t room = (scratch / sizeof(float4) - block_quads) / (copies * slots);
    const uint32_t shift = SK_MIN(31 - __clz(room), 32 - __clz(live_quads - 1));
    const uint32_t quad = threadIdx.x & ((1 << shift) - 1);
    const uint32_t crew = threadIdx.x >> shift, crews = blockDim.x >> shift;
    float4 *const output = shared, *const values = shared + block_quads + quad;

    for (uint32_t start = 0; start < live_quads; start += 1 << shift) {
        float4 *from = values, *to = values + (iterations ? slots << shift : 0);
        for (uint32_t slot = crew + (iterations ? 0 : nodes); slot < slots; slot += crews)
            from[slot << shift] = to[slot << shift] =
                slot < nodes ? make_float4(0, 0, 0, 0)
                             : leaf_value(code[slot], evaluation.cases, block, start + quad);
        __syncthreads();
        /* In an iteration the nodes are independent, and the crews share them. */
        const uint32_t first = iterations || crew == 0 ? crew : nodes;
        const uint32_t step = iterations ? crews : 1;
        for (uint32_t pass = 0; pass < SK_MAX(iterations, 1); pass++) {
            for (uint32_t slot = first; slot < nodes; slot += step)
                run_node<compiled>(code[slot], slot, from, to, shift);
            __syncthreads();
            float4 *const latest = to;
            to = from;
            from = latest;
        }
        if (crew == 0)
            output[start + quad] = from[header.operand << shift];
        __syncthreads();
    }
    if (threadIdx.x < SK_WARP) {
        float rows[SK_LANE_ROWS];
        sk_load_rows(rows, output + threadIdx.x);
        sk_warp_finish(evaluation, item, block, rows);
    }
}

} // namespace

SK_CUDA_HALF(sk_graph_lean, run_graph<SK_ARITHMETIC>);
SK_CUDA_HALF(sk_graph_full, run_graph<~sk_function_set{0}>);
