/* Creating, crossing and mutating trees. One thread makes one tree. */
#ifndef SK_GENOMES_TREE_VARY_H
#define SK_GENOMES_TREE_VARY_H

#include "base/kernel.h"
#include "genomes/tree/nodes.h"

/* In a grown tree, the chance that a node below the root is a leaf before the depth demands it. */
#define SK_TREE_EARLY_LEAF 0.35f

SK_INLINE uint32_t sk_tree_draw_leaf(const sk_tree_rules *rules, sk_random *random) {
    if (sk_random_chance(random, rules->constant_share))
        return sk_float_bits(sk_draw_constant(rules->constant_range, random));
    return SK_TREE_INPUT + sk_random_below(random, rules->inputs);
}

/* Draws a tree of at most `room` nodes from the root down, and gives its size. It is written
 * backwards from `end`, if there is one; the same draws without `end` say how much room to make. */
SK_INLINE uint32_t sk_tree_draw(const sk_tree_rules *rules, sk_random *random, uint32_t depth,
                                bool full, uint32_t room, uint32_t *end) {
    uint32_t count = 0, open = 1, level = 1;
    uint32_t waiting = 0; /* bit l: a node at level l is still to come */
    for (; open > 0; count++) {
        const uint32_t function = sk_draw_function(&rules->functions, random);
        const uint32_t arity = sk_function_arity(function);
        const bool early = !full && level > 1 && sk_random_chance(random, SK_TREE_EARLY_LEAF);
        uint32_t node = SK_TREE_FUNCTION + function;
        if (early || level >= depth || count + open + arity > room) {
            node = sk_tree_draw_leaf(rules, random);
            open--;
            while (level > 0 && !(waiting >> level & 1))
                level--;
            waiting &= ~(1u << level);
        } else {
            open += arity - 1;
            level++;
            waiting |= (arity - 1) << level;
        }
        if (end)
            *(end - 1 - count) = node;
    }
    return count;
}

/* Replaces the `old` nodes at `start` with a new tree, and gives the new size of the whole. */
SK_INLINE uint32_t sk_tree_regrow(const sk_tree_rules *rules, sk_random *random, uint32_t depth,
                                  bool full, uint32_t *nodes, uint32_t size, uint32_t start,
                                  uint32_t old) {
    const uint32_t room = rules->max_nodes - (size - old), tail = size - start - old;
    sk_random rehearsal = *random;
    const uint32_t fresh = sk_tree_draw(rules, &rehearsal, depth, full, room, NULL);
    for (uint32_t i = 0; i < tail; i++) {
        const uint32_t at = start + (fresh < old ? i : tail - 1 - i);
        nodes[at + fresh] = nodes[at + old];
    }
    sk_tree_draw(rules, random, depth, full, room, nodes + start + fresh);
    return size - old + fresh;
}

typedef enum { SK_PICK_FUNCTION, SK_PICK_LEAF, SK_PICK_CONSTANT } sk_tree_kind;

SK_INLINE bool sk_tree_is(uint32_t node, sk_tree_kind kind) {
    return kind == SK_PICK_CONSTANT ? sk_tree_is_constant(node)
                                    : sk_tree_is_function(node) == (kind == SK_PICK_FUNCTION);
}

/* Any one node of a kind, with equal chances; the root if there is none. */
SK_INLINE uint32_t sk_tree_pick(const uint32_t *nodes, uint32_t size, sk_tree_kind kind,
                                sk_random *random) {
    uint32_t count = 0;
    for (uint32_t at = 0; at < size; at++)
        count += sk_tree_is(nodes[at], kind);
    uint32_t skip = sk_random_below(random, count), at = 0;
    while (at + 1 < size && !(sk_tree_is(nodes[at], kind) && skip-- == 0))
        at++;
    return at;
}

SK_INLINE uint32_t sk_tree_pick_subtree(const sk_tree_rules *rules, const uint32_t *nodes,
                                        uint32_t size, sk_random *random) {
    const bool function = sk_random_chance(random, rules->function_bias);
    return sk_tree_pick(nodes, size, function ? SK_PICK_FUNCTION : SK_PICK_LEAF, random);
}

SK_INLINE uint32_t sk_tree_copy(uint32_t *__restrict__ to, const uint32_t *__restrict__ from,
                                uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        to[i] = from[i];
    return count;
}

/* The mother, with one subtree replaced by one of the father's. A subtree that would not fit gives
 * way to one of its operands, so that crossover never fails. */
