/* Stack code on the GPU. A warp runs one program, so it never diverges, over one block of rows, so
 * one decoding serves 512 of them. Loads from columns and from shared memory are the bottleneck, so
 * the accumulator is in registers. The lean builds have registers to spare, and keep the value last
 * pushed there too. */
#include "eval/stack/stack.h"

#include "eval/builds.h"
#include "eval/warp.cuh"

namespace {

using lane_rows = float[SK_LANE_ROWS];
constexpr uint32_t slot_quads = SK_BLOCK_ROWS / 4;
constexpr int resident_blocks = 12; /* which leaves a thread 80 registers */

/* A step is an instruction as this kernel runs it, with one jump: an action of these, plus where
 * the operand is. The commonest actions have code of their own for each such place. */
enum : uint32_t { COLUMN, CONSTANT, HELD, STACKED, PLACES };
enum : uint32_t {
    ADD = 0,
    SUBTRACT = PLACES,
    SUBTRACT_FROM = 2 * PLACES,
    MULTIPLY = 3 * PLACES,
    COMBINE = 4 * PLACES, /* by any other function of two operands, or one of the job's own */
    LOAD = 5 * PLACES,
    SPILL_AND_LOAD = LOAD + 2,
    APPLY = SPILL_AND_LOAD + 2, /* plus a function of one operand */
    PAUSE = APPLY + SK_STACK_SWAPPED
};

/* The lanes decode a run of instructions together. `holding` says whether the value last pushed is
 * still in registers: on entry before the run, and on return after it. */
template <bool holds> SK_INLINE uint32_t decode(uint32_t head, bool live, bool *holding) {
    const uint32_t action = head & SK_STACK_ACTION;
    const uint32_t loads = __ballot_sync(SK_ALL_LANES, live && action == SK_STACK_LOAD);
    const uint32_t pops = __ballot_sync(SK_ALL_LANES, live && head & SK_STACK_POP);
    const uint32_t earlier = (1u << threadIdx.x) - 1;
    const bool held =
        holds && ((loads | pops) & earlier ? (loads & earlier) > (pops & earlier) : *holding);
    *holding = loads | pops ? loads > pops : *holding;
    const uint32_t place = head & SK_STACK_POP ? (held ? HELD : STACKED)
                                               : (head & SK_STACK_CONSTANT ? CONSTANT : COLUMN);
    const uint32_t function = action - (action >= SK_STACK_SWAPPED ? SK_STACK_SWAPPED : 0);
    uint32_t step = COMBINE;
    step = function == SK_ADD ? ADD : step;
    step = function == SK_MUL ? MULTIPLY : step;
    step = function == SK_SUB ? (action == SK_SUB ? SUBTRACT : SUBTRACT_FROM) : step;
    step = action == SK_STACK_LOAD ? (held ? SPILL_AND_LOAD : LOAD) : step;
    step =
        head & (SK_STACK_COLUMN | SK_STACK_CONSTANT | SK_STACK_POP) ? step + place : APPLY + action;
    return live ? step : PAUSE;
}

template <bool holds> struct machine {
    lane_rows top, held;
    const float4 *columns;
    float4 *stack;
};

/* A column's operand is its distance in blocks. */
template <uint32_t place, bool holds>
SK_INLINE void fetch(lane_rows &to, machine<holds> &self, uint32_t operand) {
    if constexpr (place == COLUMN) {
        const float4 *column; /* computed in one instruction, and not before the jump */
        asm volatile("mad.wide.u32 %0, %1, %2, %3;"
                     : "=l"(column)
                     : "r"(operand), "n"(SK_BLOCK_ROWS * sizeof(float)), "l"(self.columns));
        __builtin_assume(__isGlobal(column));
        sk_load_rows(to, column);
    } else if constexpr (place == STACKED) {
        self.stack -= slot_quads;
        sk_load_rows(to, self.stack);
    } else {
#pragma unroll
        for (int i = 0; i < SK_LANE_ROWS; i++)
            to[i] = sk_copy_here(place == HELD && holds ? self.held[i] : sk_bits_float(operand));
    }
}

template <bool spill, uint32_t place, bool holds>
SK_INLINE void load(machine<holds> &self, uint32_t operand) {
    if constexpr (spill || !holds) {
        sk_store_rows(self.stack, holds ? self.held : self.top);
        self.stack += slot_quads;
    }
#pragma unroll
    for (int i = 0; i < SK_LANE_ROWS; i++)
        self.held[i] = self.top[i];
    fetch<place>(self.top, self, operand);
}

#define AT_PLACE(action, place, then)                                                              \
    case action + place:                                                                           \
        fetch<place>(other, self, operand);                                                        \
        then;

#define AT_EACH_PLACE(action, then)                                                                \
    AT_PLACE(action, COLUMN, then)                                                                 \
    AT_PLACE(action, CONSTANT, then)                                                               \
    AT_PLACE(action, HELD, then)                                                                   \
    AT_PLACE(action, STACKED, then)

#define ARITHMETIC_CASES(action, id, a, b)                                                         \
    AT_EACH_PLACE(action, (sk_apply_rows<id, compiled, fast>(self.top, a, b)); continue)

#define APPLY_CASE(id, name, operands, ...)                                                        \
    case APPLY + id:                                                                               \
        sk_apply_rows<id, (operands) == 1 ? compiled : 0, fast>(self.top, self.top, self.top);     \
        continue;

#define COMBINE_CASES(id, name, operands, ...)                                                     \
    case id:                                                                                       \
        sk_apply_rows<id, (operands) == 2 ? rest : 0, fast>(top, top, other);                      \
        break;                                                                                     \
    case SK_STACK_SWAPPED + id:                                                                    \
        sk_apply_rows<id, (operands) == 2 ? rest : 0, fast>(top, other, top);                      \
        break;

template <sk_function_set compiled, bool fast>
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

/* Runs the steps that the lanes hold, from lane `i` until a PAUSE. */
template <sk_function_set compiled, bool fast>
SK_INLINE void run_steps(const sk_user_function *user_functions,
                         machine<compiled == SK_ARITHMETIC> &self, uint32_t steps,
                         sk_instruction instructions, uint32_t i) {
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
        case LOAD + COLUMN:
            load<false, COLUMN>(self, operand);
            continue;
        case LOAD + CONSTANT:
            load<false, CONSTANT>(self, operand);
            continue;
        case SPILL_AND_LOAD + COLUMN:
            load<true, COLUMN>(self, operand);
            continue;
        case SPILL_AND_LOAD + CONSTANT:
            load<true, CONSTANT>(self, operand);
            continue;
        case PAUSE:
            asm volatile(""); /* keeps the exit's copies here, and not before every jump */
            return;
        default:
            __builtin_unreachable();
        }
        combine<compiled, fast>(user_functions, __shfl_sync(SK_ALL_LANES, instructions.head, i),
                                self.top, other);
    }
}

