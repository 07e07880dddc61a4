/* Which demes donate to which. */
#ifndef SK_ISLANDS_TOPOLOGY_H
#define SK_ISLANDS_TOPOLOGY_H

#include "base/arena.h"
#include "base/status.h"

enum { SK_MAX_DEMES = 1 << 16 };

typedef struct {
    uint32_t from, to;
} sk_edge;

/* Deme d's are demes[first[d]] to demes[first[d + 1] - 1], in order. */
typedef struct {
    uint32_t *first, *demes;
} sk_neighbours;

typedef struct {
    uint32_t demes, edge_count;
    uint32_t columns; /* of a grid; otherwise 0 */
    sk_edge *edges;   /* one way each, in order, with no self-edge and none twice */
    sk_neighbours in, out;
    uint32_t copy_demes; /* it is copies of a topology of so many, one for each subproblem */
    bool keeps_order; /* a deme donates to demes in a row, so one message serves if they stay so */
} sk_topology;

/* Takes edges between demes below `demes`. It sorts them in place, and drops self-edges and
 * repeats. */
sk_status sk_topology_from_edges(sk_topology *topology, sk_arena *arena, sk_edge *edges,
                                 uint32_t count, uint32_t demes, sk_error *err);

/* Makes it so many copies of itself, one after another, with no edge between them. */
sk_status sk_topology_repeat(sk_topology *topology, sk_arena *arena, uint32_t copies,
                             sk_error *err);

static inline uint32_t sk_subproblem_of(const sk_topology *topology, uint32_t deme) {
    return deme / topology->copy_demes;
}

bool sk_topology_has(const sk_topology *topology, sk_edge edge);

static inline uint32_t sk_neighbour_count(const sk_neighbours *neighbours, uint32_t deme) {
    return neighbours->first[deme + 1] - neighbours->first[deme];
}

static inline const uint32_t *sk_neighbours_of(const sk_neighbours *neighbours, uint32_t deme) {
    return neighbours->demes + neighbours->first[deme];
}

#endif
