#include "run/upgrade.h"

/* A key is for a job whose key `when` is there, and is `is` if that is given. */
static const struct {
    const char *path, *format_1, *when, *is;
} keys[] = {{"genome.linear_scaling", "false", "genome.type", "tree"},
            {"genome.fit_constants", "false", "genome.type", "tree"},
            {"selection.front", "false", "problem", NULL},
            {"selection.model", "fittest", "problem", NULL},
            {"problem.rescale", "false", "problem", NULL},
            {"problem.keep_ids", "true", "problem.data", NULL}};

/* A job that does not say has the default, which is what `is` holds. */
static bool applies(const sk_job *job, size_t i) {
    const sk_node *node = sk_job_find(job, keys[i].when);
    return keys[i].is ? !node || strcmp(node->text, keys[i].is) == 0 : node != NULL;
}

sk_status sk_stored_job(sk_job *job, sk_arena *arena, const char *name, const sk_summary *summary,
                        sk_error *err) {
    SK_TRY(sk_job_from_text(job, arena, name, summary->job, err));
    for (size_t i = 0; summary->format_version == 1 && i < SK_LENGTH(keys); i++)
        if (applies(job, i))
            SK_TRY(sk_job_suggest(job, keys[i].path, keys[i].format_1, err));
    return SK_OK;
}

sk_status sk_job_inherit(sk_job *job, const sk_job *stored, sk_error *err) {
    for (size_t i = 0; i < SK_LENGTH(keys); i++) {
        const sk_node *old = sk_job_find(stored, keys[i].path);
        if (old && applies(job, i))
            SK_TRY(sk_job_suggest(job, keys[i].path, old->text, err));
    }
    return SK_OK;
}
