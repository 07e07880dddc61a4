#include "islands/topology.h"

#include <stdlib.h>

const char *const sk_shape_names[] = {"none", "strip", "loop", "torus", NULL};

static int compare_edges(const void *a, const void *b) {
    const sk_edge *x = a, *y = b;
    return x->from != y->from ? (int)x->from - (int)y->from : (int)x->to - (int)y->to;
}

static sk_status list_neighbours(const sk_topology *topology, bool inward, sk_arena *arena,
                                 sk_neighbours *list, sk_error *err) {
    list->first = SK_NEW(arena, uint32_t, topology->demes + 1);
    list->demes = SK_NEW(arena, uint32_t, topology->edge_count);
    if (!list->first || !list->demes)
        return SK_NO_MEMORY(err);
    const sk_edge *edges = topology->edges;
    for (uint32_t i = 0; i < topology->edge_count; i++)
        list->first[inward ? edges[i].to : edges[i].from]++;
    for (uint32_t deme = 0; deme < topology->demes; deme++)
        list->first[deme + 1] += list->first[deme];
    for (uint32_t i = topology->edge_count; i-- > 0;)
        list->demes[--list->first[inward ? edges[i].to : edges[i].from]] =
            inward ? edges[i].from : edges[i].to;
    return SK_OK;
}

sk_status sk_topology_from_edges(sk_topology *topology, sk_arena *arena, sk_edge *edges,
                                 uint32_t count, uint32_t demes, sk_error *err) {
    qsort(edges, count, sizeof *edges, compare_edges);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++)
        if (edges[i].from != edges[i].to && (!kept || compare_edges(&edges[i], &edges[kept - 1])))
            edges[kept++] = edges[i];
    *topology = (sk_topology){.demes = demes, .edge_count = kept, .edges = edges};
    SK_TRY(list_neighbours(topology, true, arena, &topology->in, err));
    return list_neighbours(topology, false, arena, &topology->out, err);
}

static uint32_t squarest_columns(uint32_t demes) {
    uint32_t rows = 1;
    for (uint32_t side = 2; side * side <= demes; side++)
        if (demes % side == 0)
            rows = side;
    return demes / rows;
}

static sk_edge *join(sk_edge *next, uint32_t a, uint32_t b) {
    next[0] = (sk_edge){a, b};
    next[1] = (sk_edge){b, a};
    return next + 2;
}

sk_status sk_topology_make(sk_topology *topology, sk_arena *arena, sk_shape shape, uint32_t demes,
                           uint32_t columns, sk_error *err) {
    sk_edge *edges = SK_NEW(arena, sk_edge, 4 * (size_t)demes), *next = edges;
    if (!edges)
        return SK_NO_MEMORY(err);
    if (shape != SK_TORUS)
        columns = demes;
    else if (columns == 0)
        columns = squarest_columns(demes);
    for (uint32_t deme = 0; shape != SK_NO_EDGES && deme < demes; deme++) {
        if (shape != SK_STRIP || deme + 1 < demes)
            next = join(next, deme, deme - deme % columns + (deme + 1) % columns);
        next = join(next, deme, (deme + columns) % demes);
    }
    SK_TRY(sk_topology_from_edges(topology, arena, edges, (uint32_t)(next - edges), demes, err));
    topology->columns = shape == SK_TORUS ? columns : 0;
    return SK_OK;
}
