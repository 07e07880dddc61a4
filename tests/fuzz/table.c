/* An input is a table, after two bytes that choose the task and some keys. One that loads must have
 * finite columns, and must read again as the inputs of a model. */
#include "data/inputs.h"
#include "eval/form.h"
#include "fuzz.h"
#include "problems/regression/source.h"

#include <math.h>

static const char *const options[] = {
    "test: 0.25",
    "missing: drop",
    "missing: error",
    "decimal: comma",
    "decimal: point",
    "header: true",
    "header: false",
    "header: comment",
    "header: units",
    "delimiter: space",
    "skip: 1",
    "target: y",
    "target: 1, ignore: 2",
    "weights: 2",
    "categories: [1]",
    "rescale: false, standardize: false, keep_ids: true",
    "test: table",
    "missing_marks: [-999, 1, n.d., y]",
    "encoding: UTF-16",
    "encoding: latin1",
    "comments: false, totals: drop",
    "comments: true, totals: keep, skip_lines: [2, 5-]",
    "missing_words: false, match_case: false, keep_copies: true, keep_extremes: true"};

static sk_status count_rows(void *context, const double *const *inputs, size_t rows,
                            sk_error *err) {
    (void)err;
    REQUIRE(!isinf(inputs[0][rows - 1]));
    *(size_t *)context += rows;
    return SK_OK;
}

static void discard(void *context, const char *line) {
    (void)context;
    REQUIRE(*line);
}

static sk_status load(const uint8_t *choices, const char *path, sk_arena *arena, sk_error *err) {
    static const sk_listener listener = {discard, NULL};
    const sk_task task = choices[0] % 3;
    char text[256];
    snprintf(text, sizeof text, "{data: %s, %s%s}", path, task == SK_SERIES ? "lags: [1, 3], " : "",
             options[choices[1] % SK_LENGTH(options)]);
    sk_job job;
    sk_source *source;
    sk_task guessed;
    sk_table_size guessed_size;
    REQUIRE(sk_job_from_text(&job, arena, "job.yaml", text, err) == SK_OK);
    (void)sk_source_guess(&job, job.root, &guessed, &guessed_size, err);
    REQUIRE(sk_source_configure(&job, job.root, task, 1, &source, err) == SK_OK);
    sk_node *test = sk_node_find(job.root, "test");
    test->text = test->is_path ? path : test->text;
    sk_arrays arrays = {0};
    SK_TRY(sk_source_load(source, arena, &arrays, &listener, err));

    sk_text description = {0};
    REQUIRE(sk_source_describe(source, &description, NULL, err) == SK_OK);
    sk_text_free(&description);

    sk_columns columns;
    REQUIRE(sk_columns_unpack(&arrays, arena, &columns, err) == SK_OK);
    const sk_row_set *train = &columns.train;
    const size_t count = columns.schema.input_count + (size_t)1 + train->weighted;
    REQUIRE(train->rows > 0);
    for (size_t i = 0; i < count; i++)
        for (size_t row = 0; row < train->rows; row++)
            REQUIRE(isfinite(train->columns[i * train->blocks * SK_BLOCK_ROWS + row]));
    sk_format format = {0};
    size_t rows = 0;
    REQUIRE(sk_format_configure(&job, job.root, &format, err) == SK_OK);
    SK_TRY(sk_inputs_read(&columns.schema, path, &format, count_rows, &rows, &listener, err));
    REQUIRE(rows > 0);
    return SK_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size < 2 || is_for_a_library(bytes, size))
        return 0;
    char path[64];
    const int file = file_of(bytes + 2, size - 2, path, sizeof path);
    sk_arena arena = {0};
    sk_error err = {""};
    REQUIRE(load(bytes, path, &arena, &err) == SK_OK || *err.message);
    sk_arena_free(&arena);
    close(file);
    return 0;
}
