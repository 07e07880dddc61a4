#include "record/migrations/migrations.h"

#include "job/json.h"

#include <fnmatch.h>

/* What a job meant by not having a key, up to some format. It holds for the jobs whose key `when`
 * matches a pattern. */
typedef struct {
    uint32_t last_format;
    const char *path, *meant, *when, *pattern;
} former_default;

#define TREES "genome.type", "tree"
#define PROGRAMS "genome.type", "@(tree|cgp|tmbl|linear)"
#define TABLES "problem.data", "*"

static const former_default former_defaults[] = {
    {1, "genome.linear_scaling", "false", TREES},
    {1, "genome.fit_constants", "false", TREES},
    {1, "selection.front", "false", PROGRAMS},
    {1, "selection.model", "fittest", PROGRAMS},
    {1, "problem.rescale", "false", PROGRAMS},
    {1, "problem.keep_ids", "true", TABLES},
    {2, "problem.comments", "true", TABLES},
    {2, "problem.totals", "keep", TABLES},
    {2, "problem.missing_words", "true", TABLES},
    {2, "problem.match_case", "true", TABLES},
    /* A model of a table that is no NetCDF file is to predict from one as any other model does. */
    {2, "problem.unpack", "false", "problem.data", "!(*.@(csv|tsv|txt|gz|npy))"},
    {2, "problem.keep_copies", "true", TABLES},
    {2, "problem.keep_extremes", "true", TABLES},
    {2, "problem.keep_errors", "true", TABLES},
    {3, "problem.keep_errors", "true", "problem.missing", "*"},
    {2, "genome.skip_unchanged", "false", PROGRAMS},
    {2, "genome.skip_settled", "false", "genome.type", "cgp"},
    {2, "genome.recombination", "order", "genome.type", "permutation"},
    {2, "genome.insertion", "0", "genome.type", "permutation"}};

static bool matches(const sk_job *job, const char *path, const char *pattern) {
    const sk_node *node = sk_job_find(job, path);
    return node && fnmatch(pattern, node->text, FNM_EXTMATCH) == 0;
}

/* Problems of vectors have data too, but no tables. */
static bool applies(const former_default *key, const sk_job *stored) {
    return (strcmp(key->when, "problem.data") != 0 || matches(stored, PROGRAMS)) &&
           matches(stored, key->when, key->pattern);
}

bool sk_lacks_migrated_key(const sk_job *job, uint32_t format) {
    for (const former_default *key = former_defaults;
         key < former_defaults + SK_LENGTH(former_defaults); key++)
        if (format <= key->last_format && applies(key, job) && !sk_job_find(job, key->path))
            return true;
    return false;
}

sk_status sk_migrate_job(sk_job *job, uint32_t format, sk_error *err) {
    for (const former_default *key = former_defaults;
         key < former_defaults + SK_LENGTH(former_defaults); key++)
        if (format <= key->last_format && applies(key, job))
            SK_TRY(sk_job_suggest(job, key->path, key->meant, err));
    return matches(job, "math", "fast") ? sk_job_suggest(job, "evaluator", "interpret", err)
                                        : SK_OK;
}

sk_status sk_inherit_migrated_keys(sk_job *job, const sk_job *stored, sk_error *err) {
    for (const former_default *key = former_defaults;
         key < former_defaults + SK_LENGTH(former_defaults); key++)
        if (applies(key, stored))
            SK_TRY(sk_job_inherit_key(job, stored, key->path, err));
    /* These were once defaults: the torus for any number of demes, and this elite. */
    if (sk_job_says(stored, "islands.topology", "torus"))
        SK_TRY(sk_job_inherit_key(job, stored, "islands.topology", err));
    const bool has_former_elite = sk_job_says(stored, "selection.elite", "25%");
    return has_former_elite ? sk_job_inherit_key(job, stored, "selection.elite", err) : SK_OK;
}

/* It took these keys with their full paths, which the stored job still has. */
uint64_t sk_former_log_identity(const sk_job *job, const sk_job *stored, uint64_t seed) {
    static const char *const keys[2][5] = {{"problem.library", "problem.options", "problem.folder",
                                            "problem.goal", "problem.constraints"},
                                           {"problem.run", "problem.folder", "problem.parameters",
                                            "problem.goal", "problem.constraints"}};
    SK_SCOPED(sk_text) text = {0};
    for (size_t i = 0; i < SK_LENGTH(*keys); i++) {
        const char *key = keys[sk_job_find(job, "problem.run") != NULL][i];
        const sk_node *node = sk_job_find(job, key);
        sk_json_write(
            &text, sk_node_json(stored && node && node->is_path ? sk_job_find(stored, key) : node),
            0);
    }
    sk_arrays bytes = {0};
    sk_arrays_add(&bytes, "", SK_U8, text.length, 0, text.data);
    return sk_arrays_hash(&bytes, seed);
}
