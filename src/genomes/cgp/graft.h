/* Mutations of an acyclic graph's active part. Mutating genes one by one can seldom add to a
 * program without breaking it; these splice new nodes into a link, or take one out. */
#ifndef SK_GENOMES_CGP_GRAFT_H
#define SK_GENOMES_CGP_GRAFT_H

#include "base/kernel.h"
#include "genomes/cgp/genes.h"

/* A graft is at most so many nodes. */
enum { SK_CGP_GRAFT_NODES = 3 };

typedef struct {
    const sk_cgp_rules *rules;
    uint32_t *genes;
    sk_random *random;
    uint16_t *active, *queue; /* see sk_cgp_find_active() */
    uint32_t count;
} sk_cgp_surgery;

SK_INLINE uint32_t *sk_cgp_own_constant(const sk_cgp_surgery *own, uint32_t node) {
    return own->genes + sk_cgp_own_gene(own->rules, node);
}

/* A gene by which an active node, or the output, reads a source. */
SK_INLINE uint32_t sk_cgp_draw_link(const sk_cgp_surgery *own) {
    const uint32_t drawn = sk_random_below(own->random, own->count + 1);
    const uint32_t node = own->queue[SK_MIN(drawn, own->count - 1)],
                   operands = sk_operand_count(sk_cgp_node(own->genes, node)[0]);
    if (drawn == own->count || operands == 0)
        return sk_cgp_output_gene(own->rules);
    return SK_CGP_NODE_GENES * node + 1 + sk_random_below(own->random, operands);
}

/* A link to a node goes to one of that node's sources instead. */
SK_INLINE void sk_cgp_prune(const sk_cgp_surgery *own) {
    const uint32_t link = sk_cgp_draw_link(own), terminals = sk_cgp_terminals(own->rules);
    if (own->genes[link] < terminals)
        return;
    const uint32_t *node = sk_cgp_node(own->genes, own->genes[link] - terminals);
    const uint32_t source = node[1 + sk_random_below(own->random, sk_function_arity(node[0]))];
    if (source >= terminals || link != sk_cgp_output_gene(own->rules))
        own->genes[link] = source;
}

SK_INLINE void sk_cgp_move(const sk_cgp_surgery *own, uint32_t to, uint32_t from) {
    for (uint32_t i = 0; i < SK_CGP_NODE_GENES; i++)
        own->genes[SK_CGP_NODE_GENES * to + i] = sk_cgp_node(own->genes, from)[i];
    if (own->rules->own_constants)
        *sk_cgp_own_constant(own, to) = *sk_cgp_own_constant(own, from);
    own->active[to] = own->active[from];
}

/* Gives up the inactive node that is nearest to `reader`, and moves those between, so that the
 * place just before the reader is free. Gives that place. The output is a reader after the last
 * node. */
SK_INLINE uint32_t sk_cgp_make_room(const sk_cgp_surgery *own, uint32_t reader) {
    const uint32_t nodes = own->rules->nodes, terminals = sk_cgp_terminals(own->rules);
    uint32_t spare = reader;
    for (uint32_t step = 1; spare >= nodes || own->active[spare]; step++)
        spare = step % 2 ? spare - step : spare + step;
    const uint32_t place = spare < reader ? reader - 1 : reader,
                   instead = sk_cgp_node(own->genes, spare)[1];
    for (uint32_t node = spare; node < place; node++)
        sk_cgp_move(own, node, node + 1);
    for (uint32_t node = spare; node > place; node--)
        sk_cgp_move(own, node, node - 1);
    own->active[place] = 1;
    const uint32_t low = terminals + SK_MIN(spare, place), high = terminals + SK_MAX(spare, place);
    for (uint32_t gene = 1; gene <= sk_cgp_output_gene(own->rules); gene++) {
        if (gene % SK_CGP_NODE_GENES == 0 && gene < sk_cgp_output_gene(own->rules))
            continue;
        const uint32_t source = own->genes[gene] == terminals + spare ? instead : own->genes[gene];
        if (source >= low && source <= high)
            own->genes[gene] = spare < place ? source - 1 : source + 1;
        else
            own->genes[gene] = source;
    }
    return place;
}

/* An input or a constant, or as often an active node that comes before `end`. */
SK_INLINE uint32_t sk_cgp_draw_scion(const sk_cgp_surgery *own, uint32_t end) {
    const uint32_t terminals = sk_cgp_terminals(own->rules);
    uint32_t earlier = 0;
    for (uint32_t node = 0; node < end; node++)
        earlier += own->active[node];
    if (earlier == 0 || sk_random_chance(own->random, 0.5f))
        return sk_random_below(own->random, terminals);
    uint32_t node = 0;
    for (uint32_t skip = sk_random_below(own->random, earlier); !own->active[node] || skip > 0;
         node++)
        skip -= own->active[node];
    return terminals + node;
}

