#include "problems/regression/settings.h"

#include "data/table.h"

static const char *const samplings[] = {"grid", "random", NULL};
static const char *const standardizings[] = {"false", "true", "auto", NULL};
static const char *const policies[] = {"impute", "drop", "error", "auto", NULL};

static const sk_key kind_keys[] = {
    {SK_KEY(sk_source, data) SK_KEY_PATH}, {SK_KEY(sk_source, formula) SK_KEY_SCALAR}, {0}};

static const sk_key formula_keys[] = {
    {SK_KEY(sk_source, inputs) SK_KEY_SECTION},
    {SK_KEY(sk_source, rows) SK_KEY_COUNT, "512", 2, SK_MAX_ROWS},
    {SK_KEY(sk_source, sampling) SK_KEY_CHOICE, "random", .choices = samplings},
    {0}};

static const sk_key series_keys[] = {{SK_KEY(sk_source, lags) SK_KEY_ANY, "8"}, {0}};

/* Reads some keys or, if the job lacks the `owner` that they go with, refuses them. */
static sk_status read_keys(sk_job *job, sk_node *section, const sk_key *keys, bool used,
                           const char *owner, sk_source *self, sk_error *err) {
    for (; keys->name; keys++) {
        const sk_node *node = sk_node_find(section, keys->name);
        if (!used && node && node->kind != SK_NODE_NULL)
            return SK_NODE_FAIL(node, err, "goes with %s, which this job does not have", owner);
        sk_key key = *keys;
        key.fallback = used ? key.fallback : NULL;
        SK_TRY(sk_job_read_key(job, section, &key, self, err));
    }
    return SK_OK;
}

static sk_status read_lags(sk_job *job, sk_source *self, sk_error *err) {
    const sk_node *lags = self->lags;
    const bool listed = lags && lags->kind == SK_NODE_LIST && lags->count > 0;
    self->lag_count = listed ? lags->count : 1;
    if (lags && !listed)
        SK_TRY(sk_node_count(lags, 1, SK_MAX_LAG, &self->lag_count, err));
    self->lag_list = SK_TRY_NEW(job->arena, uint32_t, self->lag_count, err);
    bool taken[SK_MAX_LAG + 1] = {0};
    const sk_node *item = listed ? lags->first : NULL;
    for (uint32_t i = 0; lags && i < self->lag_count; i++, item = item ? item->next : NULL) {
        uint32_t lag = i + 1;
        if (item)
            SK_TRY(sk_node_count(item, 1, SK_MAX_LAG, &lag, err));
        if (taken[lag])
            return SK_NODE_FAIL(lags, err, "%u is listed twice", lag);
        taken[lag] = true;
        self->lag_list[i] = lag;
        self->most_lag = SK_MAX(self->most_lag, lag);
    }
    return SK_OK;
}

/* A test file is written as the data file is, unless a map gives it keys of its own. */
static sk_status read_test(sk_job *job, sk_source *self, sk_error *err) {
    sk_node *test = self->test;
    self->test_format = self->format;
    self->test_format.shares_sheet = true;
    if (self->data && test->kind == SK_NODE_MAP) {
        static const sk_key keys[] = {{"data", offsetof(sk_source, test_data), .kind = SK_KEY_PATH},
                                      {0}};
        self->test_format = sk_format_meanings(&self->format);
        self->test_format.encoding = self->format.encoding;
        self->test_format.comments = self->format.comments;
        self->test_format.totals = self->format.totals;
        SK_TRY(sk_format_configure(job, test, &self->test_format, err));
        SK_TRY(sk_job_read(job, test, keys, self, err));
        return self->test_data ? SK_OK : SK_NODE_FAIL(test, err, "needs `data: FILE`");
    }
    const bool is_share = sk_parse_share(test->text, &self->test_share);
    if (!is_share && self->data && *test->text) {
        self->test_share = 0;
        self->test_data = test;
        return sk_job_resolve_path(job, test, err);
    }
    if (!is_share || self->test_share < 0 || self->test_share >= 1)
        return SK_NODE_FAIL(test, err, "must be a share of the rows from 0 to below 1%s",
                            self->data ? ", or a file" : "");
    return SK_OK;
}

