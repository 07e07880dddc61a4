#include "islands/distances.h"

#include <omp.h>

/* A breadth-first search. `seen` holds, for each deme, one more than the last origin to reach it.
 */
static sk_distances search(const sk_topology *topology, uint32_t origin, uint32_t *seen,
                           uint32_t *queue) {
    sk_distances found = {0};
    uint32_t next = 0, count = 1;
    queue[0] = origin;
    seen[origin] = origin + 1;
    for (uint32_t distance = 1; next < count && count < topology->demes; distance++) {
        const uint32_t before = count;
        for (; next < before; next++)
            for (uint32_t i = 0; i < sk_neighbour_count(&topology->out, queue[next]); i++) {
                const uint32_t deme = sk_neighbours_of(&topology->out, queue[next])[i];
                if (seen[deme] != origin + 1)
                    queue[count++] = deme;
                seen[deme] = origin + 1;
            }
        found.steps += (uint64_t)distance * (count - before);
        found.diameter += count > before;
    }
    found.paths = count - 1;
    return found;
}

sk_status sk_distances_measure(const sk_topology *topology, sk_distances *distances,
                               sk_error *err) {
    const size_t demes = topology->demes;
    SK_SCOPED(sk_arena) scratch = {0};
    uint32_t *room = SK_TRY_NEW(&scratch, uint32_t, 2 * demes * (size_t)omp_get_max_threads(), err);
    uint64_t paths = 0, steps = 0;
    uint32_t diameter = 0;
#pragma omp parallel for schedule(dynamic, 64) reduction(+ : paths, steps) reduction(max : diameter)
    for (uint32_t origin = 0; origin < topology->demes; origin++) {
        uint32_t *own = room + 2 * demes * (size_t)omp_get_thread_num();
        const sk_distances found = search(topology, origin, own, own + demes);
        paths += found.paths;
        steps += found.steps;
        diameter = SK_MAX(diameter, found.diameter);
    }
    *distances = (sk_distances){paths, steps, diameter};
    return SK_OK;
}

sk_status sk_distances_from(const sk_topology *topology, uint32_t origin, sk_distances *distances,
                            sk_error *err) {
    SK_SCOPED(sk_arena) scratch = {0};
    uint32_t *room = SK_TRY_NEW(&scratch, uint32_t, 2 * (size_t)topology->demes, err);
    *distances = search(topology, origin, room, room + topology->demes);
    return SK_OK;
}
