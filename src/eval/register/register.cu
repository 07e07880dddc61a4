/* Register code on the GPU. A block of threads runs one program over one block of rows, with the
 * registers in shared memory, which its two or three loads and a store for each step keep busy. */
#include "eval/register/register.h"

#include "eval/builds.h"
#include "eval/warp.cuh"

namespace {

constexpr int each = SK_REGISTER_ROWS_EACH;
constexpr uint32_t register_quads = SK_BLOCK_ROWS / 4;
using own_rows = float[each];

/* Where a thread's rows are, in register 0 and in column 0. The first is a raw address in shared
 * memory, since the compiler would recompute a pointer, slowly, at each use. */
struct places {
    uint32_t registers;
    const float4 *columns;
    uint32_t blocks;
};

SK_INLINE float4 *register_at(const places &self, uint32_t number) {
    return (float4 *)__cvta_shared_to_generic(self.registers +
                                              number * SK_BLOCK_ROWS * sizeof(float));
}

template <uint32_t operand> SK_INLINE void fetch(own_rows &to, const places &self, sk_step step) {
    const uint32_t value = step.operands[operand];
    if (step.head & sk_step_flag(operand, SK_IN_REGISTER)) {
        sk_load_rows(to, register_at(self, value));
    } else if (step.head & sk_step_flag(operand, SK_IN_COLUMN)) {
        const float4 *column = self.columns + (size_t)(value * self.blocks) * register_quads;
        __builtin_assume(__isGlobal(column));
        sk_load_rows(to, column);
    } else if (operand == SK_STEP_B) {
#pragma unroll
        for (int i = 0; i < each; i++)
            to[i] = sk_copy_here(sk_bits_float(value));
    }
}

#define STEP_CASE(id, name, operands, ...)                                                         \
    case id:                                                                                       \
        sk_apply_rows<id, compiled, fast>(b, (operands) == 2 ? a : b, b);                          \
        break;

/* b = function(a, b). The commonest functions come before the jump, which is slow. */
template <sk_function_set compiled, bool fast>
SK_INLINE void apply(const sk_user_function *user_functions, uint32_t function, own_rows &a,
                     own_rows &b) {
    if (function <= SK_SUB) {
        const float sign = function == SK_SUB ? -1.0f : 1.0f;
#pragma unroll
        for (int i = 0; i < each; i++)
            b[i] = fmaf(b[i], sign, a[i]);
        return;
    }
    if (function == SK_STEP_COPY)
        return;
    if (function == SK_MUL)
        return sk_apply_rows<SK_MUL, compiled, fast>(b, a, b);
    /* Registers are so often zero that the quick division is slower. */
    if (!fast && function == SK_PDIV) {
        own_rows quotient;
        sk_divide_surely(quotient, a, b);
        return sk_guard_quotients<true>(b, quotient, b);
    }
    switch (function) {
        SK_FUNCTIONS(STEP_CASE)
    case SK_STEP_COPY:
        break;
    default:
        if (sk_function_arity(function) == 2)
            sk_call_rows<compiled>(user_functions, function, b, a, b);
        else
            sk_call_rows<compiled>(user_functions, function, b, b, b);
    }
}

template <sk_function_set compiled, bool fast>
SK_INLINE void run_step(const sk_user_function *user_functions, const places &self, sk_step step) {
    own_rows a, b, test;
    fetch<SK_STEP_B>(b, self, step);
    fetch<SK_STEP_A>(a, self, step);
    fetch<SK_STEP_TEST>(test, self, step);
    apply<compiled, fast>(user_functions, sk_step_function(step), a, b);
    if (sk_step_kind(step, SK_STEP_TEST)) {
#pragma unroll
        for (int i = 0; i < each; i++)
            b[i] = sk_copy_here(test[i] < 0.0f ? a[i] : b[i]);
    }
    sk_store_rows(register_at(self, sk_step_target(step)), b);
}

SK_INLINE sk_step read_step(const sk_step *from) {
    const uint4 words = __ldg((const uint4 *)from);
    return {words.x, {words.y, words.z, words.w}};
}

template <sk_function_set compiled, bool fast>
__global__ void __launch_bounds__(SK_BLOCK_ROWS / each)
    sk_register_global(const __grid_constant__ sk_evaluation evaluation, const sk_turn turn) {
    extern __shared__ float4 shared[];
    sk_await_turn(turn);
    const sk_programs &programs = evaluation.programs;
    const uint32_t item = blockIdx.x, block = sk_item_block(&evaluation, item);
    const sk_step *const steps = (const sk_step *)sk_item_code(&evaluation, item) + 1;
    const uint32_t count = steps[-1].head;
    if (count == 0)
        return;
    const uint32_t lane = threadIdx.x % SK_WARP, first = (threadIdx.x - lane) * (each / 4);
    places own = {(uint32_t)__cvta_generic_to_shared(shared + first + lane),
                  (const float4 *)sk_cases_column(&evaluation.cases, 0, block) + first + lane,
                  evaluation.cases.blocks};
    asm("" : "+r"(own.registers), "+l"(own.columns));
    const own_rows zeros = {};
    for (uint32_t i = 0; i < programs.slots; i++)
        sk_store_rows(register_at(own, i), zeros);
    const bool has_rows = 4 * first < sk_cases_rows_in(&evaluation.cases, block);
    for (uint32_t left = has_rows ? programs.iterations : 0; left > 0; left--) {
        sk_step next = read_step(steps);
#pragma unroll 2
        for (uint32_t i = 1; i <= count; i++) {
            const sk_step step = next;
            next = read_step(steps + i);
            run_step<compiled, fast>(programs.user_functions, own, step);
        }
    }
    __syncthreads();
    if (threadIdx.x < SK_WARP) {
        float rows[SK_LANE_ROWS];
        sk_load_rows(rows, shared + threadIdx.x);
        sk_warp_finish<compiled>(evaluation, item, block, rows);
    }
}

} // namespace

SK_KERNEL_BUILDS(sk_register);
