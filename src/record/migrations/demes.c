/* Formats 1 and 2 had only the columns genes, sizes and fitness. Several objectives, or a handicap,
 * followed an individual's genes. Every objective of an infeasible individual was its violation
 * times 2^800, which was at least 2^600. */
#include "record/migrations/migrations.h"

#include "base/pool.h"

#include <stdio.h>
#include <stdlib.h>

/* Gives the violation that an objective stood for, and leaves the objective itself. */
static double split_violation(double *objective) {
    const double old = *objective;
    *objective = old < 0x1p600 ? old : HUGE_VAL;
    return old < 0x1p600 ? 0 : old * 0x1p-800;
}

static void split_columns(const sk_pool *pool, uint32_t index, const uint32_t *old) {
    const uint32_t *words = pool->row.words;
    memcpy(sk_pool_genes(pool, index), old, words[SK_GENES] * sizeof *old);
    const uint32_t last = pool->handicap ? SK_HANDICAP : SK_OBJECTIVES;
    if (words[last])
        memcpy(sk_pool_cell(pool, last, index), old + words[SK_GENES], words[last] * sizeof *old);
    if (!pool->violation)
        return;
    pool->violation[index] = split_violation(&pool->fitness[index]);
    for (uint32_t i = 0; i < sk_objective_count(pool); i++)
        split_violation(&sk_pool_objectives(pool, index)[i]);
}

static void read_old_deme(sk_store *store, uint32_t deme, uint32_t demes, const sk_arrays *state) {
    static const char *const prefixes[] = {"", "best_", "front_"};
    for (const sk_array *array = state->items; array < state->items + state->count; array++)
        if (!strstr(array->name, "genes") && !strstr(array->name, "objectives") &&
            !strstr(array->name, "violation") && !strstr(array->name, "handicap"))
            sk_store_get_layers(store, "/demes", array, deme, 1, demes);
    SK_SCOPED(sk_arena) arena = {0};
    for (size_t i = 0; i < SK_LENGTH(prefixes); i++) {
        const sk_pool pool = sk_pool_in_arrays(state, prefixes[i]);
        if (!pool.genes[0])
            continue;
        char name[sizeof state->items->name];
        snprintf(name, sizeof name, "%sgenes", prefixes[i]);
        sk_array old = *sk_arrays_get(state, name);
        old.columns +=
            pool.row.words[SK_HANDICAP] + SK_DIVIDE_UP(pool.row.words[SK_OBJECTIVES], 4) * 4;
        if (!(old.data = sk_arena_alloc(&arena, sk_array_bytes(&old), 1))) {
            store->failed = true;
            break;
        }
        sk_store_get_layers(store, "/demes", &old, deme, 1, demes);
        for (uint32_t index = 0; !store->failed && index < old.rows; index++)
            split_columns(&pool, index, (uint32_t *)old.data + index * old.columns);
    }
    const sk_array *violations = sk_arrays_find(state, "career_violation");
    for (size_t i = 0; violations && i < violations->rows; i++) /* of the record, and of the peak */
        ((double *)violations->data)[i] =
            split_violation((double *)sk_arrays_get(state, "career")->data + 2 * i);
}

void sk_read_demes(sk_store *store, const sk_summary *summary, uint32_t first, uint32_t count,
                   uint32_t demes, const sk_arrays *state) {
    if (summary->format_version > 2) {
        for (uint32_t i = 0; i < state->count; i++)
            sk_store_get_layers(store, "/demes", &state->items[i], first, count, demes);
        return;
    }
    sk_arrays one = *state;
    for (uint32_t deme = first; deme < first + count; deme++) {
        read_old_deme(store, deme, demes, &one);
        for (sk_array *array = one.items; array < one.items + one.count; array++)
            array->data = (char *)array->data + sk_array_bytes(array);
    }
}

/* The digests of formats 1 and 2 are of another kind, which damage.c has checked. */
bool sk_demes_are_whole(const sk_summary *summary, uint64_t digest) {
    return summary->format_version <= 2 || digest == strtoull(summary->digest, NULL, 16);
}
