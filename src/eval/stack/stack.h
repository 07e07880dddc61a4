/* Stack code: an accumulator, with a few slots below it.
 *
 * Instruction 0 holds the number of instructions after it, in its head. Each of those combines the
 * accumulator with one operand: a column, a constant, or the value popped from the stack. */
#ifndef SK_EVAL_STACK_STACK_H
#define SK_EVAL_STACK_STACK_H

#include "eval/form.h"

/* A head is an action plus a source. An action is a built-in function f, for f(accumulator,
 * operand); SK_STACK_SWAPPED + f, for f(operand, accumulator); or SK_STACK_LOAD, which pushes the
 * accumulator (unless it is the first instruction) and replaces it with the operand. Gates and the
 * job's own functions have the f of SK_STACK_CALL, and their numbers in the head's upper half. */
enum {
    SK_STACK_CALL = SK_FUNCTION_COUNT,
    SK_STACK_SWAPPED = SK_FUNCTION_COUNT + 1,
    SK_STACK_LOAD = 2 * SK_STACK_SWAPPED,
    SK_STACK_ACTION = 0xFF,
    SK_STACK_COLUMN = 1 << 8,
    SK_STACK_CONSTANT = 1 << 9,
    SK_STACK_POP = 1 << 10
};

SK_INLINE uint32_t sk_stack_action(uint32_t function) {
    return function < SK_FIRST_GATE ? function : SK_STACK_CALL | function << 16;
}

SK_C_LINKAGE const sk_form sk_stack_form;

#endif
