/* An objective is a problem's kernels for vectors, and the tables that they read. It is to a vector
 * what a form and columns are to a program. */
#ifndef SK_GENOMES_OBJECTIVE_H
#define SK_GENOMES_OBJECTIVE_H

#include "base/cover.h"
#include "genomes/genome.h"

enum { SK_OBJECTIVE_TABLES = 3, SK_OBJECTIVE_PARAMETERS = 6 };

/* What an objective's kernels are given. An item is an individual. */
typedef struct {
    uint32_t items;
    sk_batch batch;
    sk_pool pool;
    const uint32_t *parents, *renewed; /* see sk_offspring */
    sk_field field;
    uint32_t local_search; /* how much, in the problem's own steps */
    /* The problem names their places. */
    const void *tables[SK_OBJECTIVE_TABLES];
    int64_t parameters[SK_OBJECTIVE_PARAMETERS];
} sk_objective_args;

/* A clone has its parent's fitness already, and is left as it is. */
SK_INLINE bool sk_is_clone(const sk_objective_args *args, uint32_t item) {
    return args->parents && args->parents[2 * item + 1] == SK_CLONE;
}

/* For a kernel that memory holds back: what was bred last is still in the cache. */
SK_INLINE uint32_t sk_last_first(const sk_objective_args *args, uint32_t item) {
    return args->items - 1 - item;
}

SK_INLINE bool sk_was_created(const sk_objective_args *args, uint32_t item) {
    return args->renewed ? args->renewed[args->batch.members[item / args->batch.size].local]
                         : !args->parents;
}

SK_INLINE uint32_t *sk_item_genes(const sk_objective_args *args, uint32_t item) {
    return sk_pool_genes(&args->pool, sk_batch_index(&args->batch, item));
}

/* Gives an item one of its objectives, which are minimised. All of the team call it. */
SK_INLINE void sk_set_objective(const sk_objective_args *args, uint32_t item, uint32_t objective,
                                double value, sk_team team) {
    if (team.lane > 0)
        return;
    const uint32_t index = sk_batch_index(&args->batch, item);
    value = sk_canonical_fitness(value);
    if (objective == 0)
        args->pool.fitness[index] = value;
    if (args->pool.objectives)
        sk_pool_objectives(&args->pool, index)[objective] = value;
}

#ifndef __CUDACC__
/* All but what the objective itself gives. */
static inline sk_objective_args sk_objective_args_of(const sk_offspring *offspring) {
    return (sk_objective_args){offspring->items,   offspring->batch,   offspring->pool,
                               offspring->parents, offspring->renewed, .field = offspring->field};
}

/* Its scratch must fit the 64 KiB that every GPU has. */
typedef struct {
    const sk_kernel *kernel;
    sk_launch shape; /* but for its items */
} sk_objective_kernel;

typedef struct {
    const void *data; /* in host memory */
    size_t bytes;
} sk_objective_table;

typedef struct sk_objective {
    sk_objective_kernel score;  /* repairs the genes if it must, and sets every objective */
    sk_objective_kernel search; /* changes the genes before that; its cost is for one step */
    double start_cost;          /* of any further work on a deme's first generation */
    sk_objective_table tables[SK_OBJECTIVE_TABLES];
    int64_t parameters[SK_OBJECTIVE_PARAMETERS];
    sk_cover cover; /* of species, in host memory, in place of kernels and tables */
} sk_objective;
#endif

#endif
