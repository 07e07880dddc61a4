/* A result with any byte changed, any block zeroed, or any end cut off, is refused. */
#include "support.h"

#include "record/output.h"
#include "record/summary.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    char folder[32], path[48];
    int file;
    size_t size;
    unsigned char *bytes;
} result;

static void write_result(result *own) {
    snprintf(own->folder, sizeof own->folder, "/tmp/damage-XXXXXX");
    assert_non_null(mkdtemp(own->folder));
    snprintf(own->path, sizeof own->path, "%s/out.h5", own->folder);
    sk_output output;
    sk_store store;
    MUST(sk_output_claim(&output, own->path, false, NULL, 0, &err));
    sk_output_begin(&output, &store);
    sk_arena arena = {0};
    sk_summary summary = {.values.arena = &arena};
    char texts[] = "skerry_version status stopped_by job fingerprint digest backend math evaluator "
                   "goal solutions best/fitness_name",
         numbers[] = "generations ranks evaluations gp_ops mean_size size_sum best/fitness "
                     "best/size best/deme";
    for (char *rest = texts; rest;)
        sk_values_put_text(&summary.values, strsep(&rest, " "), "text");
    for (char *rest = numbers; rest;)
        sk_values_put_count(&summary.values, strsep(&rest, " "), 1);
    sk_values_put_text(&summary.values, "best/solution", "2.4 * x");
    MUST(sk_summary_write(&summary, &store, &err));
    sk_arena_free(&arena);
    MUST(sk_output_end(&output, &store, SK_OK, &err));
    sk_output_release(&output);
    own->file = open(own->path, O_RDWR);
    own->size = (size_t)lseek(own->file, 0, SEEK_END);
    own->bytes = malloc(own->size);
    assert_int_equal(pread(own->file, own->bytes, own->size, 0), own->size);
}

static sk_status read_result(const result *own) {
    sk_arena arena = {0};
    sk_summary summary;
    sk_error err;
    const sk_status status = sk_summary_read(&summary, &arena, own->path, &err);
    if (status == SK_OK)
        assert_string_equal(summary.best.solution, "2.4 * x");
    sk_arena_free(&arena);
    return status;
}

static void remove_result(result *own) {
    assert_int_equal(read_result(own), SK_OK);
    close(own->file);
    free(own->bytes);
    assert_int_equal(unlink(own->path), 0);
    assert_int_equal(rmdir(own->folder), 0);
}

static void is_refused_with(const result *own, size_t place, const void *bytes, size_t count) {
    count = SK_MIN(count, own->size - place);
    if (memcmp(own->bytes + place, bytes, count) == 0)
        return;
    assert_int_equal(pwrite(own->file, bytes, count, (off_t)place), count);
    assert_int_equal(read_result(own), SK_BAD_INPUT);
    assert_int_equal(pwrite(own->file, own->bytes + place, count, (off_t)place), count);
}

static void a_changed_byte_is_refused_at_every_place(void **state) {
    (void)state;
    result own;
    write_result(&own);
    for (size_t place = 0; place < own.size; place++) {
        is_refused_with(&own, place, &(unsigned char){own.bytes[place] ^ 1 << place % 8}, 1);
        is_refused_with(&own, place, &(unsigned char){~own.bytes[place]}, 1);
    }
    remove_result(&own);
}

static void a_zeroed_block_is_refused_at_every_place(void **state) {
    (void)state;
    static const char zeros[4096];
    result own;
    write_result(&own);
    for (size_t place = 0; place < own.size; place++)
        for (size_t count = 64; count <= sizeof zeros; count *= 8)
            is_refused_with(&own, place, zeros, count);
    remove_result(&own);
}

static void every_other_length_is_refused(void **state) {
    (void)state;
    result own;
    write_result(&own);
    assert_int_equal(ftruncate(own.file, (off_t)own.size + 1), 0);
    assert_int_equal(read_result(&own), SK_BAD_INPUT);
    for (size_t size = own.size; size-- > 0;) {
        assert_int_equal(ftruncate(own.file, (off_t)size), 0);
        assert_int_equal(read_result(&own), SK_BAD_INPUT);
    }
    assert_int_equal(pwrite(own.file, own.bytes, own.size, 0), own.size);
    remove_result(&own);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_changed_byte_is_refused_at_every_place),
                                       cmocka_unit_test(a_zeroed_block_is_refused_at_every_place),
                                       cmocka_unit_test(every_other_length_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
