/* Gate code on a CPU, with the accumulator in registers and the stack in scratch. */
#ifndef SK_EVAL_GATES_INTERPRET_H
#define SK_EVAL_GATES_INTERPRET_H

#include "eval/gates/bit_strip.h"

/* For the instructions that do not just combine the accumulator with `other`. */
SK_INLINE sk_bit_strip sk_gate_branch(uint32_t head, sk_bit_strip top, sk_bit_strip other,
                                      uint32_t **stack, sk_team team) {
    const bool swapped = (head & SK_STACK_ACTION) == SK_STACK_SWAPPED + SK_STACK_CALL;
    if (head >> 16 != SK_SELECT) {
        uint32_t *slot = *stack;
        *stack += sk_strip_words(team);
        if (swapped) {
            sk_bit_strip_store(slot, other, team);
            return top;
        }
        sk_bit_strip_store(slot, top, team);
        return other;
    }
    *stack -= sk_strip_words(team);
    const sk_bit_strip third = sk_bit_strip_load(*stack, team);
    if (head & SK_STACK_COLUMN)
        return sk_bit_strip_choose(other, third, top);
    if (swapped)
        return sk_bit_strip_choose(third, other, top);
    return sk_bit_strip_choose(top, third, other);
}

/* Gives a program's output. It needs a strip of scratch for each slot. */
SK_INLINE sk_bit_strip sk_gates_run(const sk_instruction *code, sk_truth_strip strip,
                                    sk_team team) {
    uint32_t *stack = (uint32_t *)team.scratch;
    sk_bit_strip top = sk_bit_strip_load(sk_truth_column(strip, code[1].operand), team);
    for (uint32_t at = 2, count = code[0].head; at <= count; at++) {
        const sk_instruction own = code[at];
        const uint32_t gate = own.head >> 16;
        if (gate == SK_NOT) {
            SK_EACH_WORD (i)
                top.at[i] = ~top.at[i];
            continue;
        }
        const bool pops = own.head & SK_STACK_POP;
        stack -= pops ? sk_strip_words(team) : 0;
        const uint32_t *column = sk_truth_column(strip, pops ? 0 : own.operand);
        const sk_bit_strip other = sk_bit_strip_load(pops ? stack : column, team);
        if (gate - SK_AND <= SK_NOR - SK_AND) {
            /* By De Morgan's laws, with no jump, which a CPU could not predict. */
            const uint32_t in = 0u - (gate == SK_OR || gate == SK_NOR),
                           out = 0u - (gate == SK_OR || gate == SK_NAND);
            SK_EACH_WORD (i)
                top.at[i] = ((top.at[i] ^ in) & (other.at[i] ^ in)) ^ out;
        } else if (gate == SK_XOR) {
            SK_EACH_WORD (i)
                top.at[i] ^= other.at[i];
        } else {
            top = sk_gate_branch(own.head, top, other, &stack, team);
        }
    }
    return top;
}

#endif
