/* How many epochs a migrant needs to cross a topology. */
#ifndef SK_ISLANDS_DISTANCES_H
#define SK_ISLANDS_DISTANCES_H

#include "islands/topology.h"

typedef struct {
    uint64_t paths;    /* ordered pairs of two demes, of which the first can reach the second */
    uint64_t steps;    /* the total length of the shortest paths between those pairs */
    uint32_t diameter; /* the longest of them */
} sk_distances;

/* Takes time in proportion to demes times edges, on all of OpenMP's threads. */
sk_status sk_distances_measure(const sk_topology *topology, sk_distances *distances, sk_error *err);

/* The distances from one deme alone, in a time in proportion to the edges. */
sk_status sk_distances_from(const sk_topology *topology, uint32_t origin, sk_distances *distances,
                            sk_error *err);

#endif
