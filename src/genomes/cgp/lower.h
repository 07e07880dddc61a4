/* CGP genomes to graph code, with only the nodes and terminals that are to be evaluated. */
#ifndef SK_GENOMES_CGP_LOWER_H
#define SK_GENOMES_CGP_LOWER_H

#include "base/kernel.h"
#include "genomes/cgp/arrange.h"

/* The place of a terminal among the `count` leaves so far, to which it is added if it is new. */
SK_INLINE uint32_t sk_cgp_leaf(const sk_cgp_rules *rules, const uint32_t *genes, uint32_t node,
                               uint32_t source, sk_instruction *leaves, uint32_t *count) {
    const bool input = source < rules->inputs;
    const sk_instruction leaf = {(uint32_t)(input ? SK_GRAPH_COLUMN : SK_GRAPH_CONSTANT),
                                 input ? source : sk_cgp_number(rules, genes, node, source)};
    for (uint32_t i = 0; i < *count; i++)
        if (leaves[i].head == leaf.head && leaves[i].operand == leaf.operand)
            return i;
    leaves[*count] = leaf;
    return (*count)++;
}

/* Whether `other` must give the same values: it has the same output, and the same genes in the
 * `count` active nodes. */
SK_INLINE bool sk_cgp_acts_alike(const sk_cgp_rules *rules, const uint32_t *genes,
                                 const uint32_t *other, const uint16_t *active, uint32_t count) {
    if (genes[sk_cgp_output_gene(rules)] != other[sk_cgp_output_gene(rules)])
        return false;
    for (uint32_t at = 0; at < count; at++) {
        const uint32_t *node = sk_cgp_node(genes, active[at]),
                       *twin = sk_cgp_node(other, active[at]);
        if (node[0] != twin[0] ||
            (sk_cgp_has_constant(node[0]) &&
             sk_cgp_number(rules, genes, active[at], SK_CGP_OWN_CONSTANT) !=
                 sk_cgp_number(rules, other, active[at], SK_CGP_OWN_CONSTANT)))
            return false;
        for (uint32_t i = 1; i <= sk_operand_count(node[0]); i++) {
            const bool constant = node[i] >= rules->inputs && node[i] < sk_cgp_terminals(rules);
            if (node[i] != twin[i] || (constant && sk_cgp_constant(rules, genes, node[i]) !=
                                                       sk_cgp_constant(rules, other, node[i])))
                return false;
        }
    }
    return true;
}

/* Needs two uint16_t of scratch for each node. */
SK_INLINE void sk_cgp_lower_item(const sk_cgp_args *args, uint32_t item, sk_team team) {
    const sk_cgp_rules *rules = &args->rules;
    const sk_offspring *offspring = &args->offspring;
    const uint32_t index = sk_batch_index(&offspring->batch, item),
                   terminals = sk_cgp_terminals(rules);
    const uint32_t *genes = sk_pool_genes(&offspring->pool, index);
    uint16_t *slot_of = (uint16_t *)team.scratch, *node_in = slot_of + rules->nodes;
    const uint32_t size = offspring->pool.sizes[index] =
        sk_cgp_find_active(rules, genes, slot_of, node_in);
    const uint32_t parent = offspring->parents ? offspring->parents[2 * (size_t)item] : 0;
    if (offspring->parents &&
        sk_cgp_acts_alike(rules, genes, sk_pool_genes(&offspring->before, parent), node_in, size)) {
        sk_offspring_inherit(offspring, item, parent);
        return;
    }
    const uint32_t nodes = sk_cgp_arrange(rules, genes, slot_of, node_in);
    uint32_t leaves = 0;
    sk_instruction *code = sk_program_code(&offspring->programs, item);
    for (uint32_t slot = 0; slot < nodes; slot++) {
        const sk_cgp_call call = sk_cgp_call_of(rules, genes, node_in[slot]);
        uint32_t operands[2];
        for (uint32_t i = 0; i < 2; i++) {
            const uint32_t source = i == 0 ? call.sources[0] : call.sources[1];
            operands[i] = sk_cgp_is_node(rules, source)
                              ? slot_of[source - terminals]
                              : nodes + sk_cgp_leaf(rules, genes, node_in[slot], source,
                                                    code + 1 + nodes, &leaves);
        }
        const bool swap = sk_cgp_commutes(call.function) && operands[1] + 1 == slot;
        const sk_instruction instruction = {call.function,
                                            swap ? sk_graph_pair(operands[1], operands[0])
                                                 : sk_graph_pair(operands[0], operands[1])};
        code[1 + slot] = instruction;
    }
    const sk_instruction header = {sk_graph_pair(nodes, leaves),
                                   slot_of[genes[sk_cgp_output_gene(rules)] - terminals]};
    code[0] = header;
    offspring->programs.work[item] =
        (uint64_t)nodes * SK_MAX(rules->iterations, 1) * offspring->cases.rows;
}

#endif
