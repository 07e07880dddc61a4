/* Which slot of graph code each node of a CGP genome gets. */
#ifndef SK_GENOMES_CGP_ARRANGE_H
#define SK_GENOMES_CGP_ARRANGE_H

#include "eval/cyclic/cyclic.h"
#include "genomes/cgp/genes.h"

/* Marks a node that is to be evaluated, and has no slot yet. */
enum { SK_CGP_WAITING = 0xFFFF };

SK_INLINE bool sk_cgp_commutes(uint32_t function) {
    return function == SK_ADD || function == SK_MUL;
}

SK_INLINE bool sk_cgp_is_costly(const uint32_t *genes, uint32_t node) {
    return sk_cgp_node(genes, node)[0] > SK_MUL;
}

/* Gives slots to the `count` waiting nodes of a cyclic graph, from the last, in the order that
 * cyclic.h asks for. `costly` of them cost more than a product. */
SK_INLINE void sk_cgp_chain(const sk_cgp_rules *rules, const uint32_t *genes, uint32_t count,
                            uint32_t costly, uint16_t *slot_of, uint16_t *node_in) {
    const uint32_t terminals = sk_cgp_terminals(rules), each = SK_CYCLIC_NODES_EACH;
    const uint32_t quota = SK_DIVIDE_UP(costly, (count - 1) / each + 1); /* for each thread group */
    uint32_t next_cheap = 0, next_costly = 0, taken = 0;
    for (uint32_t slot = count; slot-- > 0;) {
        const bool follows = slot + 1 < count && (slot + 1) % each > 0;
        taken = follows ? taken : 0;
        /* A costly node must go here if the slots before could not take them all within the quota.
         */
        const bool must = costly > quota * (slot / each) + slot % each,
                   may = must || (costly > 0 && taken < quota);
        uint32_t at = rules->nodes;
        const uint32_t *reader = sk_cgp_node(genes, follows ? node_in[slot + 1] : 0);
        for (uint32_t i = 1; follows && i <= 1u + sk_cgp_commutes(reader[0]); i++) {
            const uint32_t source = reader[i] - terminals;
            if (reader[i] >= terminals && slot_of[source] == SK_CGP_WAITING &&
                (sk_cgp_is_costly(genes, source) ? may : !must))
                at = source;
        }
        if (at == rules->nodes) {
            const bool wanted = must || (may && !follows);
            for (at = wanted ? next_costly : next_cheap;
                 slot_of[at] != SK_CGP_WAITING || sk_cgp_is_costly(genes, at) != wanted;)
                at++;
            next_costly = wanted ? at : next_costly;
            next_cheap = wanted ? next_cheap : at;
        }
        node_in[slot] = (uint16_t)at;
        slot_of[at] = (uint16_t)slot;
        taken += sk_cgp_is_costly(genes, at);
        costly -= sk_cgp_is_costly(genes, at);
    }
}

/* Gives slots to the nodes that are to be evaluated, and counts them. `slot_of` begins as whether
 * each is active. */
SK_INLINE uint32_t sk_cgp_arrange(const sk_cgp_rules *rules, const uint32_t *genes,
                                  uint16_t *slot_of, uint16_t *node_in) {
    uint32_t count = 0, costly = 0;
    for (uint32_t node = 0; node < rules->nodes; node++)
        if (slot_of[node] || !rules->skip_inactive) {
            node_in[count] = (uint16_t)node;
            slot_of[node] = (uint16_t)(rules->iterations ? (uint32_t)SK_CGP_WAITING : count);
            count++;
            costly += sk_cgp_is_costly(genes, node);
        }
    if (rules->iterations && count > 0)
        sk_cgp_chain(rules, genes, count, costly, slot_of, node_in);
    return count;
}

#endif
