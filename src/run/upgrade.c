#include "run/upgrade.h"

/* What a stored job of programs meant by not having a key, if its format is `last_format` or
 * earlier. A key is for a job whose key `when` is there, or whose genome is of the type `genome`.
 */
static const struct {
    const char *path, *meant;
    uint32_t last_format;
    const char *when, *genome;
} keys[] = {{"genome.linear_scaling", "false", 1, NULL, "tree"},
            {"genome.fit_constants", "false", 1, NULL, "tree"},
            {"selection.front", "false", 1, "problem", NULL},
            {"selection.model", "fittest", 1, "problem", NULL},
            {"problem.rescale", "false", 1, "problem", NULL},
            {"problem.keep_ids", "true", 1, "problem.data", NULL},
            {"problem.comments", "true", 2, "problem.data", NULL},
            {"problem.totals", "keep", 2, "problem.data", NULL},
            {"problem.missing_words", "true", 2, "problem.data", NULL},
            {"problem.match_case", "true", 2, "problem.data", NULL},
            {"problem.unpack", "false", 2, "problem.data", NULL},
            {"problem.keep_copies", "true", 2, "problem.data", NULL},
            {"problem.keep_extremes", "true", 2, "problem.data", NULL},
            {"genome.skip_unchanged", "false", 2, "problem", NULL},
            {"genome.skip_settled", "false", 2, NULL, "cgp"}};

static bool applies(const sk_job *job, size_t i) {
    const sk_node *type = sk_job_find(job, "genome.type");
    return keys[i].when ? sk_job_find(job, keys[i].when) != NULL
                        : strcmp(type ? type->text : "tree", keys[i].genome) == 0;
}

static bool says(const sk_job *job, const char *path, const char *value, bool by_default) {
    const sk_node *node = sk_job_find(job, path);
    return node && node->kind == SK_NODE_SCALAR ? strcmp(node->text, value) == 0 : by_default;
}

sk_status sk_stored_job(sk_job *job, sk_arena *arena, const char *name, const sk_summary *summary,
                        sk_error *err) {
    SK_TRY(sk_job_from_text(job, arena, name, summary->job, err));
    for (size_t i = 0; i < SK_LENGTH(keys); i++)
        if (!summary->has_vectors && summary->format_version <= keys[i].last_format &&
            applies(job, i))
            SK_TRY(sk_job_suggest(job, keys[i].path, keys[i].meant, err));
    return says(job, "math", "fast", false) ? sk_job_suggest(job, "evaluator", "interpret", err)
                                            : SK_OK;
}

sk_status sk_job_inherit_key(sk_job *job, const sk_job *stored, const char *path, sk_error *err) {
    const sk_job value = {job->arena, .root = sk_job_find(stored, path)};
    const char *text = NULL;
    if (!value.root)
        return SK_OK;
    SK_TRY(sk_job_text(&value, &text, err));
    return sk_job_suggest(job, path, text, err);
}

/* These defaults depend on the rows or on the release, and were settled at the first start. */
static sk_status inherit_settled(sk_job *job, const sk_job *stored, sk_error *err) {
    if (!sk_job_find(job, "problem"))
        return SK_OK;
    if (says(job, "problem.loss", "auto", false)) {
        sk_node_detach(sk_job_find(job, "problem.loss"));
        SK_TRY(sk_job_inherit_key(job, stored, "problem.loss", err));
    }
    if (says(stored, "problem.test", "0.25", false))
        SK_TRY(sk_job_inherit_key(job, stored, "problem.test", err));
    if (says(stored, "selection.elite", "25%", false))
        SK_TRY(sk_job_inherit_key(job, stored, "selection.elite", err));
    return sk_job_inherit_key(job, stored, "problem.sample", err);
}

sk_status sk_job_inherit(sk_job *job, const sk_job *stored, sk_error *err) {
    SK_TRY(inherit_settled(job, stored, err));
    if (says(stored, "math", "fast", false) && says(job, "evaluator", "auto", true))
        SK_TRY(sk_job_set(job,
                          says(stored, "evaluator", "compile", false) ? "evaluator=compile"
                                                                      : "evaluator=interpret",
                          err));
    for (size_t i = 0; i < SK_LENGTH(keys); i++) {
        const sk_node *old = sk_job_find(stored, keys[i].path);
        if (old && applies(job, i))
            SK_TRY(sk_job_suggest(job, keys[i].path, old->text, err));
    }
    return SK_OK;
}
