/* What a genome needs on one engine, besides its individuals. The method that breeds and the
 * evaluator that scores share it. */
#ifndef SK_GENOMES_WORKSPACE_H
#define SK_GENOMES_WORKSPACE_H

#include "genomes/objective.h"

/* A problem, or one of several that share a genome, as the search sees it. */
typedef struct {
    const sk_cases *cases; /* in host memory; they must outlive the engine */
    sk_units units;
    uint32_t number, first_deme;
} sk_subproblem;

/* The arrays are in engine memory. Those that a genome has no use for are empty. A rank has a list
 * of these, one for each subproblem of its demes, which differ only in their cases and units. */
typedef struct sk_workspace {
    sk_engine *engine;
    const sk_genome *genome;
    sk_field field;
    sk_cases cases; /* a table's columns are left for the evaluator to load */
    sk_units units;
    sk_programs programs;        /* of the offspring that are being scored */
    const uint32_t *starts;      /* the genome's */
    uint32_t *selected_features; /* if the genome has passes */
    const void *sample_source;   /* see sk_sampler */
    uint32_t *sampled;           /* in host memory: the generation whose sample was last queued */
    bool needs_ordered_genes;    /* the evaluator sends ranges of a pool to other ranks */
    sk_subproblem subproblem;
    struct sk_workspace *next; /* or NULL */
} sk_workspace;

/* For up to `capacity` offspring at once. The engine owns all that is allocated, and has any
 * failure. */
void sk_workspace_open(sk_workspace *self, sk_engine *engine, const sk_genome *genome,
                       sk_subproblem subproblem, uint32_t capacity);

/* Opens `added` for another subproblem, and links it to the list. */
void sk_workspace_add(sk_workspace *list, sk_workspace *added, sk_subproblem subproblem);

/* The one in the list that is for a batch's subproblem. The next two calls take the list too. */
const sk_workspace *sk_workspace_of(const sk_workspace *list, const sk_batch *batch);

/* If cases are sampled, queues the drawing of the batch's. They hold until this is called for
 * another generation. */
void sk_workspace_sample(const sk_workspace *list, const sk_batch *batch);

/* All that a genome needs to create, improve or lower a batch. It draws the batch's sample too. */
sk_offspring sk_workspace_offspring(const sk_workspace *list, const sk_batch *batch,
                                    const sk_pool *pool);

#endif
