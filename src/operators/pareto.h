/* Ranking and survival for demes of several objectives, and their archives. */
#ifndef SK_OPERATORS_PARETO_H
#define SK_OPERATORS_PARETO_H

#include "operators/sort_keys.h"

enum { SK_MOST_PARETO_DEME = 1 << 14 }; /* and as many in an archive */

#ifndef __CUDACC__
typedef struct {
    sk_sorter sorter;
    uint32_t dimensions; /* the objectives, and any violation */
    bool by_pddr;
    bool compares_pairs; /* as suits a GPU; otherwise see lexical_sort.h */
    uint32_t archived;
    /* So many places for each local deme. They hold the individuals that no other in the deme's
     * history dominates, or the least crowded of those. An empty place has a size of 0. */
    sk_pool archives;
    double *points;
    void *entrants;
    uint32_t *lists;
    const double *directions; /* these two are for sk_pareto_keep_by_niches() */
    struct sk_niche *niches;
} sk_pareto;

/* For `demes` of `size` on an engine, which owns all its memory and has any failure. */
sk_pareto sk_pareto_new(sk_engine *engine, sk_row row, uint32_t demes, uint32_t size,
                        uint32_t archived, bool by_pddr);

/* Gives each place of an archive one of the directions, which must outlive the engine. */
void sk_pareto_add_niches(sk_pareto *self, uint32_t demes, uint32_t size, const double *directions);

/* These queue their work on the engine's compute stream. This offers the pool to the archives. */
void sk_pareto_archive(const sk_pareto *self, const sk_batch *batch, const sk_pool *pool);

/* In place of that, where there are niches. An archive then has dominated individuals too, as long
 * as it has places for them, and its empty places are its last. */
void sk_pareto_keep_by_niches(const sk_pareto *self, const sk_batch *batch, const sk_pool *pool);

/* Leaves the best of both pools in the children's. */
void sk_pareto_survive(const sk_pareto *self, const sk_batch *batch, const sk_pool *children,
                       const sk_pool *parents);

/* Gives a sorted key for each individual, whose last word is its slot. Those of duplicates have
 * SK_DUPLICATE. They last until the next call. */
sk_sort_key *sk_pareto_rank(const sk_pareto *self, const sk_batch *batch, const sk_pool *pool);
#endif

#endif
