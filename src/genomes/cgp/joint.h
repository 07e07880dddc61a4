/* The kernels that CGP needs besides its usual ones, when one graph gives several numbers. */
#ifndef SK_GENOMES_CGP_JOINT_H
#define SK_GENOMES_CGP_JOINT_H

#include "genomes/cgp/outputs.h"
#include "genomes/cgp/vary.h"

typedef struct {
    uint32_t items;
    sk_offspring offspring;
    sk_cgp_rules rules;
    uint32_t outputs, swapped;
} sk_cgp_joint_args;

/* The usual kernels take the later outputs' genes for constants, so these are then made again.
 * `inherited` has the parent's, or is NULL if all are to be drawn. */
SK_INLINE void sk_cgp_vary_outputs(const sk_cgp_joint_args *args, uint32_t item,
                                   const uint32_t *inherited, uint32_t *genes) {
    const sk_cgp_rules *rules = &args->rules;
    const bool clone = inherited && args->offspring.parents[2 * (size_t)item + 1] == SK_CLONE;
    sk_random random = sk_batch_random(&args->offspring.batch, item, SK_DRAW_LINKS);
    for (uint32_t output = 1; output < args->outputs; output++) {
        const bool is_drawn = !inherited || (!clone && sk_random_chance(&random, rules->mutation));
        genes[sk_cgp_gene_of_output(rules, output)] =
            is_drawn ? sk_cgp_draw_gene(rules, sk_cgp_output_gene(rules), &random)
                     : inherited[output - 1];
    }
}

SK_INLINE uint32_t *sk_cgp_joint_genes(const sk_cgp_joint_args *args, uint32_t item) {
    return sk_pool_genes(&args->offspring.pool, sk_batch_index(&args->offspring.batch, item));
}

SK_INLINE void sk_cgp_create_outputs_item(const sk_cgp_joint_args *args, uint32_t item,
                                          sk_team team) {
    (void)team;
    if (!sk_is_bred(&args->offspring, item))
        sk_cgp_vary_outputs(args, item, NULL, sk_cgp_joint_genes(args, item));
}

SK_INLINE void sk_cgp_breed_outputs_item(const sk_cgp_joint_args *args, uint32_t item,
                                         sk_team team) {
    (void)team;
    const sk_offspring *offspring = &args->offspring;
    const uint32_t *parent =
        sk_pool_genes(&offspring->before, offspring->parents[2 * (size_t)item]);
    sk_cgp_vary_outputs(args, item, parent + sk_cgp_gene_of_output(&args->rules, 1),
                        sk_cgp_joint_genes(args, item));
}

SK_INLINE void sk_cgp_swap_outputs_item(const sk_cgp_joint_args *args, uint32_t item,
                                        sk_team team) {
    (void)team;
    sk_swap_genes(sk_cgp_joint_genes(args, item), sk_cgp_output_gene(&args->rules),
                  sk_cgp_gene_of_output(&args->rules, args->swapped));
}

/* A node that outputs share counts once, in the size and in the work. It needs two uint16_t of
 * scratch for each node. */
SK_INLINE void sk_cgp_count_nodes_item(const sk_cgp_joint_args *args, uint32_t item, sk_team team) {
    const sk_offspring *offspring = &args->offspring;
    uint16_t *readers = (uint16_t *)team.scratch;
    const uint32_t size = sk_cgp_count_readers(&args->rules, sk_cgp_joint_genes(args, item),
                                               args->outputs, readers, readers + args->rules.nodes);
    offspring->pool.sizes[sk_batch_index(&offspring->batch, item)] = size;
    offspring->programs.work[item] =
        (uint64_t)size * SK_MAX(args->rules.iterations, 1) * offspring->cases.rows;
}

#ifndef __CUDACC__
/* The genome, with one output or several. */
typedef struct {
    sk_genome genome;
    sk_cgp_rules rules;
    bool cyclic;
    sk_node *functions, *constant_range;
} sk_cgp;

/* Gives a genome that is bound as for one output as many as its signature has. It must be the first
 * of an array of two, and the second becomes its `of_first_output`. */
void sk_cgp_join(sk_cgp *self);
#endif

#endif
