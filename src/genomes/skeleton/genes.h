/* A skeleton is a user's form: a formula with constants to fit, and perhaps with unknown parts. An
 * individual has the constants' float64 values in each group, and a tree for each part.
 *
 * The constants are the named ones, and then the numbers of the trees in their order. A tree keeps
 * a float32 copy of each of its numbers, since that is what the tree genome's operators read. */
#ifndef SK_GENOMES_SKELETON_GENES_H
#define SK_GENOMES_SKELETON_GENES_H

#include "base/constraints.h"
#include "genomes/skeleton/fit.h"
#include "genomes/tree/nodes.h"

enum { SK_MOST_PARTS = 8 };

/* What an individual needs before it has a fitness. */
enum { SK_IS_FITTED, SK_IS_CREATED, SK_HAS_NEW_PART, SK_NEEDS_NEW_VALUES };

/* The genes begin with this. Then come `constants` values for each group, and then for each part
 * its size and `part_nodes` nodes. */
typedef struct __attribute__((may_alias)) {
    sk_constant_set varies;
    uint32_t need, constants; /* the second counts those in use */
} sk_skeleton_head;

/* All that creating and breeding must know of a form. */
typedef struct {
    uint32_t named, constants; /* the second is the most; further numbers are not fitted */
    uint32_t groups, parts, part_nodes;
    /* For each part: its arguments, and where they begin among the cases' inputs. */
    uint32_t arguments[SK_MOST_PARTS], first_input[SK_MOST_PARTS];
    sk_constant_set must_vary, may_vary; /* the second has the first, and the parts' numbers */
} sk_skeleton_shape;

SK_INLINE sk_skeleton_head *sk_head_of(const uint32_t *genes) { return (sk_skeleton_head *)genes; }

SK_INLINE sk_float64_gene *sk_gene_values(const sk_skeleton_shape *shape, const uint32_t *genes,
                                          uint32_t group) {
    return (sk_float64_gene *)(sk_head_of(genes) + 1) + (size_t)group * shape->constants;
}

/* A part's size, which its nodes follow. */
SK_INLINE uint32_t *sk_part_of(const sk_skeleton_shape *shape, const uint32_t *genes,
                               uint32_t part) {
    return (uint32_t *)sk_gene_values(shape, genes, shape->groups) +
           (size_t)part * (shape->part_nodes + 1);
}

/* How many of the first `count` nodes of a tree are numbers. */
SK_INLINE uint32_t sk_count_numbers(const uint32_t *nodes, uint32_t count) {
    uint32_t numbers = 0;
    for (uint32_t at = 0; at < count; at++)
        numbers += sk_tree_is_constant(nodes[at]);
    return numbers;
}

/* The constant that is a part's first number. It may be past the last that is fitted. */
SK_INLINE uint32_t sk_first_number(const sk_skeleton_shape *shape, const uint32_t *genes,
                                   uint32_t part) {
    uint32_t first = shape->named;
    for (uint32_t earlier = 0; earlier < part; earlier++) {
        const uint32_t *tree = sk_part_of(shape, genes, earlier);
        first += sk_count_numbers(tree + 1, tree[0]);
    }
    return first;
}

#endif
