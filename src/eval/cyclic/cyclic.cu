/* Iterated graphs on the GPU. A block of threads runs one program on one strip of rows, with two
 * copies of the slots in shared memory. A thread has four rows (a quad) of a few consecutive nodes,
 * and keeps their genes and values in registers. The threads that have the same nodes are a thread
 * group. Shared memory is the bottleneck, and a node that reads the one before it saves a load. */
#include "eval/cyclic/cyclic.h"

#include "eval/builds.h"
#include "eval/warp.cuh"

namespace {

constexpr int each = SK_CYCLIC_NODES_EACH;
constexpr uint32_t strip_quads = SK_CYCLIC_ROWS / 4;

/* Shared memory has a word for each row, and then the two copies of the slots, interleaved in
 * pieces of this many bytes. So the choice of copy is a constant offset in an instruction. */
constexpr uint32_t apart = strip_quads * sizeof(float4);
extern __shared__ float4 shared[];

/* The byte offset, in the first copy, of one quad of a slot that has 2^shift quads. */
SK_INLINE uint32_t place_of(uint32_t slot, uint32_t quad, uint32_t shift) {
    const uint32_t index = (slot << shift) + quad;
    return apart + (index + index / strip_quads * strip_quads) * sizeof(float4);
}

SK_INLINE float4 *quad_at(uint32_t place, uint32_t copy) {
    return (float4 *)((char *)shared + place + copy * apart);
}

/* A node's action is a function's number, or one of these. The first two are the bits of 1 and -1,
 * by which the second operand is multiplied. */
enum : uint32_t { SUM = 0x3F800000, DIFFERENCE = 0xBF800000, NOTHING = 64 };

/* The flag marks a division whose operands were lately too extreme for the quick method. Such
 * values tend to persist, so the quick method is tried again only at intervals of up to this many
 * iterations. */
enum : uint32_t { EXTREME = 128, RETRY_INTERVAL = 16 };

struct wired_node {
    uint32_t action;
    uint32_t first, second, own; /* `first` is 0 if that operand is in registers */
};

struct share {
    wired_node nodes[each];
    float values[each + 1][4]; /* of node i - 1, and then the first operand of node i */
};

template <bool whole>
SK_INLINE void wire(share &self, const sk_graph &graph, uint32_t group, uint32_t quad,
                    uint32_t shift) {
#pragma unroll
    for (int i = 0; i < each; i++) {
        const uint32_t slot = group * each + i;
        const bool present = slot < graph.nodes;
        const sk_instruction node = graph.code[present ? slot : 0];
        const uint32_t first = sk_graph_low(node.operand);
        const uint32_t action = !present              ? NOTHING
                                : node.head == SK_ADD ? SUM
                                : node.head == SK_SUB ? DIFFERENCE
                                                      : node.head;
        self.nodes[i] = {
            whole ? __shfl_sync(SK_ALL_LANES, action, 0) : action,
            present && (i == 0 || first != slot - 1) ? place_of(first, quad, shift) : 0,
            place_of(sk_graph_high(node.operand), quad, shift),
            whole && i > 0 ? self.nodes[0].own + 2 * apart * i : place_of(slot, quad, shift)};
    }
}

template <uint32_t function, bool fast, bool whole>
SK_INLINE void divide(wired_node &node, float (&out)[4], const float (&a)[4], const float (&b)[4]) {
    constexpr bool guarded = function == SK_PDIV;
    if constexpr (fast) {
        sk_apply_rows<function, SK_ARITHMETIC, true>(out, a, b);
        return;
    }
    if (node.action != function || sk_any_thread<whole>(!sk_divide_quickly<guarded>(out, a, b))) {
        sk_divide_surely(out, a, b);
        node.action = function + EXTREME;
    }
    sk_guard_quotients<guarded>(out, out, b);
}

template <sk_function_set compiled, bool fast, bool whole, uint32_t from>
SK_INLINE void run_node(const sk_user_function *user_functions, wired_node &node, float (&out)[4],
                        const float (&a)[4]) {
    constexpr sk_function_set rest = compiled & ~(SK_COMMONEST | 1 << SK_DIV | 1 << SK_PDIV);
    const uint32_t function = node.action & ~EXTREME;
    float b[4];
    static_assert(SK_MUL + 1 == SK_DIV, "one comparison finds products, sums and differences");
    if (__builtin_expect(node.action - SK_DIV >= 2 * EXTREME, true)) {
        sk_load_rows(b, quad_at(node.second, from));
#pragma unroll
        for (int row = 0; row < 4; row++)
            out[row] = node.action == SK_MUL ? a[row] * b[row]
                                             : fmaf(b[row], sk_bits_float(node.action), a[row]);
    } else if (function == SK_PDIV) {
        sk_load_rows(b, quad_at(node.second, from));
        divide<SK_PDIV, fast, whole>(node, out, a, b);
    } else if (function == SK_DIV) {
        sk_load_rows(b, quad_at(node.second, from));
        divide<SK_DIV, fast, whole>(node, out, a, b);
    } else if (function == NOTHING) {
        return;
    } else {
        sk_load_rows(b, quad_at(node.second, from));
        sk_any_rows<rest, fast>(user_functions, function, out, a, b);
    }
    sk_store_rows(quad_at(node.own, 1 - from), out);
}

/* The last node goes first, so that each finds the old value of the one before it. */
template <sk_function_set compiled, bool fast, bool whole, uint32_t from>
SK_INLINE void iterate(const sk_user_function *user_functions, share &self) {
#pragma unroll
    for (int i = each; i-- > 0;)
        if (self.nodes[i].first)
            sk_load_rows(self.values[i], quad_at(self.nodes[i].first, from));
#pragma unroll
    for (int i = each; i-- > 0;)
        run_node<compiled, fast, whole, from>(user_functions, self.nodes[i], self.values[i + 1],
                                              self.values[i]);
    __syncthreads();
}

/* After an even number of iterations, says whether any of the thread's `live` rows has changed, and
 * notes the check for those. */
SK_INLINE bool has_changed(const share &self, int live, uint32_t check, uint32_t *changed) {
    bool differs[4] = {}, any = false;
#pragma unroll
    for (int i = 0; i < each; i++) {
        if (self.nodes[i].action == NOTHING)
            break;
        float old[4];
        sk_load_rows(old, quad_at(self.nodes[i].own, 1));
#pragma unroll
        for (int row = 0; row < 4; row++)
            differs[row] |= sk_differ(old[row], self.values[i + 1][row]);
    }
#pragma unroll
    for (int row = 0; row < 4; row++)
        if (differs[row] && row < live) {
            atomicMax(changed + row, check);
            any = true;
        }
    return any;
}

/* The rows that one block of threads works on. */
struct strip {
    uint32_t item, block, start;
    int live;
};

/* Runs the iterations, and gives how many were needed. They go in runs of 2, 2, 4, 8 and then
 * RETRY_INTERVAL, so that each check comes at the end of a run. */
template <sk_function_set compiled, bool fast, bool whole>
SK_INLINE uint32_t run_iterations(const sk_programs &programs, share &self, int live,
                                  uint32_t *changed) {
    uint32_t check = programs.skip_settled ? SK_CYCLIC_FIRST_CHECK : UINT32_MAX;
    for (uint32_t done = 0;;) {
        const uint32_t end = SK_MIN(SK_MIN(check, programs.iterations),
                                    done + SK_MIN(SK_MAX(done, 2), RETRY_INTERVAL));
        for (; done < end; done++) {
            iterate<compiled, fast, whole, 0>(programs.user_functions, self);
            if (++done == end)
                break;
            iterate<compiled, fast, whole, 1>(programs.user_functions, self);
        }
        if (done == programs.iterations ||
            (done == check &&
             !sk_any_thread<whole>(__syncthreads_or(has_changed(self, live, check, changed)))))
            return done;
        check *= done == check ? 2 : 1;
#pragma unroll
        for (wired_node &node : self.nodes)
            node.action &= ~EXTREME;
    }
}

/* A thread group has 2^shift quads. If it is a `whole` warp, the compiler knows that its threads do
 * not diverge. */
template <sk_function_set compiled, bool fast, bool whole>
SK_INLINE void run_strip(const sk_evaluation &evaluation, const sk_graph &graph, strip rows,
                         uint32_t shift) {
    const uint32_t quad = threadIdx.x & ((1 << shift) - 1), group = threadIdx.x >> shift;
    share own;
    wire<whole>(own, graph, group, quad, shift);
    for (int first = 0; first < (whole ? 1 : rows.live); first += 4 << shift) {
        const uint32_t row = first + 4 * quad;
        for (uint32_t slot = group; slot < graph.slots; slot += blockDim.x >> shift)
            *quad_at(place_of(slot, quad, shift), 0) = *quad_at(place_of(slot, quad, shift), 1) =
                slot < graph.nodes ? make_float4(0, 0, 0, 0)
                                   : sk_graph_leaf(graph.code[slot], evaluation.cases, rows.block,
                                                   (rows.start + row) / 4);
#pragma unroll
        for (auto &values : own.values)
            values[0] = values[1] = values[2] = values[3] = 0;
        __syncthreads();
        const uint32_t done = run_iterations<compiled, fast, whole>(
            evaluation.programs, own, rows.live - (int)row, (uint32_t *)shared + row);
        if (group == 0)
            *(float4 *)(evaluation.outputs + (size_t)rows.item * SK_BLOCK_ROWS + rows.start + row) =
                *quad_at(place_of(graph.output, quad, shift), done % 2);
        __syncthreads();
    }
}

template <sk_function_set compiled, bool fast>
__global__ void __launch_bounds__(SK_CYCLIC_MOST_THREADS)
    sk_cyclic_iterate_global(const __grid_constant__ sk_evaluation evaluation, const sk_turn turn) {
    sk_await_turn(turn);
    const sk_programs &programs = evaluation.programs;
    const uint32_t strips = sk_cyclic_strips(&evaluation.cases), item = blockIdx.x / strips;
    const uint32_t block = sk_item_block(&evaluation, item),
                   start = blockIdx.x % strips * SK_CYCLIC_ROWS;
    const int live =
        SK_MIN((int)(sk_cases_rows_in(&evaluation.cases, block) - start), SK_CYCLIC_ROWS);
    const sk_graph graph = sk_graph_of(&evaluation, item);
    if (graph.nodes == 0 || live <= 0)
        return;
    uint32_t *const changed = (uint32_t *)shared;
    for (uint32_t row = threadIdx.x; row < SK_CYCLIC_ROWS; row += blockDim.x)
        changed[row] = 0;

    /* A thread group gets as many quads as the rows need, within the threads and memory that this
     * graph leaves. */
    const uint32_t room = SK_MIN((turn.scratch / sizeof(float4) - strip_quads) / (2 * graph.slots),
                                 blockDim.x / SK_DIVIDE_UP(graph.nodes, each));
    const uint32_t shift = SK_MIN(31 - __clz(room), 32 - __clz((live - 1) / 4));
    if (compiled == SK_ARITHMETIC && 1 << shift == SK_WARP)
        run_strip<compiled, fast, true>(evaluation, graph, {item, block, start, live}, 5);
    else
        run_strip<compiled, fast, false>(evaluation, graph, {item, block, start, live}, shift);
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

} // namespace

SK_KERNEL_BUILDS(sk_cyclic_iterate);
