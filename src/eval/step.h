/* Straight-line code: what register genomes lower to, and what every form is compiled from.
 *
 * Registers start at zero. The steps run in order, as many times as there are iterations, and the
 * output is then in register 0. */
#ifndef SK_EVAL_STEP_H
#define SK_EVAL_STEP_H

#include "base/functions.h"

/* A function for steps alone, whose value is its operand. */
enum { SK_STEP_COPY = SK_FUNCTION_COUNT };

/* What an operand is: a register's number, a column's, or the bits of a constant. */
typedef enum {
    SK_NO_SOCKET = 0,
    SK_IN_REGISTER = 1,
    SK_IN_COLUMN = 2,
    SK_IN_STEP = 4
} sk_socket_kind;

typedef struct {
    uint32_t kind, value;
} sk_socket;

enum { SK_STEP_A, SK_STEP_B, SK_STEP_TEST, SK_STEP_OPERANDS };

/* target = function(a, b), where a function of one operand takes b. A step with a test is skipped
 * on rows where that is below zero, and its target is also its a. An operand that is not read is
 * all zeros, so that steps that do the same have the same bits. */
typedef struct __attribute__((aligned(16))) {
    uint32_t head; /* 6 bits of function, 3 of kind for each operand, and from bit 16 the target */
    uint32_t operands[SK_STEP_OPERANDS];
} sk_step;

SK_INLINE uint32_t sk_step_function(sk_step step) { return step.head & 63; }
SK_INLINE uint32_t sk_step_target(sk_step step) { return step.head >> 16; }

/* A kind's bit in a head. */
SK_INLINE uint32_t sk_step_flag(uint32_t operand, uint32_t kind) {
    return kind << (6 + 3 * operand);
}

SK_INLINE uint32_t sk_step_kind(sk_step step, uint32_t operand) {
    return step.head >> (6 + 3 * operand) & 7;
}

SK_INLINE sk_socket sk_socket_of(uint32_t kind, uint32_t value) {
    const sk_socket operand = {kind, kind ? value : 0};
    return operand;
}

#define SK_NO_OPERAND sk_socket_of(SK_NO_SOCKET, 0)

/* It leaves out an `a` that is not read. */
SK_INLINE sk_step sk_step_make(uint32_t function, uint32_t target, sk_socket a, sk_socket b,
                               sk_socket test) {
    if (!test.kind && sk_function_arity(function) == 1)
        a = SK_NO_OPERAND;
    const sk_step step = {function | sk_step_flag(SK_STEP_A, a.kind) |
                              sk_step_flag(SK_STEP_B, b.kind) |
                              sk_step_flag(SK_STEP_TEST, test.kind) | target << 16,
                          {a.value, b.value, test.value}};
    return step;
}

SK_INLINE bool sk_steps_equal(sk_step a, sk_step b) {
    return ((a.head ^ b.head) | (a.operands[0] ^ b.operands[0]) | (a.operands[1] ^ b.operands[1]) |
            (a.operands[2] ^ b.operands[2])) == 0;
}

#endif
