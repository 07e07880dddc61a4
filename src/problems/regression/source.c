#include "problems/regression/source.h"

#include "problems/regression/columns.h"

static const char *const samplings[] = {"grid", "random", NULL};
static const char *const standardizings[] = {"false", "true", "auto", NULL};

struct sk_source {
    const sk_node *section;
    sk_task task;
    sk_file_source file;
    sk_formula_source generated;
    sk_node *test;
    double test_share;
    uint64_t split_seed;
    uint32_t standardize;
};

#define PART(path, key) .name = #key, .offset = offsetof(sk_source, path), .kind =

static const sk_key source_keys[] = {{PART(file.data, data) SK_KEY_PATH},
                                     {PART(generated.formula, formula) SK_KEY_SCALAR}};

static const sk_key file_keys[] = {{PART(file.target, target) SK_KEY_SCALAR},
                                   {PART(file.ignore, ignore) SK_KEY_ANY}};

static const sk_key formula_keys[] = {
    {PART(generated.inputs, inputs) SK_KEY_SECTION},
    {PART(generated.rows, rows) SK_KEY_COUNT, "512", 2, SK_MAX_ROWS},
    {PART(generated.sampling, sampling) SK_KEY_CHOICE, "random", .choices = samplings}};

/* Reads the keys of one kind of source, or refuses them if the job has the other kind. */
static sk_status read_source(sk_job *job, sk_node *section, const sk_key *keys, size_t count,
                             bool used, const char *owner, sk_source *own, sk_error *err) {
    for (size_t i = 0; i < count; i++) {
        const sk_node *node = sk_node_find(section, keys[i].name);
        if (!used && node && node->kind != SK_NODE_NULL)
            return SK_NODE_FAIL(node, err, "goes with problem.%s, which this job does not have",
                                owner);
        sk_key key = keys[i];
        key.fallback = used ? key.fallback : NULL;
        SK_TRY(sk_job_read_key(job, section, &key, own, err));
    }
    return SK_OK;
}

static sk_status read_test(sk_job *job, sk_source *own, sk_error *err) {
    if (!sk_parse_share(own->test->text, &own->test_share)) {
        own->test_share = 0;
        own->file.test = own->test;
        if (own->file.data)
            return sk_job_resolve_path(job, own->test, err);
    }
    if (own->file.test || own->test_share < 0 || own->test_share >= 1)
        return SK_NODE_FAIL(own->test, err, "must be a share of the rows from 0 to below 1%s",
                            own->file.data ? ", or a file" : "");
    return SK_OK;
}

sk_status sk_source_configure(sk_job *job, sk_node *section, sk_task task, uint64_t seed,
                              sk_source **source, sk_error *err) {
    sk_source *own = *source = SK_NEW(job->arena, sk_source, 1);
    if (!own)
        return SK_NO_MEMORY(err);
    *own = (sk_source){.section = section, .task = task, .split_seed = seed};
    SK_TRY(read_source(job, section, source_keys, SK_LENGTH(source_keys), true, "", own, err));
    const bool file = own->file.data, formula = own->generated.formula;
    if (file && formula)
        return SK_NODE_FAIL(section, err, "has both data and formula; keep one");
    SK_TRY(read_source(job, section, file_keys, SK_LENGTH(file_keys), !formula, "data", own, err));
    SK_TRY(read_source(job, section, formula_keys, SK_LENGTH(formula_keys), !file, "formula", own,
                       err));
    const sk_key keys[] = {
        {SK_KEY(sk_source, test) SK_KEY_SCALAR, file ? "0.25" : "0"},
        {SK_KEY(sk_source, split_seed) SK_KEY_SEED},
        {SK_KEY(sk_source, standardize) SK_KEY_CHOICE, "auto", .choices = standardizings}};
    SK_TRY(read_source(job, section, keys, SK_LENGTH(keys), true, "", own, err));
    return file || formula ? read_test(job, own, err) : SK_OK;
}

sk_status sk_source_load(const sk_source *own, sk_arena *arena, sk_arrays *arrays,
                         const sk_listener *listener, sk_error *err) {
    if (!own->file.data && !own->generated.formula)
        return SK_NODE_FAIL(own->section, err, "needs `data: FILE`, or a formula with its inputs");
    if (!own->file.data && (!own->generated.inputs || own->generated.inputs->count == 0))
        return SK_NODE_FAIL(own->section, err,
                            "a formula needs inputs, as in `inputs: {x: [-4, 4]}`");
    if (own->task != SK_REGRESSION)
        return SK_NODE_FAIL(own->section, err, "this table can be read only for regression");
    sk_samples samples = {0};
    sk_status status = own->file.data ? sk_samples_read(&own->file, arena, &samples, listener, err)
                                      : sk_samples_generate(&own->generated, own->split_seed, arena,
                                                            &samples, listener, err);
    if (status == SK_OK && own->test_share > 0)
        status = sk_samples_split(&samples, own->test_share, own->split_seed, err);
    if (status == SK_OK)
        status = sk_columns_pack(&samples, own->standardize, arena, arrays, err);
    sk_matrix_free(&samples.train);
    sk_matrix_free(&samples.test);
    return status;
}

sk_status sk_source_guess(sk_job *job, const sk_node *section, sk_task *task, uint64_t *rows,
                          sk_error *err) {
    const sk_node *data = sk_node_find(section, "data");
    *task = sk_node_find(section, "lags") ? SK_SERIES : SK_REGRESSION;
    *rows = 0;
    if (!data)
        return SK_OK;
    sk_job scratch = *job;
    sk_node path = *data;
    SK_TRY(sk_job_resolve_path(&scratch, &path, err));
    sk_table table;
    sk_status status = sk_table_open(&table, job->arena, path.text, err);
    for (char *line = ""; status == SK_OK && line; *rows += line != NULL)
        status = sk_lines_next(&table.lines, &line, err);
    if (table.columns == 1)
        *task = SK_SERIES;
    sk_table_close(&table);
    return status;
}
