/* The skeleton genome, as its problem and its evaluator see it. */
#ifndef SK_GENOMES_SKELETON_SKELETON_H
#define SK_GENOMES_SKELETON_SKELETON_H

#include "genomes/skeleton/genes.h"

/* A form and the rows to search on, in host memory. */
typedef struct {
    sk_skeleton_shape shape; /* its problem leaves `constants` and `part_nodes` to the genome */
    const sk_formula_node *nodes;
    uint32_t size, calls; /* its nodes, and those of them that are parts */
    const sk_constant_rule *rules;
    sk_fitted_rows rows; /* whose weights have a sum of 1 */
    uint32_t columns;
    sk_cases arguments; /* the parts', in float32, for the tree genome's operators to look at */
    const sk_function_limits *limits; /* the genome's, for each part */
} sk_skeleton;

extern const sk_genome_type sk_skeleton_genome;

/* Binds such a genome, in place of its type's call. The skeleton must outlive it. */
void sk_skeleton_bind(sk_genome *genome, sk_skeleton *skeleton);

#endif
