/* CGP with several outputs. The genes of those after the first come after all that genes.h lists,
 * so code for one output can read such a genome too. */
#ifndef SK_GENOMES_CGP_OUTPUTS_H
#define SK_GENOMES_CGP_OUTPUTS_H

#include "genomes/cgp/genes.h"

/* With the number of outputs, it gives the number of genes. */
SK_INLINE uint32_t sk_cgp_gene_of_output(const sk_cgp_rules *rules, uint32_t output) {
    return output == 0
               ? sk_cgp_output_gene(rules)
               : sk_cgp_own_gene(rules, rules->own_constants ? rules->nodes : 0) + output - 1;
}

SK_INLINE bool sk_cgp_is_output_gene(const sk_cgp_rules *rules, uint32_t gene) {
    return gene == sk_cgp_output_gene(rules) || gene >= sk_cgp_gene_of_output(rules, 1);
}

SK_INLINE uint32_t sk_cgp_add_reader(const sk_cgp_rules *rules, uint32_t source, uint16_t *readers,
                                     uint16_t *queue, uint32_t count) {
    if (source >= sk_cgp_terminals(rules) && readers[source - sk_cgp_terminals(rules)]++ == 0)
        queue[count++] = (uint16_t)(source - sk_cgp_terminals(rules));
    return count;
}

/* Counts the outputs and the active nodes' operands that read each node, and gives the number of
 * active nodes. `queue` is room for a number a node. */
SK_INLINE uint32_t sk_cgp_count_readers(const sk_cgp_rules *rules, const uint32_t *genes,
                                        uint32_t outputs, uint16_t *readers, uint16_t *queue) {
    uint32_t count = 0;
    for (uint32_t node = 0; node < rules->nodes; node++)
        readers[node] = 0;
    for (uint32_t output = 0; output < outputs; output++)
        count = sk_cgp_add_reader(rules, genes[sk_cgp_gene_of_output(rules, output)], readers,
                                  queue, count);
    for (uint32_t next = 0; next < count; next++) {
        const uint32_t *node = sk_cgp_node(genes, queue[next]);
        for (uint32_t i = 1; i <= sk_operand_count(node[0]); i++)
            count = sk_cgp_add_reader(rules, node[i], readers, queue, count);
    }
    return count;
}

#endif
