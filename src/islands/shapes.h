/* The topologies that have names. docs/islands.md describes each. */
#ifndef SK_ISLANDS_SHAPES_H
#define SK_ISLANDS_SHAPES_H

#include "islands/topology.h"

typedef enum {
    SK_NO_EDGES,
    SK_STRIP,
    SK_LOOP,
    SK_TORUS,
    SK_CHAIN,
    SK_ONE_WAY_CHAIN, /* the same as SK_CHAIN */
    SK_ONE_WAY_RING,
    SK_RING_1, /* the same as SK_LOOP */
    SK_RING_1_2,
    SK_RING_1_2_3,
    SK_CARTWHEEL,
    SK_LATTICE,
    SK_HYPERCUBE,
    SK_BROADCAST,
    SK_FULLY_CONNECTED,
    SK_BARABASI_ALBERT,
    SK_DE_BRUIJN
} sk_shape;

/* By sk_shape, then NULL. */
extern const char *const sk_shape_names[];

bool sk_shape_named(const char *name, sk_shape *shape);

typedef struct {
    sk_shape shape;
    uint32_t demes;
    uint32_t columns; /* of a grid, which divide the demes; 0 gives the squarest */
    uint64_t seed;    /* of a random graph */
} sk_pattern;

static inline bool sk_is_grid(sk_shape shape) { return shape == SK_TORUS || shape == SK_LATTICE; }

sk_status sk_topology_make(sk_topology *topology, sk_arena *arena, sk_pattern pattern,
                           sk_error *err);

#endif