SK_INLINE uint32_t sk_tree_cross(const sk_tree_rules *rules, sk_random *random, uint32_t *child,
                                 const uint32_t *mother, uint32_t mother_size,
                                 const uint32_t *father, uint32_t father_size) {
    const uint32_t cut = sk_tree_pick_subtree(rules, mother, mother_size, random);
    const uint32_t old = sk_tree_span(mother, cut), room = rules->max_nodes - (mother_size - old);
    uint32_t root = sk_tree_pick_subtree(rules, father, father_size, random);
    uint32_t span = sk_tree_span(father, root);
    while (span > room) {
        const uint32_t last = sk_tree_span(father, root - 1);
        const bool first = last < span - 1 && sk_random_chance(random, 0.5f);
        root -= first ? 1 + last : 1;
        span = first ? span - 1 - last : last;
    }
    uint32_t size = sk_tree_copy(child, mother, cut + 1 - old);
    size += sk_tree_copy(child + size, father + root + 1 - span, span);
    return size + sk_tree_copy(child + size, mother + cut + 1, mother_size - cut - 1);
}

/* Draws one node again, keeping its number of operands. */
SK_INLINE uint32_t sk_tree_redraw(const sk_tree_rules *rules, sk_random *random, uint32_t node) {
    const uint32_t arity = sk_tree_arity(node);
    if (arity == 0)
        return sk_tree_draw_leaf(rules, random);
    for (;;) {
        const uint32_t function = sk_draw_function(&rules->functions, random);
        if (sk_function_arity(function) == arity)
            return SK_TREE_FUNCTION + function;
    }
}

SK_INLINE uint32_t sk_tree_mutate(const sk_tree_rules *rules, sk_random *random, uint32_t *nodes,
                                  uint32_t size) {
    if (sk_random_chance(random, rules->subtree_mutation)) {
        const uint32_t root = sk_random_below(random, size), old = sk_tree_span(nodes, root);
        const uint32_t depth = 1 + sk_random_below(random, rules->mutation_depth);
        size = sk_tree_regrow(rules, random, depth, false, nodes, size, root + 1 - old, old);
    }
    if (sk_random_chance(random, rules->point_mutation)) {
        const uint32_t at = sk_random_below(random, size);
        nodes[at] = sk_tree_redraw(rules, random, nodes[at]);
    }
    if (sk_random_chance(random, rules->constant_mutation)) {
        const uint32_t at = sk_tree_pick(nodes, size, SK_PICK_CONSTANT, random);
        if (sk_tree_is_constant(nodes[at]))
            nodes[at] = sk_float_bits(sk_nudge_constant(sk_bits_float(nodes[at]), random));
    }
    return size;
}

/* Sets a tree's size, and clears what is left of the slot's last tree or of `used` scratch nodes.
 */
SK_INLINE void sk_tree_settle(const sk_pool *pool, uint32_t index, uint32_t size, uint32_t used) {
    uint32_t *nodes = sk_pool_genes(pool, index);
    used = SK_MAX(used, pool->sizes[index]);
    for (uint32_t at = size; at < used; at++)
        nodes[at] = 0;
    pool->sizes[index] = size;
}

/* Ramped half-and-half: slots take the depths in turn, each once full and once grown. */
SK_INLINE void sk_tree_create_item(const sk_tree_args *args, uint32_t item, sk_team team) {
    (void)team;
    const sk_tree_rules *rules = &args->rules;
    const sk_brood *brood = &args->brood;
    const uint32_t index = sk_batch_index(&brood->batch, item), slot = item % brood->batch.size;
    const uint32_t depths = rules->initial_depth[1] - rules->initial_depth[0] + 1;
    sk_random random = sk_batch_random(&brood->batch, item, SK_DRAW_CREATE);
    const uint32_t size =
        sk_tree_regrow(rules, &random, rules->initial_depth[0] + slot / 2 % depths, slot % 2 == 0,
                       sk_pool_genes(&brood->pool, index), 0, 0, 0);
    sk_tree_settle(&brood->pool, index, size, 0);
}

SK_INLINE void sk_tree_breed_item(const sk_tree_args *args, uint32_t item, sk_team team) {
    (void)team;
    const sk_tree_rules *rules = &args->rules;
    const sk_brood *brood = &args->brood;
    const sk_pool *before = &brood->before;
    const uint32_t index = sk_batch_index(&brood->batch, item);
    const uint32_t mother = brood->parents[2 * (size_t)item];
    const uint32_t father = brood->parents[2 * (size_t)item + 1];
    uint32_t *child = sk_pool_genes(&brood->pool, index);
    sk_random random = sk_batch_random(&brood->batch, item, SK_DRAW_BREED);
    const uint32_t used =
        father != SK_CLONE && sk_random_chance(&random, rules->crossover)
            ? sk_tree_cross(rules, &random, child, sk_pool_genes(before, mother),
                            before->sizes[mother], sk_pool_genes(before, father),
                            before->sizes[father])
            : sk_tree_copy(child, sk_pool_genes(before, mother), before->sizes[mother]);
    const uint32_t size = father == SK_CLONE ? used : sk_tree_mutate(rules, &random, child, used);
    sk_tree_settle(&brood->pool, index, size, used);
}

#endif
