#include "islands/routes.h"

static void list_donors(sk_routes *routes, const sk_topology *topology, uint32_t local) {
    const uint32_t deme = routes->demes[local];
    uint32_t next = routes->donors.first[local];
    for (uint32_t i = 0; i < sk_neighbour_count(&topology->in, deme); i++) {
        uint32_t *source = &routes->source_of[sk_neighbours_of(&topology->in, deme)[i]];
        if (*source == UINT32_MAX)
            *source = routes->sources++;
        routes->donors.demes[next++] = *source;
    }
    routes->donors.first[local + 1] = next;
}

/* `listed` says, for each rank, one more than the last local deme that listed it. */
static void list_ranks(sk_routes *routes, const sk_topology *topology,
                       const sk_placement *placement, uint32_t local, uint32_t *listed) {
    const uint32_t deme = routes->demes[local];
    uint32_t next = routes->ranks.first[local];
    listed[placement->rank_of[deme]] = local + 1;
    for (uint32_t i = 0; i < sk_neighbour_count(&topology->out, deme); i++) {
        const uint32_t rank = placement->rank_of[sk_neighbours_of(&topology->out, deme)[i]];
        if (listed[rank] != local + 1)
            routes->ranks.demes[next++] = rank;
        listed[rank] = local + 1;
    }
    routes->ranks.first[local + 1] = next;
}

sk_status sk_routes_make(sk_routes *routes, sk_arena *arena, const sk_topology *topology,
                         const sk_placement *placement, uint32_t rank, sk_error *err) {
    const uint32_t locals = placement->counts[rank], edges = topology->edge_count;
    *routes = (sk_routes){
        locals,
        locals,
        sk_neighbours_of(&placement->held, rank),
        SK_TRY_NEW(arena, uint32_t, topology->demes, err),
        {SK_TRY_NEW(arena, uint32_t, locals + 1, err), SK_TRY_NEW(arena, uint32_t, edges, err)},
        {SK_TRY_NEW(arena, uint32_t, locals + 1, err), SK_TRY_NEW(arena, uint32_t, edges, err)},
        SK_TRY_NEW(arena, uint32_t, locals, err)};
    uint32_t *listed = SK_TRY_NEW(arena, uint32_t, placement->ranks, err);
    for (uint32_t deme = 0; deme < topology->demes; deme++)
        routes->source_of[deme] =
            placement->rank_of[deme] == rank ? placement->local_of[deme] : UINT32_MAX;
    for (uint32_t local = 0; local < locals; local++) {
        routes->subproblems[local] = sk_subproblem_of(topology, routes->demes[local]);
        list_donors(routes, topology, local);
        list_ranks(routes, topology, placement, local, listed);
    }
    return SK_OK;
}
