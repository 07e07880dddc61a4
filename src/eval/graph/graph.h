/* Graph code: numbered slots, first the nodes and then the leaves. In this form each node runs
 * once, in order, and reads only leaves and earlier nodes. */
#ifndef SK_EVAL_GRAPH_GRAPH_H
#define SK_EVAL_GRAPH_GRAPH_H

#include "eval/form.h"

/* Instruction 0 is {nodes + (leaves << 16), the output's slot}. Then come the nodes, each
 * {function, first slot + (second slot << 16)}, and then the leaves, each {kind, column or
 * constant's bits}. Instruction 1 + s gives slot s its value. */
enum { SK_GRAPH_COLUMN, SK_GRAPH_CONSTANT };

enum { SK_GRAPH_MOST_NODES = 4096 };

SK_INLINE uint32_t sk_graph_pair(uint32_t low, uint32_t high) { return low | high << 16; }
SK_INLINE uint32_t sk_graph_low(uint32_t pair) { return pair & 0xFFFF; }
SK_INLINE uint32_t sk_graph_high(uint32_t pair) { return pair >> 16; }

typedef struct {
    const sk_instruction *code; /* for each slot */
    uint32_t nodes, slots, output;
} sk_graph;

SK_INLINE sk_graph sk_graph_at(const sk_instruction *code) {
    const sk_instruction header = code[0];
    const uint32_t nodes = sk_graph_low(header.head);
    const sk_graph graph = {code + 1, nodes, nodes + sk_graph_high(header.head), header.operand};
    return graph;
}

SK_INLINE sk_graph sk_graph_of(const sk_evaluation *evaluation, uint32_t item) {
    return sk_graph_at(sk_item_code(evaluation, item));
}

/* A slot as an operand, where the value of node n is in register `registers[n]`. */
SK_INLINE sk_socket sk_graph_socket(sk_graph graph, const uint16_t *registers, uint32_t slot) {
    if (slot < graph.nodes)
        return sk_socket_of(SK_IN_REGISTER, registers[slot]);
    const sk_instruction leaf = graph.code[slot];
    return sk_socket_of(leaf.head == SK_GRAPH_COLUMN ? SK_IN_COLUMN : SK_IN_STEP, leaf.operand);
}

SK_INLINE sk_step sk_graph_step(sk_graph graph, const uint16_t *registers, uint32_t node,
                                uint32_t target) {
    const sk_instruction own = graph.code[node];
    return sk_step_make(
        own.head, target, sk_graph_socket(graph, registers, sk_graph_low(own.operand)),
        sk_graph_socket(graph, registers, sk_graph_high(own.operand)), SK_NO_OPERAND);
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
