/* The tree genome, for a genome that has trees within it. */
#ifndef SK_GENOMES_TREE_TREE_H
#define SK_GENOMES_TREE_TREE_H

#include "genomes/tree/nodes.h"

extern const sk_genome_type sk_tree_genome;

/* Of a genome of that type, once it is configured. */
const sk_tree_rules *sk_tree_rules_of(const sk_genome *genome);

#endif
