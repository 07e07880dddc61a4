/* Cartesian GP, in one row.
 *
 * The genes are three for each node (function, first source, second source), then the output's
 * source, then the constants as float32, and then each node's own constant, if a function needs
 * one. Sources number the inputs, the constants and the nodes, in that order. */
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
    bool own_constants; /* each node has one */
    bool can_blend;     /* add, sub and mul_const are all allowed */
    float mutation, constant_range[2];
    float graft_mutation, prune_mutation, constant_mutation;
} sk_cgp_rules;

typedef struct {
    uint32_t items;
    sk_offspring offspring;
    sk_cgp_rules rules;
} sk_cgp_args;

/* The number of inputs and constants, which is also the source number of node 0. */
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

/* Where a node's own constant is among the genes. */
SK_INLINE uint32_t sk_cgp_own_gene(const sk_cgp_rules *rules, uint32_t node) {
    return sk_cgp_output_gene(rules) + 1 + rules->constants + node;
}

/* In place of a source: the node's own constant, and the number 1. */
enum { SK_CGP_OWN_CONSTANT = 1 << 30, SK_CGP_ONE };

SK_INLINE bool sk_cgp_has_constant(uint32_t function) {
    return SK_FUNCTION_RANGE(SK_CONST, SK_DIV_CONST) >> function & 1;
}

/* The bits of a source that is neither an input nor a node, as `node` reads it. */
SK_INLINE uint32_t sk_cgp_number(const sk_cgp_rules *rules, const uint32_t *genes, uint32_t node,
                                 uint32_t source) {
    if (source == SK_CGP_ONE)
        return sk_float_bits(1);
    return source == SK_CGP_OWN_CONSTANT ? genes[sk_cgp_own_gene(rules, node)]
                                         : sk_cgp_constant(rules, genes, source);
}

SK_INLINE bool sk_cgp_is_node(const sk_cgp_rules *rules, uint32_t source) {
    return source >= sk_cgp_terminals(rules) && source < SK_CGP_OWN_CONSTANT;
}

/* The call that a node makes. A function of one operand has that operand twice. */
typedef struct {
    uint32_t function, sources[2];
} sk_cgp_call;

/* Gives a node's call, with any shorthand written out. A node that passes a value on calls min,
 * which changes no bit. In a cyclic graph, a node counts iterations by adding 1 to itself. */
SK_INLINE sk_cgp_call sk_cgp_call_of(const sk_cgp_rules *rules, const uint32_t *genes,
                                     uint32_t node) {
    const uint32_t *own = sk_cgp_node(genes, node), function = own[0];
    sk_cgp_call call = {function, {own[1], own[sk_function_arity(function)]}};
    if (!(SK_SHORTHANDS >> function & 1))
        return call;
    call.function = SK_MINIMUM;
    if (function >= SK_ADD_CONST) {
        call.function = SK_ADD + (function - SK_ADD_CONST);
        call.sources[1] = SK_CGP_OWN_CONSTANT;
    } else if (function == SK_CONST) {
        call.sources[0] = call.sources[1] = SK_CGP_OWN_CONSTANT;
    } else if (function == SK_RECIP) {
        call.function = SK_DIV;
        call.sources[0] = SK_CGP_ONE;
    } else if (function == SK_ITERATION) {
        call.function = rules->iterations ? SK_ADD : SK_MINIMUM;
        call.sources[0] = rules->iterations ? sk_cgp_terminals(rules) + node : (uint32_t)SK_CGP_ONE;
        call.sources[1] = SK_CGP_ONE;
    }
    return call;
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
        for (uint32_t i = 1; i <= sk_operand_count(node[0]); i++)
            if (node[i] >= terminals && !active[node[i] - terminals]) {
                active[node[i] - terminals] = 1;
                queue[count++] = (uint16_t)(node[i] - terminals);
            }
    }
    return count;
}

#endif
