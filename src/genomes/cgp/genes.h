/* Cartesian GP, in one row.
 *
 * The genes are three for each node (function, first source, second source), then the output's
 * source, then the constants as float32. Sources number the inputs, the constants and the nodes, in
 * that order. */
#ifndef SK_GENOMES_CGP_GENES_H
#define SK_GENOMES_CGP_GENES_H

#include "eval/graph/graph.h"
#include "genomes/genome.h"

enum { SK_CGP_MAX_NODES = SK_GRAPH_MOST_NODES, SK_CGP_MAX_CONSTANTS = 1024, SK_CGP_NODE_GENES = 3 };

typedef struct {
    sk_function_list functions;
    uint32_t inputs, constants, nodes;
    uint32_t levels_back, levels_forward;
    uint32_t iterations; /* 0 if acyclic */
    bool self_loops, skip_inactive;
    float mutation, constant_range[2];
} sk_cgp_rules;

typedef struct {
    uint32_t items;
    sk_brood brood;
    sk_cgp_rules rules;
} sk_cgp_args;

/* The source that is node 0. */
SK_INLINE uint32_t sk_cgp_terminals(const sk_cgp_rules *rules) {
    return rules->inputs + rules->constants;
}

SK_INLINE uint32_t sk_cgp_output_gene(const sk_cgp_rules *rules) {
    return SK_CGP_NODE_GENES * rules->nodes;
}

SK_INLINE const uint32_t *sk_cgp_node(const uint32_t *genes, uint32_t node) {
    return genes + (size_t)SK_CGP_NODE_GENES * node;
}

/* The bits of the constant that is this source. */
SK_INLINE uint32_t sk_cgp_constant(const sk_cgp_rules *rules, const uint32_t *genes,
                                   uint32_t source) {
    return genes[sk_cgp_output_gene(rules) + 1 + source - rules->inputs];
}

/* Sets active[n] to 1 for each node that the output depends on, and to 0 for the others, and counts
 * the first kind. `queue` is room for a number a node. */
SK_INLINE uint32_t sk_cgp_find_active(const sk_cgp_rules *rules, const uint32_t *genes,
                                      uint16_t *active, uint16_t *queue) {
    const uint32_t terminals = sk_cgp_terminals(rules);
    for (uint32_t node = 0; node < rules->nodes; node++)
        active[node] = 0;
    uint32_t count = 1;
    queue[0] = (uint16_t)(genes[sk_cgp_output_gene(rules)] - terminals);
    active[queue[0]] = 1;
    for (uint32_t next = 0; next < count; next++) {
        const uint32_t *node = sk_cgp_node(genes, queue[next]);
        for (uint32_t i = 1; i <= sk_function_arity(node[0]); i++)
            if (node[i] >= terminals && !active[node[i] - terminals]) {
                active[node[i] - terminals] = 1;
                queue[count++] = (uint16_t)(node[i] - terminals);
            }
    }
    return count;
}

#endif
