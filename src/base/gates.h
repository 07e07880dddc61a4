/* What gates do, to 64 cases at once. The engines have code of their own: see eval/gates. */
#ifndef SK_BASE_GATES_H
#define SK_BASE_GATES_H

#include "base/functions.h"

/* `operands` has as many as the gate takes. */
static inline uint64_t sk_gate_apply(uint32_t gate, const uint64_t *operands) {
    switch (gate) {
    case SK_AND:
        return operands[0] & operands[1];
    case SK_OR:
        return operands[0] | operands[1];
    case SK_NAND:
        return ~(operands[0] & operands[1]);
    case SK_NOR:
        return ~(operands[0] | operands[1]);
    case SK_XOR:
        return operands[0] ^ operands[1];
    case SK_NOT:
        return ~operands[0];
    default:
        return (operands[0] & operands[1]) | (~operands[0] & operands[2]);
    }
}

/* The same for a gate of one operand or two, as a table: bit a + 2 * b is its output. */
SK_INLINE uint32_t sk_gate_table(uint32_t gate) { return 0x5617E8u >> 4 * (gate - SK_AND) & 15; }

#endif