/* Gives the node as a source. */
SK_INLINE uint32_t sk_cgp_set_node(const sk_cgp_surgery *own, uint32_t node, uint32_t function,
                                   uint32_t first, uint32_t second) {
    uint32_t *genes = own->genes + (size_t)SK_CGP_NODE_GENES * node;
    genes[0] = function, genes[1] = first, genes[2] = second;
    return sk_cgp_terminals(own->rules) + node;
}

/* A link to x becomes one to f(x), f(x, y) or f(y, x); or where the functions allow, to x + c y or
 * x + c (y - z), with a c so small that selection can feel its way. */
SK_INLINE void sk_cgp_graft(const sk_cgp_surgery *own) {
    const sk_cgp_rules *rules = own->rules;
    const uint32_t drawn = sk_cgp_draw_link(own), way = sk_random_below(own->random, 4);
    const uint32_t count = rules->can_blend && way >= 2 ? way : 1;
    if (own->count + count > rules->nodes)
        return;
    uint32_t reader = drawn / SK_CGP_NODE_GENES;
    for (uint32_t i = 0; i < count; i++)
        reader = sk_cgp_make_room(own, reader) + 1;
    uint32_t *link = own->genes + (size_t)SK_CGP_NODE_GENES * reader + drawn % SK_CGP_NODE_GENES;
    const uint32_t stock = *link, first = reader - count;
    uint32_t scion = sk_cgp_draw_scion(own, first);
    const float factor = sk_random_unit(own->random) - 0.5f;
    if (count == 1) {
        const uint32_t function = sk_draw_function(&rules->functions, own->random);
        const bool swaps = sk_function_arity(function) == 2 && sk_random_chance(own->random, 0.5f);
        *link = sk_cgp_set_node(own, first, function, swaps ? scion : stock, swaps ? stock : scion);
        if (function == SK_MUL_CONST || function == SK_DIV_CONST)
            *sk_cgp_own_constant(own, first) = sk_float_bits(1 + factor);
        return;
    }
    if (count == SK_CGP_GRAFT_NODES)
        scion = sk_cgp_set_node(own, first, SK_SUB, scion, sk_cgp_draw_scion(own, first));
    scion = sk_cgp_set_node(own, reader - 2, SK_MUL_CONST, scion, scion);
    *sk_cgp_own_constant(own, reader - 2) = sk_float_bits(factor);
    *link = sk_cgp_set_node(own, reader - 1, SK_ADD, stock, scion);
}

/* Nudges the constant of an active node that has one. */
SK_INLINE void sk_cgp_tune(const sk_cgp_surgery *own) {
    uint32_t count = 0, chosen = 0;
    for (uint32_t at = 0; at < own->count; at++)
        if (sk_cgp_has_constant(sk_cgp_node(own->genes, own->queue[at])[0]))
            chosen = sk_random_below(own->random, ++count) == 0 ? own->queue[at] : chosen;
    uint32_t *constant = sk_cgp_own_constant(own, chosen);
    if (count > 0)
        *constant = sk_float_bits(sk_nudge_constant(sk_bits_float(*constant), own->random));
}

/* After the genes have mutated. `scratch` is two uint16_t for each node. */
SK_INLINE void sk_cgp_operate(const sk_cgp_rules *rules, const sk_offspring *offspring,
                              uint32_t item, uint32_t *genes, uint16_t *scratch) {
    if (offspring->parents[2 * (size_t)item + 1] == SK_CLONE)
        return;
    sk_random random = sk_batch_random(&offspring->batch, item, SK_DRAW_SURGERY);
    sk_cgp_surgery own = {rules, genes, &random, scratch, scratch + rules->nodes, 0};
    own.count = sk_cgp_find_active(rules, genes, own.active, own.queue);
    if (sk_random_chance(&random, rules->constant_mutation))
        sk_cgp_tune(&own);
    if (sk_random_chance(&random, rules->prune_mutation)) {
        sk_cgp_prune(&own);
        own.count = sk_cgp_find_active(rules, genes, own.active, own.queue);
    }
    if (sk_random_chance(&random, rules->graft_mutation))
        sk_cgp_graft(&own);
}

SK_INLINE void sk_cgp_splice_item(const sk_cgp_args *args, uint32_t item, sk_team team) {
    const sk_offspring *offspring = &args->offspring;
    sk_cgp_operate(&args->rules, offspring, item,
                   sk_pool_genes(&offspring->pool, sk_batch_index(&offspring->batch, item)),
                   (uint16_t *)team.scratch);
}

#endif
