/* Stack code as a GPU runs it: a step is an instruction with one jump for both its action and the
 * place of its operand. */
#ifndef SK_EVAL_STACK_STEPS_CUH
#define SK_EVAL_STACK_STEPS_CUH

#include "eval/rows.cuh"
#include "eval/stack/stack.h"

namespace sk_stack_steps {

using lane_rows = float[SK_LANE_ROWS];

/* A step is an action plus a place. The commonest actions have code of their own for each place. */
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

/* The head for a lane that has no instruction. It decodes to PAUSE. */
constexpr uint32_t NO_HEAD = PAUSE - APPLY;

/* A warp's registers. Only the lean builds have room for `held`, the value last pushed. */
struct machine {
    lane_rows top, held;
    bool holding; /* that value is not in shared memory yet */
    const float4 *columns;
    uint32_t stack; /* an address in shared memory */
};

/* The lanes decode a run of instructions together. `holding` is on entry as before the run, and on
 * return as after it. */
template <bool holds> SK_INLINE uint32_t decode(uint32_t head, bool *holding) {
    const uint32_t action = head & SK_STACK_ACTION;
    const uint32_t loads = __ballot_sync(SK_ALL_LANES, action == SK_STACK_LOAD);
    const uint32_t pops = __ballot_sync(SK_ALL_LANES, head & SK_STACK_POP);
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
    step = action == SK_STACK_LOAD ? (held || !holds ? SPILL_AND_LOAD : LOAD) : step;
    return head & (SK_STACK_COLUMN | SK_STACK_CONSTANT | SK_STACK_POP) ? step + place
                                                                       : APPLY + action;
}

} // namespace sk_stack_steps

#endif
