/* Which rank holds which demes. */
#ifndef SK_ISLANDS_PLACEMENT_H
#define SK_ISLANDS_PLACEMENT_H

#include "islands/topology.h"

typedef struct {
    uint32_t ranks;
    uint32_t *rank_of, *local_of; /* for each deme: its rank, and its number there */
    uint32_t *counts;             /* for each rank */
    sk_neighbours held;           /* for each rank, its demes */
    uint32_t crossing;            /* one-way edges between ranks */
    const double *weights;        /* for each rank; or NULL */
} sk_placement;

/* Shares out the demes so that the last rank finishes soonest, where `weights` are the ranks'
 * speeds (NULL if they are equal) and each has a deme, with few edges between ranks. It depends on
 * its arguments alone, so every rank can work it out. There are no more ranks than demes, and the
 * weights are not copied. */
sk_status sk_place(sk_placement *placement, sk_arena *arena, const sk_topology *topology,
                   uint32_t ranks, const double *weights, sk_error *err);

#endif
