#include "genomes/passes.h"

enum { MOST_KEPT = 1 << 16 };

typedef struct {
    uint32_t every;
    sk_node *keep;
} values;

sk_status sk_passes_read(sk_passes *passes, sk_job *job, sk_node *section, sk_error *err) {
    static const sk_key keys[] = {{SK_KEY(values, every) SK_KEY_COUNT, "10", 1, 1e8},
                                  {SK_KEY(values, keep) SK_KEY_ANY, "[1000, 20]"},
                                  {0}};
    values given = {0};
    if (!section)
        return SK_OK;
    SK_TRY(sk_job_read(job, section, keys, &given, err));
    if (given.keep->kind != SK_NODE_LIST || given.keep->count < 1 ||
        given.keep->count > SK_MOST_PASSES)
        return SK_NODE_FAIL(given.keep, err,
                            "must list how many inputs each pass keeps, as in [1000, 20], for up "
                            "to %d passes",
                            SK_MOST_PASSES);
    passes->every = given.every;
    SK_EACH_CHILD (node, given.keep) {
        uint32_t *keep = &passes->keep[passes->count++];
        SK_TRY(sk_node_count(node, 1, MOST_KEPT, keep, err));
        if (keep > passes->keep && *keep > keep[-1])
            return SK_NODE_FAIL(node, err, "a pass cannot keep more than the one before it did");
    }
    return SK_OK;
}
