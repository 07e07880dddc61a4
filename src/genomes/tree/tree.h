/* The tree genome. */
#ifndef SK_GENOMES_TREE_TREE_H
#define SK_GENOMES_TREE_TREE_H

#include "genomes/genome.h"

extern const sk_genome_type sk_tree_genome;

#endif
