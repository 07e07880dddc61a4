/* Gate code: stack code whose functions are gates, over bit columns. A row's loss is 1 if the
 * output is wrong. SK_BRANCHES leaves its first operand on the stack and its second in the
 * accumulator, and SK_SELECT takes both as its second. */
#ifndef SK_EVAL_GATES_GATES_H
#define SK_EVAL_GATES_GATES_H

#include "eval/sampler.h"
#include "eval/stack/stack.h"

/* Checking every case of more inputs would take too long. */
enum { SK_MOST_TRUTH_INPUTS = 40 };

/* The most stack slots that any program needs. */
enum { SK_MOST_GATE_SLOTS = 19 };

/* This many inputs vary within a block of the truth table, and the block's number gives the
 * rest. */
enum { SK_INNER_INPUTS = 13 };

/* A Boolean function, as gate code that computes it. Case c has bit i of c as input i. */
typedef struct __attribute__((aligned(64))) {
    uint32_t columns[SK_INNER_INPUTS + 2][SK_BIT_BLOCK_WORDS]; /* the inner inputs; false; true */
    sk_instruction code[2 * SK_MOST_TRUTH_INPUTS];
    uint32_t inputs, slots;
} sk_truth_table;

SK_C_LINKAGE const sk_form sk_gate_form;

#ifndef __CUDACC__
#include "base/arena.h"

/* Makes cases from a truth table whose code, inputs and slots are set, and which must outlive them.
 * They are all of its cases if there are no more than `rows`, and otherwise `rows` random ones for
 * each generation. */
sk_status sk_truth_cases(sk_cases *cases, sk_truth_table *table, uint32_t rows, sk_arena *arena,
                         sk_error *err);
#endif

#endif
