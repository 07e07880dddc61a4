#include "islands/shapes.h"

#include "base/random.h"
#include "base/squarest.h"

const char *const sk_shape_names[] = {"none",
                                      "strip",
                                      "loop",
                                      "torus",
                                      "chain",
                                      "one-way-chain",
                                      "one-way-ring",
                                      "ring",
                                      "ring+1+2",
                                      "ring+1+2+3",
                                      "cartwheel",
                                      "lattice",
                                      "hypercube",
                                      "broadcast",
                                      "fully-connected",
                                      "barabasi-albert",
                                      NULL};

bool sk_shape_named(const char *name, sk_shape *shape) {
    for (int i = 0; sk_shape_names[i]; i++)
        if (strcmp(name, sk_shape_names[i]) == 0) {
            *shape = (sk_shape)i;
            return true;
        }
    return false;
}

enum { MOST_FULLY_CONNECTED = 1 << 12 };

typedef struct {
    sk_pattern pattern;
    sk_edge *edges;
    uint32_t count;
} drawing;

static void point(drawing *own, uint32_t from, uint32_t to) {
    own->edges[own->count++] = (sk_edge){from, to};
}

static void join(drawing *own, uint32_t a, uint32_t b) {
    point(own, a, b);
    point(own, b, a);
}

static void join_ahead(drawing *own, uint32_t deme, uint32_t reach) {
    for (uint32_t step = 1; step <= reach; step++)
        join(own, deme, (deme + step) % own->pattern.demes);
}

static void join_in_grid(drawing *own, uint32_t deme, bool wraps) {
    const uint32_t demes = own->pattern.demes, columns = own->pattern.columns;
    if (wraps || (deme + 1) % columns)
        join(own, deme, deme - deme % columns + (deme + 1) % columns);
    if (wraps || deme + columns < demes)
        join(own, deme, (deme + columns) % demes);
}

/* Each deme joins two earlier ones, so the first three make a triangle. A deme starts as many
 * one-way edges as it has neighbours, so the start of a random edge is a draw by degree. */
static void attach(drawing *own, uint32_t deme) {
    if (deme < 2) {
        join(own, deme, 0);
        own->count = 2 * deme;
        return;
    }
    sk_random random = sk_random_at(own->pattern.seed, deme, 0, 0, SK_DRAW_TOPOLOGY);
    const uint32_t first = own->edges[sk_random_below(&random, own->count)].from;
    uint32_t second = first;
    while (second == first)
        second = own->edges[sk_random_below(&random, own->count)].from;
    join(own, deme, first);
    join(own, deme, second);
}

static void draw_from(drawing *own, uint32_t deme) {
    const uint32_t demes = own->pattern.demes;
    switch (own->pattern.shape) {
    case SK_NO_EDGES:
        break;
    case SK_STRIP:
        join_ahead(own, deme, deme + 1 < demes);
        break;
    case SK_LOOP:
    case SK_RING_1:
        join_ahead(own, deme, 1);
        break;
    case SK_RING_1_2:
        join_ahead(own, deme, 2);
        break;
    case SK_RING_1_2_3:
        join_ahead(own, deme, 3);
        break;
    case SK_CHAIN:
    case SK_ONE_WAY_CHAIN:
        point(own, deme, SK_MIN(deme + 1, demes - 1));
        break;
    case SK_ONE_WAY_RING:
        point(own, deme, (deme + 1) % demes);
        break;
    case SK_CARTWHEEL:
        join_ahead(own, deme, 1);
        if (deme < demes / 2)
            join(own, deme, deme + demes / 2);
        break;
    case SK_TORUS:
    case SK_LATTICE:
        join_in_grid(own, deme, own->pattern.shape == SK_TORUS);
        break;
    case SK_HYPERCUBE:
        for (uint32_t bit = 1; bit < demes; bit *= 2)
            if ((deme ^ bit) < demes)
                point(own, deme, deme ^ bit);
        break;
    case SK_BROADCAST:
        join(own, 0, deme);
        break;
    case SK_FULLY_CONNECTED:
        for (uint32_t other = 0; other < demes; other++)
            point(own, deme, other);
        break;
    case SK_BARABASI_ALBERT:
        attach(own, deme);
        break;
    }
}

sk_status sk_topology_make(sk_topology *topology, sk_arena *arena, sk_pattern pattern,
                           sk_error *err) {
    if (pattern.shape == SK_FULLY_CONNECTED && pattern.demes > MOST_FULLY_CONNECTED)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "a fully-connected topology can have up to %d demes, not %u; try hypercube",
                       MOST_FULLY_CONNECTED, pattern.demes);
    enum { MOST_DIMENSIONS = 16 }; /* of a hypercube; the other sparse shapes draw fewer edges */
    const size_t each = pattern.shape == SK_FULLY_CONNECTED ? pattern.demes : MOST_DIMENSIONS;
    drawing own = {pattern, SK_NEW(arena, sk_edge, each * pattern.demes), 0};
    if (!own.edges)
        return SK_NO_MEMORY(err);
    if (pattern.columns == 0)
        own.pattern.columns = sk_squarest_columns(pattern.demes);
    for (uint32_t deme = 0; deme < pattern.demes; deme++)
        draw_from(&own, deme);
    SK_TRY(sk_topology_from_edges(topology, arena, own.edges, own.count, pattern.demes, err));
    topology->columns = sk_is_grid(pattern.shape) ? own.pattern.columns : 0;
    return SK_OK;
}
