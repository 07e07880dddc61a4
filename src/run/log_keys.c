#include "run/log_keys.h"

#include "job/json.h"

static uint64_t hash_of(const void *bytes, size_t count, uint64_t seed) {
    sk_arrays arrays;
    arrays.count = 0;
    sk_arrays_add(&arrays, "", SK_U8, count, 0, (void *)bytes);
    return sk_arrays_hash(&arrays, seed);
}

static uint64_t identity_of(const sk_plan *plan) {
    return hash_of(plan->problem->identity, strlen(plan->problem->identity), plan->seed);
}

uint64_t sk_log_job(const sk_plan *plan) {
    const uint32_t shape[] = {plan->islands.demes, plan->islands.size};
    return hash_of(shape, sizeof shape, identity_of(plan));
}

/* Release 0.1.0 hashed these keys with their full paths, which its result still has. */
static uint64_t former_identity_of(const sk_plan *plan, const sk_job *stored) {
    static const char *const keys[2][5] = {{"problem.library", "problem.options", "problem.folder",
                                            "problem.goal", "problem.constraints"},
                                           {"problem.run", "problem.folder", "problem.parameters",
                                            "problem.goal", "problem.constraints"}};
    sk_text text = {0};
    for (size_t i = 0; i < SK_LENGTH(*keys); i++) {
        const char *key = keys[sk_job_find(&plan->job, "problem.run") != NULL][i];
        const sk_node *node = sk_job_find(&plan->job, key);
        sk_json_write(
            &text, sk_node_json(stored && node && node->is_path ? sk_job_find(stored, key) : node),
            0);
    }
    const uint64_t identity = hash_of(sk_text_get(&text), text.length, plan->seed);
    sk_text_free(&text);
    return identity;
}

sk_log_keys sk_log_keys_of(const sk_plan *plan, const sk_job *stored) {
    return (sk_log_keys){identity_of(plan), former_identity_of(plan, stored),
                         plan->problem->signature.fields[0].quads * sizeof(sk_quad)};
}

uint64_t sk_log_key(const sk_log_keys *keys, bool is_former, uint64_t number,
                    const uint32_t *genes) {
    return hash_of(genes, keys->gene_bytes,
                   (is_former ? keys->former_identity : keys->identity) + number) |
           1;
}
