/* What the generational method's kernels work on. */
#ifndef SK_METHODS_GENERATIONAL_DEME_H
#define SK_METHODS_GENERATIONAL_DEME_H

#include "base/batch.h"
#include "base/deme_stats.h"
#include "base/kernel.h"
#include "eval/form.h"
#include "methods/exchange.h"
#include "methods/front.h"

/* The statistics of some individuals. */
typedef struct {
    uint64_t nodes, work;
    uint32_t finite, distinct;
    /* The fittest, with its place in the pool; of equals, the smallest, and then the first. */
    double best;
    uint32_t best_size, best_index;
} sk_partial_stats;

/* How a deme has fared: see stagnation.h. All are doubles, so as to be one array of its state. */
typedef struct {
    double record, idle; /* its leader's standing since it last went stale, and the generations
                            since that gained */
    double peak,
        misses;        /* the best standing at which it has gone stale, and the times since then */
    double cap, least; /* while it is squeezed, the cap on size and where that ends; otherwise 0 */
    double sheltered;  /* 1 from a restart until it goes stale: arrivals would undo the restart */
} sk_stagnation;

/* Demes take turns at this many strengths of parsimony. */
enum { SK_PARSIMONIES = 8 };

#define SK_RANK_OF_DUPLICATE (1u << 31) /* a flag in `ranks` */

/* All is in engine memory. Each kernel says what its items are. */
typedef struct {
    uint32_t items;
    sk_batch batch;
    sk_pool pool;      /* the generation that is ranked, selected from or transferred */
    sk_pool before;    /* for replacement: the one before it */
    sk_pool best_ever; /* one for each local deme */
    uint32_t *order;   /* for each local deme, its slots from best to worst */
    bool was_ranked;   /* `order` is nearly right already, and keys in that order sort sooner */
    uint32_t *ranks;   /* NULL, or for each local deme, the rank of each slot */
    uint32_t elite;
    bool is_afresh, was_afresh; /* whether this generation begins a pass; whether the last did */
    bool forgets_best, keeps_only_proved; /* what becomes of a deme's best individual */

    /* If `weighs`, ranking goes by fitness that size and handicap have worsened. */
    bool weighs;
    sk_units units;
    double growths[SK_PARSIMONIES]; /* the factor for each node */
    uint32_t likeness; /* fitnesses that differ only in so many last bits are duplicates; or 0 */

    uint32_t patience; /* the generations without a gain that make a deme stale; or 0 */
    bool squeezes;     /* whether sizes can change */
    sk_stagnation *stagnation;
    double *record_violations; /* for each local deme, those of its record and its peak */
    uint32_t *renewed;         /* for each local deme, whether this generation is created afresh */

    sk_sort_key *keys;        /* one for each individual of the batch */
    const sk_sort_key *alike; /* as many, sorted so that duplicates follow the best of their kind */

    const uint32_t *odds; /* see sk_tournament_odds() */
    uint32_t *parents;

    /* For recall.h: */
    sk_pool fronts;
    uint32_t places, recalled;

    /* For mate.h: */
    uint32_t offspring, tournament, neighbour_count;
    const uint32_t *neighbours, *near_odds;

    const uint64_t *work;      /* as scoring left it */
    sk_partial_stats *tallies; /* see statistics.h */
    double *run_sums;
    sk_deme_stats *stats;

    sk_exchange exchange;
    sk_traffic traffic;
    uint32_t donated, most_arrivals, migrant_words;
} sk_deme_args;

/* The place in a pool of the individual of a member that has this rank, from 0. */
SK_INLINE uint32_t sk_ranked(const sk_deme_args *args, uint32_t member, uint32_t rank) {
    const uint32_t start = args->batch.members[member].local * args->batch.size;
    return start + args->order[start + rank];
}

#endif
