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
                                      "de-bruijn",
                                      NULL};

bool sk_shape_named(const char *name, sk_shape *shape) {
    for (int i = 0; sk_shape_names[i]; i++)
        if (strcmp(name, sk_shape_names[i]) == 0) {
            *shape = (sk_shape)i;
            return true;
        }
    return false;
}

enum { MOST_FULLY_CONNECTED = 1 << 12, DE_BRUIJN_DEGREE = 4 };

typedef struct {
    sk_pattern pattern;
    sk_edge *edges;
    uint32_t count;
} drawing;

static void point(drawing *self, uint32_t from, uint32_t to) {
    self->edges[self->count++] = (sk_edge){from, to};
}

static void join(drawing *self, uint32_t a, uint32_t b) {
    point(self, a, b);
    point(self, b, a);
}

static void join_ahead(drawing *self, uint32_t deme, uint32_t reach) {
    for (uint32_t step = 1; step <= reach; step++)
        join(self, deme, (deme + step) % self->pattern.demes);
}

static void join_in_grid(drawing *self, uint32_t deme, bool wraps) {
    const uint32_t demes = self->pattern.demes, columns = self->pattern.columns;
    if (wraps || (deme + 1) % columns)
        join(self, deme, deme - deme % columns + (deme + 1) % columns);
    if (wraps || deme + columns < demes)
        join(self, deme, (deme + columns) % demes);
}

/* Preferential attachment: each deme joins two earlier ones, so the first three make a triangle. A
 * deme starts as many one-way edges as it has neighbours, so the start of a random edge is a draw
 * in proportion to degree. */
static void attach(drawing *self, uint32_t deme) {
    if (deme < 2) {
        join(self, deme, 0);
        self->count = 2 * deme;
        return;
    }
    sk_random random = sk_random_at(self->pattern.seed, deme, 0, 0, SK_DRAW_TOPOLOGY);
    const uint32_t first = self->edges[sk_random_below(&random, self->count)].from;
    uint32_t second = first;
    while (second == first)
        second = self->edges[sk_random_below(&random, self->count)].from;
    join(self, deme, first);
    join(self, deme, second);
}

static void draw_from(drawing *self, uint32_t deme) {
    const uint32_t demes = self->pattern.demes;
    switch (self->pattern.shape) {
    case SK_NO_EDGES:
        break;
    case SK_STRIP:
        join_ahead(self, deme, deme + 1 < demes);
        break;
    case SK_LOOP:
    case SK_RING_1:
        join_ahead(self, deme, 1);
        break;
    case SK_RING_1_2:
        join_ahead(self, deme, 2);
        break;
    case SK_RING_1_2_3:
        join_ahead(self, deme, 3);
        break;
    case SK_CHAIN:
    case SK_ONE_WAY_CHAIN:
        point(self, deme, SK_MIN(deme + 1, demes - 1));
        break;
    case SK_ONE_WAY_RING:
        point(self, deme, (deme + 1) % demes);
        break;
    case SK_CARTWHEEL:
        join_ahead(self, deme, 1);
        if (deme < demes / 2)
            join(self, deme, deme + demes / 2);
        break;
    case SK_TORUS:
    case SK_LATTICE:
        join_in_grid(self, deme, self->pattern.shape == SK_TORUS);
        break;
    case SK_HYPERCUBE:
        for (uint32_t bit = 1; bit < demes; bit *= 2)
            if ((deme ^ bit) < demes)
                point(self, deme, deme ^ bit);
        break;
    case SK_BROADCAST:
        join(self, 0, deme);
        break;
    case SK_FULLY_CONNECTED:
        for (uint32_t other = 0; other < demes; other++)
            point(self, deme, other);
        break;
    case SK_BARABASI_ALBERT:
        attach(self, deme);
        break;
    case SK_DE_BRUIJN: /* k steps lead to 4^k demes in a row, and so to all of any number */
        for (uint32_t digit = 0; digit < DE_BRUIJN_DEGREE; digit++)
            point(self, deme, (DE_BRUIJN_DEGREE * deme + digit) % demes);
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
    drawing self = {pattern, SK_TRY_NEW(arena, sk_edge, each * pattern.demes, err), 0};
    if (pattern.columns == 0)
        self.pattern.columns = sk_squarest_columns(pattern.demes);
    for (uint32_t deme = 0; deme < pattern.demes; deme++)
        draw_from(&self, deme);
    SK_TRY(sk_topology_from_edges(topology, arena, self.edges, self.count, pattern.demes, err));
    topology->columns = sk_is_grid(pattern.shape) ? self.pattern.columns : 0;
    topology->keeps_order = pattern.shape == SK_DE_BRUIJN;
    return SK_OK;
}
