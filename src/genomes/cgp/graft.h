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
} sk_cgp_editor;

SK_INLINE uint32_t *sk_cgp_own_constant(const sk_cgp_editor *self, uint32_t node) {
    return self->genes + sk_cgp_own_gene(self->rules, node);
}

/* Draws a link: a gene by which an active node, or the output, reads a source. */
SK_INLINE uint32_t sk_cgp_draw_link(const sk_cgp_editor *self) {
    const uint32_t drawn = sk_random_below(self->random, self->count + 1);
    const uint32_t node = self->queue[SK_MIN(drawn, self->count - 1)],
                   operands = sk_operand_count(sk_cgp_node(self->genes, node)[0]);
    if (drawn == self->count || operands == 0)
        return sk_cgp_output_gene(self->rules);
    return SK_CGP_NODE_GENES * node + 1 + sk_random_below(self->random, operands);
}

/* Bypasses a node: a link to it goes to one of its sources instead. */
SK_INLINE void sk_cgp_prune(const sk_cgp_editor *self) {
    const uint32_t link = sk_cgp_draw_link(self), terminals = sk_cgp_terminals(self->rules);
    if (self->genes[link] < terminals)
        return;
    const uint32_t *node = sk_cgp_node(self->genes, self->genes[link] - terminals);
    const uint32_t source = node[1 + sk_random_below(self->random, sk_function_arity(node[0]))];
    if (source >= terminals || link != sk_cgp_output_gene(self->rules))
        self->genes[link] = source;
}

SK_INLINE void sk_cgp_move(const sk_cgp_editor *self, uint32_t to, uint32_t from) {
    for (uint32_t i = 0; i < SK_CGP_NODE_GENES; i++)
        self->genes[SK_CGP_NODE_GENES * to + i] = sk_cgp_node(self->genes, from)[i];
    if (self->rules->own_constants)
        *sk_cgp_own_constant(self, to) = *sk_cgp_own_constant(self, from);
    self->active[to] = self->active[from];
}

/* Frees the place just before `reader`, and gives it. To do so it drops the nearest inactive node,
 * and moves the nodes between. The output counts as a reader after the last node. */
SK_INLINE uint32_t sk_cgp_free_place(const sk_cgp_editor *self, uint32_t reader) {
    const uint32_t nodes = self->rules->nodes, terminals = sk_cgp_terminals(self->rules);
    uint32_t spare = reader;
    for (uint32_t step = 1; spare >= nodes || self->active[spare]; step++)
        spare = step % 2 ? spare - step : spare + step;
    const uint32_t place = spare < reader ? reader - 1 : reader,
                   instead = sk_cgp_node(self->genes, spare)[1];
    for (uint32_t node = spare; node < place; node++)
        sk_cgp_move(self, node, node + 1);
    for (uint32_t node = spare; node > place; node--)
        sk_cgp_move(self, node, node - 1);
    self->active[place] = 1;
    const uint32_t low = terminals + SK_MIN(spare, place), high = terminals + SK_MAX(spare, place);
    for (uint32_t gene = 1; gene <= sk_cgp_output_gene(self->rules); gene++) {
        if (gene % SK_CGP_NODE_GENES == 0 && gene < sk_cgp_output_gene(self->rules))
            continue;
        const uint32_t source =
            self->genes[gene] == terminals + spare ? instead : self->genes[gene];
        if (source >= low && source <= high)
            self->genes[gene] = spare < place ? source - 1 : source + 1;
        else
            self->genes[gene] = source;
    }
    return place;
}

/* Draws an operand for a new node: an input or a constant, or as often an active node that comes
 * before `end`. */
SK_INLINE uint32_t sk_cgp_draw_operand(const sk_cgp_editor *self, uint32_t end) {
    const uint32_t terminals = sk_cgp_terminals(self->rules);
    uint32_t earlier = 0;
    for (uint32_t node = 0; node < end; node++)
        earlier += self->active[node];
    if (earlier == 0 || sk_random_chance(self->random, 0.5f))
        return sk_random_below(self->random, terminals);
    uint32_t node = 0;
    for (uint32_t skip = sk_random_below(self->random, earlier); !self->active[node] || skip > 0;
         node++)
        skip -= self->active[node];
    return terminals + node;
}

