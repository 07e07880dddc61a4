/* Stack code on the GPU. A warp runs one program, so it never diverges, over one block of rows, so
 * one decoding serves 512 of them. The accumulator is in registers, and the stack in shared
 * memory. */
#include "eval/stack/stack.h"

#include "eval/builds.h"
#include "eval/stack/threaded.cuh"
#include "eval/warp.cuh"

namespace {

using namespace sk_stack_steps;

constexpr uint32_t slot_bytes = SK_BLOCK_ROWS * sizeof(float);
constexpr int resident_blocks = 12; /* which leaves a thread 80 registers */

/* A column's operand is its distance in blocks. */
template <uint32_t place> SK_INLINE void fetch(lane_rows &to, machine &self, uint32_t operand) {
    if constexpr (place == COLUMN) {
        const float4 *column; /* computed here, and not before the jump */
        asm volatile("mad.wide.u32 %0, %1, %2, %3;"
                     : "=l"(column)
                     : "r"(operand), "n"(slot_bytes), "l"(self.columns));
        __builtin_assume(__isGlobal(column));
        sk_load_rows(to, column);
    } else if constexpr (place == STACKED) {
        self.stack -= slot_bytes;
        sk_load_rows(to, (const float4 *)__cvta_shared_to_generic(self.stack));
    } else {
#pragma unroll
        for (float &value : to)
            value = sk_copy_here(sk_bits_float(operand));
    }
}

template <uint32_t place> SK_INLINE void spill_and_load(machine &self, uint32_t operand) {
    sk_store_rows((float4 *)__cvta_shared_to_generic(self.stack), self.top);
    self.stack += slot_bytes;
    fetch<place>(self.top, self, operand);
}

#define COMBINE_CASES(id, name, operands, ...)                                                     \
    case id:                                                                                       \
        if constexpr ((operands) == 2)                                                             \
            sk_apply_rows<id, rest, fast>(top, top, other);                                        \
        else                                                                                       \
            sk_apply_rows<id, any_operands ? rest : 0, fast>(top, top, top);                       \
        break;                                                                                     \
    case SK_STACK_SWAPPED + id:                                                                    \
        sk_apply_rows<id, (operands) == 2 ? rest : 0, fast>(top, other, top);                      \
        break;

/* Applies one of the rarer functions: of two operands, or with `any_operands` also of one. */
template <sk_function_set compiled, bool fast, bool any_operands>
SK_INLINE void combine(const sk_user_function *user_functions, uint32_t head, lane_rows &top,
                       const lane_rows &other) {
    constexpr sk_function_set rest = compiled & ~SK_COMMONEST;
    switch (head & SK_STACK_ACTION) {
        SK_FUNCTIONS(COMBINE_CASES)
    case SK_STACK_CALL:
        sk_call_rows<compiled>(user_functions, head >> 16, top, top, other);
        break;
    case SK_STACK_SWAPPED + SK_STACK_CALL:
        sk_call_rows<compiled>(user_functions, head >> 16, top, other, top);
        break;
    default:
        __builtin_unreachable();
    }
}

/* Both of the next two run the instructions that the lanes hold, from lane `i` until NO_HEAD. */
template <bool fast>
SK_INLINE void run_lean(machine &self, sk_instruction instructions, uint32_t i) {
    const uint32_t steps = min(decode<true>(instructions.head, &self.holding), APPLY);
    threaded_run run = {instructions.operand, __shfl_down_sync(SK_ALL_LANES, steps, 1), i - 1,
                        __shfl_sync(SK_ALL_LANES, steps, i)};
    for (;;) {
        lane_rows other;
        run_threaded(self, run, other);
        const uint32_t head = __shfl_sync(SK_ALL_LANES, instructions.head, run.lane);
        if (head == NO_HEAD)
            return;
        combine<SK_ARITHMETIC, fast, true>(nullptr, head, self.top, other);
    }
}

#define AT_PLACE(action, place, then)                                                              \
    case action + place:                                                                           \
        fetch<place>(other, self, operand);                                                        \
        then;

#define AT_EACH_PLACE(action, then)                                                                \
    AT_PLACE(action, COLUMN, then)                                                                 \
    AT_PLACE(action, CONSTANT, then)                                                               \
    AT_PLACE(action, STACKED, then)

#define ARITHMETIC_CASES(action, id, a, b)                                                         \
    AT_EACH_PLACE(action, (sk_apply_rows<id, compiled, fast>(self.top, a, b)); continue)

#define APPLY_CASE(id, name, operands, ...)                                                        \
    case APPLY + id:                                                                               \
        sk_apply_rows<id, (operands) == 1 ? compiled : 0, fast>(self.top, self.top, self.top);     \
        continue;

/* Where costly functions are common, leaving the threaded code for each costs more than that
 * saves. So here all steps share one switch. */
template <sk_function_set compiled, bool fast>
SK_INLINE void run_full(const sk_user_function *user_functions, machine &self,
                        sk_instruction instructions, uint32_t i) {
    const uint32_t steps = decode<false>(instructions.head, &self.holding);
    uint32_t next = __shfl_sync(SK_ALL_LANES, steps, i);
    for (;; i++) {
        const uint32_t step = next, operand = __shfl_sync(SK_ALL_LANES, instructions.operand, i);
        next = __shfl_sync(SK_ALL_LANES, steps, i + 1);
        lane_rows other;
        switch (step) {
            ARITHMETIC_CASES(ADD, SK_ADD, self.top, other)
            ARITHMETIC_CASES(SUBTRACT, SK_SUB, self.top, other)
            ARITHMETIC_CASES(SUBTRACT_FROM, SK_SUB, other, self.top)
            ARITHMETIC_CASES(MULTIPLY, SK_MUL, self.top, other)
            AT_EACH_PLACE(COMBINE, break)
            SK_FUNCTIONS(APPLY_CASE)
        case APPLY + SK_STACK_CALL:
            sk_call_rows<compiled>(user_functions,
                                   __shfl_sync(SK_ALL_LANES, instructions.head, i) >> 16, self.top,
                                   self.top, self.top);
            continue;
        case SPILL_AND_LOAD + COLUMN:
            spill_and_load<COLUMN>(self, operand);
            continue;
        case SPILL_AND_LOAD + CONSTANT:
            spill_and_load<CONSTANT>(self, operand);
            continue;
        case PAUSE:
            asm volatile(""); /* keeps the exit's copies here, and not before every jump */
            return;
        default:
            __builtin_unreachable();
        }
        combine<compiled, fast, false>(
            user_functions, __shfl_sync(SK_ALL_LANES, instructions.head, i), self.top, other);
    }
}

/* Gives a lane its own value back. The compiler then keeps that in a register, where it would
 * otherwise work it out again at every step. */
template <typename T> SK_INLINE T kept(T value) {
    return __shfl_sync(SK_ALL_LANES, value, threadIdx.x);
}

/* `coming` has a lane's instruction among the first, which begin with the program's `count`. */
template <sk_function_set compiled, bool fast>
SK_INLINE void run_program(const sk_evaluation &evaluation, machine &self,
                           const sk_instruction *code, sk_instruction coming, uint32_t count) {
    const uint32_t lane = threadIdx.x, first = __shfl_sync(SK_ALL_LANES, coming.operand, 1);
    if (__shfl_sync(SK_ALL_LANES, coming.head, 1) & SK_STACK_COLUMN)
        fetch<COLUMN>(self.top, self, first * evaluation.cases.blocks);
    else
        fetch<CONSTANT>(self.top, self, first);
    constexpr uint32_t run = SK_WARP - 1; /* the last lane always has a pause */
    for (uint32_t start = 0; start <= count; start += run) {
        const bool live = lane < run && start + lane >= 2 && start + lane <= count;
        const sk_instruction instructions = {
            live ? coming.head : NO_HEAD,
            kept(coming.operand * (coming.head & SK_STACK_COLUMN ? evaluation.cases.blocks : 1))};
        if constexpr (compiled == SK_ARITHMETIC)
            run_lean<fast>(self, instructions, start ? 0 : 2);
        else
            run_full<compiled, fast>(evaluation.programs.user_functions, self, instructions,
                                     start ? 0 : 2);
        if (start + run <= count)
            coming = code[SK_MIN(start + run + lane, evaluation.programs.stride - 1)];
    }
}

template <sk_function_set compiled, bool fast>
__global__ void __launch_bounds__(SK_BLOCK_THREADS, resident_blocks)
    sk_stack_global(const __grid_constant__ sk_evaluation evaluation, const sk_turn turn) {
    extern __shared__ float4 shared[];
    sk_await_turn(turn);
    const uint32_t row = sk_warp_row(), warp = blockIdx.x * blockDim.y + row, lane = threadIdx.x;
    const uint32_t programs = evaluation.count;
    if (warp >= programs * evaluation.blocks)
        return;
    /* Two warps run one program on neighbouring blocks of rows, so they end together, and fetch the
     * same machine code. Any odd block comes last. */
    const bool is_paired = warp < programs * (evaluation.blocks & ~1u);
    const uint32_t unit = is_paired ? warp / 2 : warp, program = unit % programs,
                   own_block = is_paired ? unit / programs * 2 + warp % 2 : unit / programs;
    const uint32_t item = own_block * programs + program,
                   block = evaluation.first_block + own_block;
    const sk_instruction *code = sk_program_code(&evaluation.programs, evaluation.first + program);
    const sk_instruction coming = code[SK_MIN(lane, evaluation.programs.stride - 1)];
    const uint32_t count = __shfl_sync(SK_ALL_LANES, coming.head, 0);
    if (count == 0)
        return;
    machine self;
    self.holding = false;
    self.columns = (const float4 *)kept(
        (uintptr_t)((const float4 *)sk_cases_column(&evaluation.cases, 0, block) + lane));
    self.stack = __cvta_generic_to_shared(shared + lane) + row * turn.scratch;
    run_program<compiled, fast>(evaluation, self, code, coming, count);
    sk_warp_finish<compiled>(evaluation, item, block, self.top);
}

} // namespace

SK_KERNEL_BUILDS(sk_stack);
