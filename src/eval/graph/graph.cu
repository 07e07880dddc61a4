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

/* A node, with its slots as distances in bytes from this thread's quad of slot 0. */
struct wired_node {
    uint32_t function, first, second, own;
};

/* Slots are 2^shift quads apart. */
SK_INLINE wired_node wire(const sk_instruction *code, uint32_t slot, uint32_t shift) {
    const sk_instruction node = code[slot];
    const uint32_t bytes = sizeof(float4) << shift;
    return {node.head, sk_graph_low(node.operand) * bytes, sk_graph_high(node.operand) * bytes,
            slot * bytes};
}

template <sk_function_set compiled>
SK_INLINE void run_node(const sk_recipe *recipes, wired_node node, const float4 *from, float4 *to) {
    float a[4], b[4];
    sk_load_rows(a, (const float4 *)((const char *)from + node.first));
    sk_load_rows(b, (const float4 *)((const char *)from + node.second));
    switch (node.function) {
        SK_FUNCTIONS(FUNCTION_CASE)
    default:
        sk_call_rows<compiled>(recipes, node.function, a, a, b);
    }
    sk_store_rows((float4 *)((char *)to + node.own), a);
}

/* In an iteration the nodes are independent, and the crews share them. A thread keeps its first few
 * in registers, which in small graphs is all of them. Gives the copy with the last values. */
template <sk_function_set compiled>
SK_INLINE const float4 *iterate(const sk_recipe *recipes, const sk_instruction *code,
                                uint32_t nodes, uint32_t iterations, uint32_t shift, float4 *from,
                                float4 *to) {
    constexpr uint32_t most_kept = 4;
    const uint32_t crew = threadIdx.x >> shift, crews = blockDim.x >> shift;
    wired_node kept[most_kept];
#pragma unroll
    for (uint32_t i = 0; i < most_kept; i++)
        kept[i] = wire(code, SK_MIN(crew + i * crews, nodes - 1), shift);
    for (uint32_t pass = 0; pass < iterations; pass++) {
#pragma unroll
        for (uint32_t i = 0; i < most_kept; i++)
            if (crew + i * crews < nodes)
                run_node<compiled>(recipes, kept[i], from, to);
        for (uint32_t slot = crew + most_kept * crews; slot < nodes; slot += crews)
            run_node<compiled>(recipes, wire(code, slot, shift), from, to);
        __syncthreads();
        float4 *const latest = to;
        to = from;
        from = latest;
    }
    return from;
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
    const sk_recipe *recipes = evaluation.programs.recipes;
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
        const float4 *latest = from;
        if (iterations)
            latest = iterate<compiled>(recipes, code, nodes, iterations, shift, from, to);
        else if (crew == 0)
            for (uint32_t slot = 0; slot < nodes; slot++)
                run_node<compiled>(recipes, wire(code, slot, shift), from, to);
        if (crew == 0)
            output[start + quad] = latest[header.operand << shift];
        __syncthreads();
    }
    if (threadIdx.x < SK_WARP) {
        float rows[SK_LANE_ROWS];
        sk_load_rows(rows, output + threadIdx.x);
        sk_warp_finish<compiled>(evaluation, item, block, rows);
    }
}

} // namespace

SK_CUDA_HALF(sk_graph_lean, run_graph<SK_ARITHMETIC>);
SK_CUDA_HALF(sk_graph_full, run_graph<~sk_function_set{0}>);