static sk_status take_sigma(sk_source *self, sk_error *err) {
    if (self->weights)
        return SK_NODE_FAIL(self->sigma, err,
                            "gives each row its weight, so leave out problem.weights");
    if (self->task == SK_CLASSIFICATION)
        return SK_NODE_FAIL(self->sigma, err,
                            "is the error of a number, and classification has none; see "
                            "problem.weights");
    self->weights = self->sigma;
    sk_source_keep_zero(self); /* small values may have small errors */
    return SK_OK;
}

sk_status sk_source_configure(sk_job *job, sk_node *section, sk_task task, uint64_t seed,
                              sk_source **source, sk_error *err) {
    sk_source *self = *source = SK_TRY_NEW(job->arena, sk_source, 1, err);
    *self = (sk_source){.section = section, .task = task, .split_seed = seed};
    SK_TRY(read_keys(job, section, kind_keys, true, "", self, err));
    const bool series = task == SK_SERIES;
    if (self->data && self->formula)
        return SK_NODE_FAIL(section, err, "has both data and formula; keep one");
    if (series && self->formula)
        return SK_NODE_FAIL(self->formula, err, "a series comes from a table; give `data: FILE`");
    const sk_key file_keys[] = {
        {SK_KEY(sk_source, target) SK_KEY_ANY},
        {SK_KEY(sk_source, ignore) SK_KEY_ANY},
        {SK_KEY(sk_source, categories) SK_KEY_ANY},
        {SK_KEY(sk_source, weights) SK_KEY_SCALAR},
        {SK_KEY(sk_source, sigma) SK_KEY_ANY},
        {SK_KEY(sk_source, keep_errors) SK_KEY_FLAG, "false"},
        {SK_KEY(sk_source, keep_copies) SK_KEY_FLAG},
        {SK_KEY(sk_source, keep_extremes) SK_KEY_FLAG},
        {SK_KEY(sk_source, missing) SK_KEY_CHOICE, series ? "drop" : "auto", .choices = policies},
        {0}};
    SK_TRY(read_keys(job, section, file_keys, !self->formula, "problem.data", self, err));
    if (!self->formula)
        SK_TRY(sk_format_configure(job, section, &self->format, err));
    SK_TRY(read_keys(job, section, series_keys, series, "`type: series`", self, err));
    SK_TRY(read_keys(job, section, formula_keys, !self->data, "problem.formula", self, err));
    const sk_key keys[] = {
        {SK_KEY(sk_source, test) SK_KEY_ANY, "0"},
        {SK_KEY(sk_source, split_seed) SK_KEY_SEED},
        {SK_KEY(sk_source, standardize) SK_KEY_CHOICE, "auto", .choices = standardizings},
        {SK_KEY(sk_source, rescale) SK_KEY_FLAG, "true"},
        {SK_KEY(sk_source, keep_ids) SK_KEY_FLAG},
        {0}};
    SK_TRY(read_keys(job, section, keys, true, "", self, err));
    if (self->sigma)
        SK_TRY(take_sigma(self, err));
    SK_TRY(read_lags(job, self, err));
    if (self->data || self->formula)
        SK_TRY(read_test(job, self, err));
    self->format.keeps_gaps = self->test_format.keeps_gaps = series;
    const sk_node *first = self->target && self->target->first ? self->target->first : self->target;
    self->format.expected = self->test_format.expected = first ? first->text : NULL;
    return SK_OK;
}

bool sk_asks_for_form(const sk_node *section) {
    static const char *const keys[] = {"form", "constants", "groups"};
    for (size_t i = 0; i < SK_LENGTH(keys); i++)
        if (sk_node_find(section, keys[i]) && sk_node_find(section, keys[i])->kind != SK_NODE_NULL)
            return true;
    return false;
}

void sk_source_keep_zero(sk_source *source) {
    if (source->standardize == SK_STANDARDIZE_AUTO)
        source->standardize = SK_STANDARDIZE_GENTLY;
}
