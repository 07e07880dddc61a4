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

static void write_result(result *self) {
    snprintf(self->folder, sizeof self->folder, "/tmp/damage-XXXXXX");
    assert_non_null(mkdtemp(self->folder));
    snprintf(self->path, sizeof self->path, "%s/out.h5", self->folder);
    sk_output output;
    sk_store store;
    MUST(sk_output_claim(&output, self->path, false, NULL, 0, &err));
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
    MUST(sk_output_commit(&output, sk_output_end(&output, &store, SK_OK, &err), &err));
    sk_output_release(&output);
    self->file = open(self->path, O_RDWR);
    self->size = (size_t)lseek(self->file, 0, SEEK_END);
    self->bytes = malloc(self->size);
    assert_int_equal(pread(self->file, self->bytes, self->size, 0), self->size);
}

static sk_status read_result(const result *self) {
    sk_arena arena = {0};
    sk_summary summary;
    sk_error err;
    const sk_status status = sk_summary_read(&summary, &arena, self->path, &err);
    if (status == SK_OK)
        assert_string_equal(summary.best.solution, "2.4 * x");
    sk_arena_free(&arena);
    return status;
}

static void remove_result(result *self) {
    assert_int_equal(read_result(self), SK_OK);
    close(self->file);
    free(self->bytes);
    assert_int_equal(unlink(self->path), 0);
    assert_int_equal(rmdir(self->folder), 0);
}

static void is_refused_with(const result *self, size_t place, const void *bytes, size_t count) {
    count = SK_MIN(count, self->size - place);
    if (memcmp(self->bytes + place, bytes, count) == 0)
        return;
    assert_int_equal(pwrite(self->file, bytes, count, (off_t)place), count);
    assert_int_equal(read_result(self), SK_BAD_INPUT);
    assert_int_equal(pwrite(self->file, self->bytes + place, count, (off_t)place), count);
}

static void a_changed_byte_is_refused_at_every_place(void **state) {
    (void)state;
    result self;
    write_result(&self);
    for (size_t place = 0; place < self.size; place++) {
        is_refused_with(&self, place, &(unsigned char){self.bytes[place] ^ 1 << place % 8}, 1);
        is_refused_with(&self, place, &(unsigned char){~self.bytes[place]}, 1);
    }
    remove_result(&self);
}

static void a_zeroed_block_is_refused_at_every_place(void **state) {
    (void)state;
    static const char zeros[4096];
    result self;
    write_result(&self);
    for (size_t place = 0; place < self.size; place++)
        for (size_t count = 64; count <= sizeof zeros; count *= 8)
            is_refused_with(&self, place, zeros, count);
    remove_result(&self);
}

static void every_other_length_is_refused(void **state) {
    (void)state;
    result self;
    write_result(&self);
    assert_int_equal(ftruncate(self.file, (off_t)self.size + 1), 0);
    assert_int_equal(read_result(&self), SK_BAD_INPUT);
    for (size_t size = self.size; size-- > 0;) {
        assert_int_equal(ftruncate(self.file, (off_t)size), 0);
        assert_int_equal(read_result(&self), SK_BAD_INPUT);
    }
    assert_int_equal(pwrite(self.file, self.bytes, self.size, 0), self.size);
    remove_result(&self);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_changed_byte_is_refused_at_every_place),
                                       cmocka_unit_test(a_zeroed_block_is_refused_at_every_place),
                                       cmocka_unit_test(every_other_length_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
