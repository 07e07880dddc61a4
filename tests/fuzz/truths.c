/* An input is a truth table, after a byte that chooses its keys. One that loads must have cases
 * that are distinct and in order, and that want nothing of an output that does not count. */
#include "data/truth_table.h"
#include "fuzz.h"

static const char *const options[] = {"{}", "{target: [3, 4]}", "{target: 's, c', ignore: 1}"};

static sk_status load(uint8_t choice, const char *path, sk_error *err) {
    SK_SCOPED(sk_arena) arena = {0};
    SK_RELEASED_BY(sk_table_close) sk_table table = {0};
    sk_job job;
    sk_truths truths;
    REQUIRE(sk_job_from_text(&job, &arena, "job.yaml", options[choice % SK_LENGTH(options)], err) ==
            SK_OK);
    SK_TRY(sk_table_open(&table, path, &(sk_format){0}, NULL, err));
    SK_TRY(sk_truths_read(&truths, &table, sk_job_find(&job, "target"), sk_job_find(&job, "ignore"),
                          err));
    REQUIRE(truths.case_count > 0 && truths.schema.input_count > 0);
    REQUIRE(!truths.conflicts == !*truths.conflict.message);
    for (uint32_t i = 0; i < truths.case_count; i++) {
        REQUIRE(i == 0 || truths.cases[i - 1].inputs < truths.cases[i].inputs);
        REQUIRE(!(truths.cases[i].wanted & ~truths.cases[i].counted));
    }
    return SK_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size < 1 || is_for_a_library(bytes, size))
        return 0;
    char path[64];
    const int file = file_of(bytes + 1, size - 1, path, sizeof path);
    sk_error err = {""};
    REQUIRE(load(bytes[0], path, &err) == SK_OK || *err.message);
    close(file);
    return 0;
}
