/* Register code: the steps of step.h, interpreted as they are. A program begins with a step whose
 * head counts the steps after it. Then come those, and then padding of one step, which may be read.
 * Its `slots` are the registers, and only an operand b may be a constant. */
#ifndef SK_EVAL_REGISTER_REGISTER_H
#define SK_EVAL_REGISTER_REGISTER_H

#include "eval/form.h"

/* A GPU's thread works on so many rows at once. */
enum { SK_REGISTER_ROWS_EACH = 4 };

static inline uint32_t sk_register_stride(uint32_t steps) {
    return (steps + 2) * (sizeof(sk_step) / sizeof(sk_instruction));
}

SK_C_LINKAGE const sk_form sk_register_form;

#endif
