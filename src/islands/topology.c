#include "islands/topology.h"

#include <stdlib.h>

static int compare_edges(const void *a, const void *b) {
    const sk_edge *x = a, *y = b;
    return x->from != y->from ? (int)x->from - (int)y->from : (int)x->to - (int)y->to;
}

static sk_status list_neighbours(const sk_topology *topology, bool inward, sk_arena *arena,
                                 sk_neighbours *list, sk_error *err) {
    list->first = SK_TRY_NEW(arena, uint32_t, topology->demes + 1, err);
    list->demes = SK_TRY_NEW(arena, uint32_t, topology->edge_count, err);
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
    *topology =
        (sk_topology){.demes = demes, .edge_count = kept, .edges = edges, .copy_demes = demes};
    SK_TRY(list_neighbours(topology, true, arena, &topology->in, err));
    return list_neighbours(topology, false, arena, &topology->out, err);
}

sk_status sk_topology_repeat(sk_topology *topology, sk_arena *arena, uint32_t copies,
                             sk_error *err) {
    const sk_topology one = *topology;
    if ((uint64_t)one.demes * copies > SK_MAX_DEMES)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%u demes for each of %u targets are more than %d; lower islands.demes",
                       one.demes, copies, SK_MAX_DEMES);
    sk_edge *edges = SK_TRY_NEW(arena, sk_edge, (size_t)one.edge_count * copies, err),
            *next = edges;
    for (uint32_t first = 0; first < one.demes * copies; first += one.demes)
        for (uint32_t i = 0; i < one.edge_count; i++)
            *next++ = (sk_edge){first + one.edges[i].from, first + one.edges[i].to};
    SK_TRY(sk_topology_from_edges(topology, arena, edges, one.edge_count * copies,
                                  one.demes * copies, err));
    topology->columns = one.columns;
    topology->keeps_order = one.keeps_order;
    topology->copy_demes = one.demes;
    return SK_OK;
}

bool sk_topology_has(const sk_topology *topology, sk_edge edge) {
    return bsearch(&edge, topology->edges, topology->edge_count, sizeof edge, compare_edges);
}
