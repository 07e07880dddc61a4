#include "methods/method.h"

sk_status sk_drop_breeding_keys(sk_job *job, const sk_node *section, sk_error *err) {
    static const char *const paths[] = {"genome.crossover", "genome.crossover_index",
                                        "genome.mutations", "genome.mutation_index"};
    const sk_node *method = sk_node_find(section, "method");
    const bool is_set = method->origin.source == SK_FROM_SET;
    for (size_t i = 0; i < SK_LENGTH(paths); i++) {
        sk_node *node = sk_job_find(job, paths[i]);
        if (!node)
            continue;
        if (node->origin.source == SK_FROM_SET || (node->origin.source == SK_FROM_FILE && !is_set))
            return SK_NODE_FAIL(node, err, "does not apply where selection.method is %s",
                                method->text);
        sk_node_detach(node);
    }
    return SK_OK;
}

void sk_add_state(sk_arrays *arrays, const char *name, size_t item_bytes, size_t count,
                  void *data) {
    const sk_type type = item_bytes == sizeof(uint32_t) ? SK_U32 : SK_F64;
    if (count)
        sk_arrays_add(arrays, name, type, count * item_bytes / sk_type_bytes(type), 0, data);
}

sk_individual sk_best_in_state(const sk_arrays *state) {
    const sk_pool best = sk_pool_in_arrays(state, "best_");
    return sk_pool_individual(&best, 0);
}
