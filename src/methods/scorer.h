/* Scores any program on any problem's columns, and any vector by its problem's objective. */
#ifndef SK_METHODS_SCORER_H
#define SK_METHODS_SCORER_H

#include "genomes/objective.h"

/* The most blocks of outputs that are held at once. */
enum { SK_MOST_OUTPUTS = 1 << 15 };

/* What a scorer calls in place of improving, and of judging or interpreting, to have others help.
 */
typedef struct {
    void *context;
    void (*improve)(void *context, const sk_offspring *offspring);
    void (*score)(void *context, const sk_offspring *offspring);
} sk_group_scorer;

typedef struct {
    sk_engine *engine;
    const sk_genome *genome;
    sk_cases cases; /* in engine memory */
    sk_units units;
    sk_programs programs;        /* of the batch last scored */
    const uint32_t *starts;      /* the genome's */
    float *sums, *outputs;       /* see sk_evaluation */
    uint32_t share;              /* the most programs whose sums fit at once */
    uint32_t blocks;             /* that are scored: all, but a trial may take only the first few */
    uint32_t *selected_features; /* if the genome has passes */
    /* With a sampler: */
    const void *source;
    uint32_t *drawn;  /* the generation whose cases were last queued; in host memory */
    uint32_t *claims; /* if it checks */
    sk_objective_args objective_args; /* for vectors: all but what is a batch's own */
    sk_objective_room room;
    const sk_group_scorer
        *group_scorer; /* NULL, unless its owner sets one before any deme is opened */
} sk_scorer;

/* For batches of up to `capacity` individuals. `cases` is in host memory, and must outlive the
 * engine, which owns all that the scorer allocates. */
sk_status sk_scorer_open(sk_scorer *scorer, sk_engine *engine, const sk_genome *genome,
                         const sk_cases *cases, sk_units units, uint32_t capacity, sk_error *err);

/* All that a genome needs to create, improve or lower a batch. With a sampler, it queues the
 * drawing of the batch's cases, which then hold until it is called for another generation. */
sk_offspring sk_scorer_offspring(const sk_scorer *scorer, const sk_batch *batch,
                                 const sk_pool *pool);

/* Queues the work that adapts each new individual of the batch of offspring, for a genome that
 * `improves`. */
void sk_scorer_improve(const sk_scorer *scorer, const sk_offspring *offspring);

/* Queues the work that gives each individual of the offspring its fitness and size. */
void sk_scorer_run(const sk_scorer *scorer, const sk_offspring *offspring);

/* The two halves of that, for programs. The second may take only the first so many blocks. */
void sk_scorer_lower(const sk_scorer *scorer, const sk_offspring *offspring);
void sk_scorer_interpret(const sk_scorer *scorer, const sk_offspring *offspring, uint32_t blocks);

/* Queues the work that turns an evaluation's sums into fitnesses. `items` is NULL, or has the item
 * of each of its programs, which are then at most SK_WARP. */
void sk_scorer_total(const sk_scorer *scorer, const sk_offspring *offspring,
                     const sk_evaluation *done, const uint32_t *items);

/* Gives one individual's value on each row, padding included. All is in host memory, and the call
 * waits for the engine. */
sk_status sk_predict(sk_engine *engine, const sk_genome *genome, sk_individual individual,
                     const sk_cases *cases, float *outputs, sk_error *err);

#endif
