#include "genomes/tree/constraints.h"

#include "genomes/tree/constraints.cu"

static sk_launch shape_for(const sk_genome *genome, uint32_t items) {
    return (sk_launch){items, 40 * (uint64_t)genome->words, 1,
                       sk_constraint_scratch(genome->words)};
}

void sk_tree_respect_units(const sk_genome *genome, sk_engine *engine, sk_tree_args args,
                           bool were_created) {
    const sk_function_set products = 1 << SK_MUL | 1 << SK_DIV;
    if (args.offspring.cases.constraints.rank > 0 && (genome->allowed & products) == products)
        sk_engine_launch(engine, were_created ? &sk_tree_mend_created : &sk_tree_mend_bred,
                         shape_for(genome, args.items), &args);
}

void sk_tree_apply_constraints(const sk_genome *genome, sk_engine *engine, sk_tree_args args) {
    sk_engine_launch(engine, &sk_tree_constrain, shape_for(genome, args.items),
                     &(sk_constrain_args){args.items, args, genome->limits});
}
