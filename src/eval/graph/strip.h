/* Graph code on the CPU: each node is one tile over a strip of rows. */
#ifndef SK_EVAL_GRAPH_STRIP_H
#define SK_EVAL_GRAPH_STRIP_H

#include "eval/block.h"
#include "eval/graph/graph.h"

/* The values of a graph's slots on some rows of a block, each `pitch` floats after the last. */
typedef struct {
    uint32_t block;
    size_t start, rows, pitch;
} sk_graph_strip;

static inline void sk_graph_load_leaves(sk_graph graph, const sk_cases *cases, sk_graph_strip strip,
                                        float *values) {
    for (uint32_t slot = graph.nodes; slot < graph.slots; slot++) {
        const sk_instruction leaf = graph.code[slot];
        float *to = values + slot * strip.pitch;
        if (leaf.head == SK_GRAPH_COLUMN)
            memcpy(to, sk_cases_column(cases, leaf.operand, strip.block) + strip.start,
                   strip.rows * sizeof *to);
        else
            for (size_t row = 0; row < strip.rows; row += SK_TILE_STEP)
                sk_constant_operand(to + row, leaf.operand);
    }
}

/* `to` may be `from`. */
static inline void sk_graph_run_nodes(sk_graph graph, const sk_programs *programs,
                                      sk_graph_strip strip, const float *from, float *to,
                                      const sk_tiles *tiles) {
    for (uint32_t slot = 0; slot < graph.nodes; slot++) {
        const sk_instruction node = graph.code[slot];
        sk_tile_apply(tiles, programs, node.head, to + slot * strip.pitch,
                      sk_column_operand(from + sk_graph_low(node.operand) * strip.pitch),
                      sk_column_operand(from + sk_graph_high(node.operand) * strip.pitch),
                      strip.rows);
    }
}

#endif
