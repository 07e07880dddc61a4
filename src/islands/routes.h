/* What one rank needs to know of the topology and the placement. */
#ifndef SK_ISLANDS_ROUTES_H
#define SK_ISLANDS_ROUTES_H

#include "islands/placement.h"

/* A source is a deme whose donations this rank holds: its own demes under their local numbers, and
 * then their in-neighbours on other ranks. */
typedef struct {
    uint32_t locals, sources;
    const uint32_t *demes; /* for each local deme, its number in the run */
    uint32_t *source_of;   /* for each deme of the run that is a source */
    sk_neighbours donors;  /* for each local deme: sources, in deme order */
    sk_neighbours ranks;   /* for each local deme: the other ranks that it donates to */
    uint32_t *subproblems; /* for each local deme */
} sk_routes;

sk_status sk_routes_make(sk_routes *routes, sk_arena *arena, const sk_topology *topology,
                         const sk_placement *placement, uint32_t rank, sk_error *err);

#endif
