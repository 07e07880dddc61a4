/* Which rank holds which demes. */
#ifndef SK_ISLANDS_PLACEMENT_H
#define SK_ISLANDS_PLACEMENT_H

#include "islands/topology.h"

typedef struct {
    uint32_t ranks;        /* no more than the demes */
    const double *weights; /* the ranks' speeds, which are not copied; NULL if they are equal */
    /* Whether neighbours are put on different ranks. They come to have similar programs, and so
     * similar costs, and scattering them evens out the ranks' work. Otherwise few edges cross
     * between ranks. */
    bool scattered;
} sk_sharing;

typedef struct {
    uint32_t ranks;
    uint32_t *rank_of, *local_of; /* for each deme: its rank, and its number there */
    uint32_t *counts;             /* for each rank */
    sk_neighbours held;           /* for each rank, its demes */
    uint32_t crossing;            /* one-way edges between ranks */
    const double *weights;        /* for each rank; or NULL */
} sk_placement;

/* Gives each rank a deme, and shares out the rest so that the last rank finishes soonest. It
 * depends on its arguments alone, so every rank can work it out. */
sk_status sk_place(sk_placement *placement, sk_arena *arena, const sk_topology *topology,
                   sk_sharing sharing, sk_error *err);

typedef struct {
    uint32_t deme, from, to;
} sk_move;

/* Chooses each move's deme, so that few edges come to cross, and makes the moves. */
void sk_placement_move(sk_placement *placement, const sk_topology *topology, sk_move *moves,
                       uint32_t count);

void sk_placement_undo(sk_placement *placement, const sk_topology *topology, const sk_move *moves,
                       uint32_t count);

#endif
