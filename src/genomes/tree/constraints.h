/* The kernels that only a job with constraints launches. */
#ifndef SK_GENOMES_TREE_CONSTRAINTS_H
#define SK_GENOMES_TREE_CONSTRAINTS_H

#include "genomes/tree/nodes.h"

/* After breeding, or after creating: varies and repairs trees by their units, if there are any. */
void sk_tree_respect_units(const sk_genome *genome, sk_engine *engine, sk_tree_args args,
                           bool were_created);

/* After fitting: holds trees to all of the job's constraints. */
void sk_tree_apply_constraints(const sk_genome *genome, sk_engine *engine, sk_tree_args args);

#endif
