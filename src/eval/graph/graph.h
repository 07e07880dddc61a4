/* Graph code: numbered slots, first the nodes and then the leaves. In this form each node runs
 * once, in order, and reads only leaves and earlier nodes. */
#ifndef SK_EVAL_GRAPH_GRAPH_H
#define SK_EVAL_GRAPH_GRAPH_H

#include "eval/form.h"

/* Instruction 0 is {nodes + (leaves << 16), the output's slot}. Then come the nodes, each
 * {function, first slot + (second slot << 16)}, and then the leaves, each {kind, column or
 * constant's bits}. Instruction 1 + s gives slot s its value. */
enum { SK_GRAPH_COLUMN, SK_GRAPH_CONSTANT };

SK_INLINE uint32_t sk_graph_pair(uint32_t low, uint32_t high) { return low | high << 16; }
SK_INLINE uint32_t sk_graph_low(uint32_t pair) { return pair & 0xFFFF; }
SK_INLINE uint32_t sk_graph_high(uint32_t pair) { return pair >> 16; }

typedef struct {
    const sk_instruction *code; /* for each slot */
    uint32_t nodes, slots, output;
} sk_graph;

SK_INLINE sk_graph sk_graph_of(const sk_evaluation *evaluation, uint32_t item) {
    const sk_instruction *code = sk_item_code(evaluation, item), header = code[0];
    const uint32_t nodes = sk_graph_low(header.head);
    const sk_graph graph = {code + 1, nodes, nodes + sk_graph_high(header.head), header.operand};
    return graph;
}

#ifdef __CUDACC__

/* A leaf's value on the four rows of one quad of a block. */
SK_INLINE float4 sk_graph_leaf(sk_instruction leaf, const sk_cases &cases, uint32_t block,
                               uint32_t quad) {
    if (leaf.head == SK_GRAPH_COLUMN)
        return ((const float4 *)sk_cases_column(&cases, leaf.operand, block))[quad];
    const float value = sk_bits_float(leaf.operand);
    return make_float4(value, value, value, value);
}

#endif

SK_C_LINKAGE const sk_form sk_graph_form;

#endif
