/* A batch as a plug-in sees it, and the kernels that lay it out and take its values. */
#ifndef SK_EVALUATORS_PLUGIN_BATCH_H
#define SK_EVALUATORS_PLUGIN_BATCH_H

#include "evaluators/values.h"
#include "genomes/objective.h"

/* Each array has an entry for each item. Clones are laid out too, and their values ignored. */
typedef struct {
    uint32_t *genes; /* the field's quads */
    double *values;
    uint32_t *seeds, *wanted;
} sk_plugin_batch;

typedef struct {
    uint32_t items;
    sk_objective_args objective_args;
    sk_goals goals;
    uint32_t demes, size; /* of the whole run */
    sk_plugin_batch plugin_batch;
} sk_plugin_batch_args;

SK_INLINE double *sk_values_of(const sk_plugin_batch_args *args, uint32_t item) {
    return args->plugin_batch.values +
           (size_t)item * (args->goals.objectives + args->goals.constraints);
}

SK_INLINE void sk_pack_plugin_batch_item(const sk_plugin_batch_args *args, uint32_t item,
                                         sk_team team) {
    const sk_batch *batch = &args->objective_args.batch;
    const uint32_t quads = args->objective_args.field.quads,
                   *genes = sk_item_genes(&args->objective_args, item);
    SK_TEAM_FOR (quad, team, quads)
        sk_quad_put(args->plugin_batch.genes + (size_t)item * quads * 4, quad,
                    sk_quad_of(genes, quad));
    SK_TEAM_FOR (i, team, args->goals.objectives + args->goals.constraints)
        sk_values_of(args, item)[i] = (double)NAN;
    if (team.lane > 0)
        return;
    args->plugin_batch.wanted[item] = !sk_is_clone(&args->objective_args, item);
    args->plugin_batch.seeds[item] = sk_evaluation_seed(
        batch->seed, sk_evaluation_number(batch->generation, args->demes,
                                          batch->members[item / batch->size].deme, args->size,
                                          sk_batch_slot(batch, item)));
}

SK_INLINE void sk_unpack_plugin_batch_item(const sk_plugin_batch_args *args, uint32_t item,
                                           sk_team team) {
    if (sk_is_clone(&args->objective_args, item))
        return;
    (void)team;
    sk_pool_set_values(&args->objective_args.pool,
                       sk_batch_index(&args->objective_args.batch, item), args->goals,
                       sk_values_of(args, item));
}

#endif
