/* Iterated graphs on the GPU. A block of threads runs one program on one strip of rows, with two
 * copies of the slots in shared memory. A thread has four rows, a quad, of a few nodes in a row,
 * and keeps their genes and values in registers; the threads that have the same nodes are a crew.
 * Shared memory sets the pace, and a node that reads the one before it saves a load. */
#include "eval/cyclic/cyclic.h"

#include "eval/warp.cuh"

namespace {

constexpr int each = SK_CYCLIC_NODES_EACH;

constexpr uint32_t strip_quads = SK_CYCLIC_ROWS / 4;

/* Shared memory has a word for each row, and then the two copies of the slots, in turns of this
 * many bytes. So which copy is meant is a constant of an instruction. */
constexpr uint32_t turn = strip_quads * sizeof(float4);
extern __shared__ float4 shared[];

/* The first copy's place, in bytes, of a quad of a slot that has 2^shift. */
SK_INLINE uint32_t place_of(uint32_t slot, uint32_t quad, uint32_t shift) {
    const uint32_t index = (slot << shift) + quad;
    return turn + (index + index / strip_quads * strip_quads) * sizeof(float4);
}

SK_INLINE float4 *quad_at(uint32_t place, uint32_t copy) {
    return (float4 *)((char *)shared + place + copy * turn);
}

struct wired_node {
    uint32_t function; /* for a sum or a difference, the bits of the second operand's sign: 1.0f or
                          -1.0f */
    uint32_t first, second, own;
    bool present, loads; /* whether it must load its first operand */
};

struct share {
    wired_node nodes[each];
    float values[each + 1][4]; /* of node i - 1, and then the first operand of node i */
};

SK_INLINE void wire(share &own, const sk_graph &graph, uint32_t crew, uint32_t quad,
                    uint32_t shift) {
#pragma unroll
    for (int i = 0; i < each; i++) {
        const uint32_t slot = crew * each + i;
        const bool present = slot < graph.nodes;
        const sk_instruction node = graph.code[present ? slot : 0];
        const uint32_t first = sk_graph_low(node.operand);
        own.nodes[i] = {present && node.head > SK_SUB
                            ? node.head
                            : sk_float_bits(node.head == SK_SUB ? -1.0f : 1.0f),
                        place_of(first, quad, shift),
                        place_of(sk_graph_high(node.operand), quad, shift),
                        place_of(slot, quad, shift),
                        present,
                        present && (i == 0 || first != slot - 1)};
    }
}

template <sk_function_set compiled, bool fast>
SK_INLINE void run_node(const sk_recipe *recipes, uint32_t function, float (&out)[4],
                        const float (&a)[4], const float (&b)[4]) {
    if (function - SK_DIV >= 64) {
#pragma unroll
        for (int row = 0; row < 4; row++)
            out[row] = function == SK_MUL ? a[row] * b[row]
                                          : fmaf(b[row], sk_bits_float(function), a[row]);
    } else if (function == SK_PDIV) {
        sk_apply_rows<SK_PDIV, compiled, fast>(out, a, b);
    } else {
        sk_any_rows<compiled & ~(SK_COMMONEST | 1 << SK_PDIV), fast>(recipes, function, out, a, b);
    }
}

/* The last node goes first, so that each finds the old value of the one before it. */
template <sk_function_set compiled, bool fast, uint32_t from>
SK_INLINE void iterate(const sk_recipe *recipes, share &own) {
#pragma unroll
    for (int i = each; i-- > 0;)
        if (own.nodes[i].loads)
            sk_load_rows(own.values[i], quad_at(own.nodes[i].first, from));
#pragma unroll
    for (int i = each; i-- > 0;) {
        const wired_node &node = own.nodes[i];
        if (!node.present)
            continue;
        float second[4];
        sk_load_rows(second, quad_at(node.second, from));
        run_node<compiled, fast>(recipes, node.function, own.values[i + 1], own.values[i], second);
        sk_store_rows(quad_at(node.own, 1 - from), own.values[i + 1]);
    }
    __syncthreads();
}

/* After an even number of iterations, says whether any of the thread's `live` rows has changed, and
 * notes the check for those. */
SK_INLINE bool has_changed(const share &own, int live, uint32_t check, uint32_t *changed) {
    bool differs[4] = {}, any = false;
#pragma unroll
    for (int i = 0; i < each; i++) {
        if (!own.nodes[i].present)
            break;
        float old[4];
        sk_load_rows(old, quad_at(own.nodes[i].own, 1));
#pragma unroll
        for (int row = 0; row < 4; row++)
            differs[row] |= sk_differ(old[row], own.values[i + 1][row]);
    }
#pragma unroll
    for (int row = 0; row < 4; row++)
        if (differs[row] && row < live) {
            atomicMax(changed + row, check);
            any = true;
        }
    return any;
}

template <sk_function_set compiled, bool fast>
__global__ void __launch_bounds__(SK_CYCLIC_MOST_THREADS)
    sk_cyclic_iterate_global(const __grid_constant__ sk_evaluation evaluation,
                             const uint32_t scratch) {
    sk_await_turn();
    const sk_programs &programs = evaluation.programs;
    const uint32_t strips = sk_cyclic_strips(&evaluation.cases), item = blockIdx.x / strips;
    const uint32_t block = sk_item_block(&evaluation, item),
                   start = blockIdx.x % strips * SK_CYCLIC_ROWS;
    const int live =
        SK_MIN((int)(sk_cases_rows_in(&evaluation.cases, block) - start), SK_CYCLIC_ROWS);
    const sk_graph graph = sk_graph_of(&evaluation, item);
    if (graph.nodes == 0 || live <= 0)
        return;

    /* A crew has 2^shift quads: as many as threads and memory allow this graph, and the rows need.
     */
    const uint32_t room = SK_MIN((scratch / sizeof(float4) - strip_quads) / (2 * graph.slots),
                                 blockDim.x / SK_DIVIDE_UP(graph.nodes, each));
    const uint32_t shift = SK_MIN(31 - __clz(room), 32 - __clz((live - 1) / 4));
    const uint32_t quad = threadIdx.x & ((1 << shift) - 1), crew = threadIdx.x >> shift;

    uint32_t *const changed = (uint32_t *)shared;
    share own;
    wire(own, graph, crew, quad, shift);
    for (uint32_t row = threadIdx.x; row < SK_CYCLIC_ROWS; row += blockDim.x)
        changed[row] = 0;

    for (int first = 0; first < live; first += 4 << shift) {
        const uint32_t row = first + 4 * quad;

        for (uint32_t slot = crew; slot < graph.slots; slot += blockDim.x >> shift)
            *quad_at(place_of(slot, quad, shift), 0) = *quad_at(place_of(slot, quad, shift), 1) =
                slot < graph.nodes
                    ? make_float4(0, 0, 0, 0)
                    : sk_graph_leaf(graph.code[slot], evaluation.cases, block, (start + row) / 4);
#pragma unroll
        for (auto &values : own.values)
            values[0] = values[1] = values[2] = values[3] = 0;
        __syncthreads();
        uint32_t done = 0, check = programs.skip_settled ? SK_CYCLIC_FIRST_CHECK : UINT32_MAX;
        for (;; check *= 2) {
            for (const uint32_t end = SK_MIN(check, programs.iterations); done < end; done++) {
                iterate<compiled, fast, 0>(programs.recipes, own);
                if (++done == end)
                    break;
                iterate<compiled, fast, 1>(programs.recipes, own);
            }
            if (done == programs.iterations ||
                !__syncthreads_or(has_changed(own, live - (int)row, check, changed + row)))
                break;
        }
        if (crew == 0)
            *(float4 *)(evaluation.outputs + (size_t)item * SK_BLOCK_ROWS + start + row) =
                *quad_at(place_of(graph.output, quad, shift), done % 2);
        __syncthreads();
    }
    if (programs.skip_settled && threadIdx.x < SK_WARP) {
        uint32_t spared = 0;
        for (int row = threadIdx.x; row < live; row += SK_WARP)
            spared += sk_cyclic_spared(&programs, changed[row]);
        for (uint32_t partner = 1; partner < SK_WARP; partner *= 2)
            spared += __shfl_xor_sync(SK_ALL_LANES, spared, partner);
        if (threadIdx.x == 0)
            atomicAdd((unsigned long long *)sk_cyclic_work(&evaluation, item),
                      0 - (uint64_t)spared * graph.nodes);
    }
}

__global__ void finish_items(const __grid_constant__ sk_evaluation evaluation, const uint32_t) {
    sk_await_turn();
    const uint32_t item = blockIdx.x * blockDim.y + sk_warp_row();
    if (item >= evaluation.count * evaluation.blocks)
        return;
    float rows[SK_LANE_ROWS];
    sk_load_rows(rows,
                 (const float4 *)(evaluation.outputs + (size_t)item * SK_BLOCK_ROWS) + threadIdx.x);
    sk_warp_sum<SK_ANY_FUNCTION>(evaluation, item, sk_item_block(&evaluation, item), rows);
}

} // namespace

SK_BUILDS(SK_BUILD_HALF, sk_cyclic_iterate)
SK_CUDA_HALF(sk_cyclic_finish, finish_items);
