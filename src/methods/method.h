/* A method says what a deme is: its state, its donations, and the stages of a generation. */
#ifndef SK_METHODS_METHOD_H
#define SK_METHODS_METHOD_H

#include "base/arrays.h"
#include "base/deme_stats.h"
#include "base/measures.h"
#include "base/timeline.h"
#include "methods/exchange.h"
#include "methods/scorer.h"

typedef struct sk_method sk_method;

/* A method's demes on one engine. */
typedef struct sk_population sk_population;

typedef struct {
    sk_span_kind kind;
    /* Some stage fills in `stats`, which is in engine memory and has an entry for each member. */
    void (*run)(sk_population *population, const sk_batch *batch, sk_deme_stats *stats);
} sk_stage;

/* The calls that take a batch queue their work on the engine's compute stream. */
typedef struct {
    /* Reads the job's `selection` section, for demes of `size` of a genome, into the job's arena.
     */
    sk_status (*configure)(sk_job *job, sk_node *section, const sk_genome *genome, uint32_t size,
                           sk_traffic traffic, sk_method **method, sk_error *err);
    /* Sets up `demes` demes on the scorer's engine. The scorer and the arena must outlive them. */
    sk_status (*open)(const sk_method *method, const sk_scorer *scorer, uint32_t demes,
                      sk_arena *arena, sk_population **population, sk_error *err);
    /* What the one stage of the kind SK_SPAN_SCORE would score, for a caller that scores it in that
     * stage's stead. Once it is lowered, the stages of a batch of other demes may come between.
     * NULL if no one else can score. */
    sk_offspring (*unscored)(const sk_population *population, const sk_batch *batch);
    size_t (*donation_bytes)(const sk_method *method, const sk_genome *genome);
    /* After the batch's generation. Donating changes no deme. */
    void (*donate)(sk_population *population, const sk_batch *batch, const sk_exchange *exchange);
    void (*receive)(sk_population *population, const sk_batch *batch, const sk_exchange *exchange);
    /* Lists, in engine memory, all that a deme's future depends on after a generation. */
    void (*state)(const sk_population *population, uint32_t local, uint32_t generation,
                  sk_arrays *state);
    /* Works out again what follows from the state, once that has been copied in. */
    void (*restore)(sk_population *population, const sk_batch *batch);
    /* The best individual that a deme has had, from a copy of its state in host memory. */
    sk_individual (*best_ever)(const sk_arrays *state);
    /* Its front, from the same, if the method `keeps_front` (see front.h) or has an `archive`. */
    sk_pool (*front)(const sk_arrays *state);
    /* The rest may be NULL. Before any other section but the problem's is read: sets its defaults.
     */
    sk_status (*suggest)(sk_job *job, sk_node *section, sk_error *err);
    /* Once the genome is bound: works out, in the arena, what all demes start from. */
    sk_status (*bind)(sk_method *method, const sk_genome *genome, sk_arena *arena, sk_error *err);
    /* Adds a deme's figures, from a copy of its state, to the run's, which are empty at first. */
    void (*account)(const sk_arrays *state, sk_measures *totals);
} sk_method_type;

struct sk_method {
    const sk_method_type *type;
    uint32_t size;
    sk_traffic traffic;
    uint32_t most_arrivals; /* in one deme, in one epoch */
    const sk_stage *stages; /* in generation 1 they create the demes */
    uint32_t stage_count;
    bool keeps_front;
    bool refutes;     /* statistics with an infinite mean say that there is no solution */
    uint32_t archive; /* with several objectives, the places of a deme's front; otherwise 0 */
    uint32_t born; /* of a deme's individuals, those that are new in a generation after the first */
};

#endif
