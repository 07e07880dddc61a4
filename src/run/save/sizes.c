#include "run/save/sizes.h"

#include "run/deme.h"

/* By default a result holds populations up to this size, and a file about as much until there are
 * so many. More files would load a cluster's metadata server, and gain it little bandwidth. */
enum { FILE_BYTES = 256 << 20, MOST_FILES = 64 };

static bool is_reported(const sk_method_type *method, const char *name) {
    for (const char *const *more = method->reported; more && *more; more++)
        if (strcmp(name, *more) == 0)
            return true;
    return strncmp(name, "best_", 5) == 0 || strncmp(name, "front_", 6) == 0;
}

sk_arrays sk_excerpt_of(const sk_plan *plan, const sk_arrays *state) {
    sk_arrays excerpt = {0};
    for (uint32_t i = 0; i < state->count; i++)
        if (is_reported(plan->method->type, state->items[i].name))
            excerpt.items[excerpt.count++] = state->items[i];
    sk_arrays_add(&excerpt, "hash", SK_U64, 1, 0, NULL);
    return excerpt;
}

sk_save_sizes sk_save_sizes_of(const sk_plan *plan, const sk_arrays *state) {
    const sk_arrays excerpt = sk_excerpt_of(plan, state);
    const uint64_t bytes = plan->checkpoint.populations ? sk_state_bytes(state) : 0,
                   wanted = SK_DIVIDE_UP(bytes * plan->islands.demes, FILE_BYTES);
    const uint32_t ranks = plan->placement.ranks;
    uint32_t files = plan->checkpoint.files;
    if (files == SK_FILES_BY_SIZE)
        files = wanted > 1 && ranks > 1 ? (uint32_t)SK_MIN(wanted, MOST_FILES) : 0;
    return (sk_save_sizes){bytes, sk_state_bytes(&excerpt), bytes ? SK_MIN(files, ranks) : 0};
}

sk_status sk_save_sizes_measure(const sk_plan *plan, sk_save_sizes *sizes, sk_error *err) {
    SK_SCOPED(sk_arena) arena = {0};
    sk_memory_estimate estimate = sk_memory_estimate_make();
    sk_local_demes demes;
    SK_TRY(sk_local_demes_open(&demes, plan, 0, &estimate.engine, &arena, err));
    sk_arrays state;
    plan->method->type->state(demes.population, 0, 0, &state);
    *sizes = sk_save_sizes_of(plan, &state);
    return SK_OK;
}

uint32_t sk_excerpts_held(const sk_plan *plan, uint32_t rank) {
    return rank == 0 ? plan->islands.demes : sk_demes_held(plan, rank);
}

uint32_t sk_demes_to_copy(const sk_plan *plan, sk_save_sizes sizes, uint32_t rank) {
    if (sizes.files)
        return sk_demes_held(plan, rank);
    return sizes.deme_bytes && rank == 0 ? plan->islands.demes : 0;
}

uint64_t sk_save_memory(const sk_plan *plan, sk_save_sizes sizes, uint32_t rank) {
    return sk_demes_to_copy(plan, sizes, rank) * sizes.deme_bytes +
           sk_excerpts_held(plan, rank) * sizes.excerpt_bytes;
}
