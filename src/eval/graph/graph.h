/* Graph code: numbered slots, first the nodes and then the leaves.
 *
 * With no iterations, each node runs once, in order, and reads only leaves and earlier nodes. With
 * them, all nodes start at zero, and each iteration reads only the values of the one before. */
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

SK_C_LINKAGE const sk_form sk_graph_form;

#endif