template <sk_function_set compiled, bool fast>
__global__ void __launch_bounds__(SK_BLOCK_THREADS, resident_blocks)
    sk_stack_global(const __grid_constant__ sk_evaluation evaluation, const sk_turn turn) {
    extern __shared__ float4 shared[];
    sk_await_turn(turn);
    const uint32_t row = sk_warp_row(), item = blockIdx.x * blockDim.y + row, lane = threadIdx.x;
    if (item >= evaluation.count * evaluation.blocks)
        return;
    const uint32_t block = sk_item_block(&evaluation, item), last = evaluation.programs.stride - 1;
    const sk_instruction *code = sk_item_code(&evaluation, item);
    sk_instruction coming = code[SK_MIN(lane, last)];
    const uint32_t count = __shfl_sync(SK_ALL_LANES, coming.head, 0);
    if (count == 0)
        return;

    constexpr bool holds = compiled == SK_ARITHMETIC;
    machine<holds> self;
    self.columns = (const float4 *)sk_cases_column(&evaluation.cases, 0, block) + lane;
    self.stack = shared + row * (turn.scratch / sizeof(float4)) + lane;
    const uint32_t first = __shfl_sync(SK_ALL_LANES, coming.operand, 1);
    if (__shfl_sync(SK_ALL_LANES, coming.head, 1) & SK_STACK_COLUMN)
        fetch<COLUMN>(self.top, self, first * evaluation.cases.blocks);
    else
        fetch<CONSTANT>(self.top, self, first);
    bool holding = false;
    constexpr uint32_t run = SK_WARP - 1; /* the last lane always has a pause */
    for (uint32_t start = 0; start <= count; start += run) {
        sk_instruction instructions = coming;
        coming = code[SK_MIN(start + run + lane, last)];
        instructions.operand *= instructions.head & SK_STACK_COLUMN ? evaluation.cases.blocks : 1;
        const bool live = lane < run && start + lane >= 2 && start + lane <= count;
        run_steps<compiled, fast>(evaluation.programs.user_functions, self,
                                  decode<holds>(instructions.head, live, &holding), instructions,
                                  start ? 0 : 2);
    }
    sk_warp_finish<compiled>(evaluation, item, block, self.top);
}

} // namespace

SK_KERNEL_BUILDS(sk_stack);