/* Sets a node's genes, and gives its source number. */
SK_INLINE uint32_t sk_cgp_set_node(const sk_cgp_editor *self, uint32_t node, uint32_t function,
                                   uint32_t first, uint32_t second) {
    uint32_t *genes = self->genes + (size_t)SK_CGP_NODE_GENES * node;
    genes[0] = function, genes[1] = first, genes[2] = second;
    return sk_cgp_terminals(self->rules) + node;
}

/* A link to x becomes one to f(x), f(x, y) or f(y, x). Where the functions allow, it may become x +
 * c y or x + c (y - z), with a small c, so that the output changes only a little. */
SK_INLINE void sk_cgp_graft(const sk_cgp_editor *self) {
    const sk_cgp_rules *rules = self->rules;
    const uint32_t drawn = sk_cgp_draw_link(self), way = sk_random_below(self->random, 4);
    const uint32_t count = rules->can_blend && way >= 2 ? way : 1;
    if (self->count + count > rules->nodes)
        return;
    uint32_t reader = drawn / SK_CGP_NODE_GENES;
    for (uint32_t i = 0; i < count; i++)
        reader = sk_cgp_free_place(self, reader) + 1;
    uint32_t *link = self->genes + (size_t)SK_CGP_NODE_GENES * reader + drawn % SK_CGP_NODE_GENES;
    const uint32_t stock = *link, first = reader - count;
    uint32_t scion = sk_cgp_draw_operand(self, first);
    const float factor = sk_random_unit(self->random) - 0.5f;
    if (count == 1) {
        const uint32_t function = sk_draw_function(&rules->functions, self->random);
        const bool swaps = sk_function_arity(function) == 2 && sk_random_chance(self->random, 0.5f);
        *link =
            sk_cgp_set_node(self, first, function, swaps ? scion : stock, swaps ? stock : scion);
        if (function == SK_MUL_CONST || function == SK_DIV_CONST)
            *sk_cgp_own_constant(self, first) = sk_float_bits(1 + factor);
        return;
    }
    if (count == SK_CGP_GRAFT_NODES)
        scion = sk_cgp_set_node(self, first, SK_SUB, scion, sk_cgp_draw_operand(self, first));
    scion = sk_cgp_set_node(self, reader - 2, SK_MUL_CONST, scion, scion);
    *sk_cgp_own_constant(self, reader - 2) = sk_float_bits(factor);
    *link = sk_cgp_set_node(self, reader - 1, SK_ADD, stock, scion);
}

/* Nudges the constant of an active node that has one. */
SK_INLINE void sk_cgp_tune(const sk_cgp_editor *self) {
    uint32_t count = 0, chosen = 0;
    for (uint32_t at = 0; at < self->count; at++)
        if (sk_cgp_has_constant(sk_cgp_node(self->genes, self->queue[at])[0]))
            chosen = sk_random_below(self->random, ++count) == 0 ? self->queue[at] : chosen;
    uint32_t *constant = sk_cgp_own_constant(self, chosen);
    if (count > 0)
        *constant = sk_float_bits(sk_nudge_constant(sk_bits_float(*constant), self->random));
}

/* Applies the mutations of this file, after those of single genes. `scratch` is two uint16_t for
 * each node. */
SK_INLINE void sk_cgp_mutate_links(const sk_cgp_rules *rules, const sk_offspring *offspring,
                                   uint32_t item, uint32_t *genes, uint16_t *scratch) {
    if (offspring->parents[2 * (size_t)item + 1] == SK_CLONE)
        return;
    sk_random random = sk_batch_random(&offspring->batch, item, SK_DRAW_LINKS);
    sk_cgp_editor self = {rules, genes, &random, scratch, scratch + rules->nodes, 0};
    self.count = sk_cgp_find_active(rules, genes, self.active, self.queue);
    if (sk_random_chance(&random, rules->constant_mutation))
        sk_cgp_tune(&self);
    if (sk_random_chance(&random, rules->prune_mutation)) {
        sk_cgp_prune(&self);
        self.count = sk_cgp_find_active(rules, genes, self.active, self.queue);
    }
    if (sk_random_chance(&random, rules->graft_mutation))
        sk_cgp_graft(&self);
}

SK_INLINE void sk_cgp_splice_item(const sk_cgp_args *args, uint32_t item, sk_team team) {
    const sk_offspring *offspring = &args->offspring;
    sk_cgp_mutate_links(&args->rules, offspring, item,
                        sk_pool_genes(&offspring->pool, sk_batch_index(&offspring->batch, item)),
                        (uint16_t *)team.scratch);
}

#endif
