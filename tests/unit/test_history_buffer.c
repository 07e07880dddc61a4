#include "base/task.h"
#include "record/history_buffer.h"
#include "tests/unit/support.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { DEMES = 3, ROOM = 6 };

static sk_history_buffer *small_history_buffer(sk_arena *arena) {
    sk_history_buffer *history_buffer = SK_NEW(arena, sk_history_buffer, 1);
    MUST(sk_history_buffer_open(history_buffer, tmpfile(), DEMES, arena, &err));
    history_buffer->most_rows = ROOM;
    return history_buffer;
}

static void check_row(void *context, uint32_t generation, const sk_deme_stats *row) {
    ++*(uint32_t *)context;
    for (uint32_t deme = 0; deme < DEMES; deme++)
        assert_true(row[deme].best == generation && row[deme].seconds == deme);
}

static void rows_keep_their_generations_through_thinning_saving_and_loading(void **state) {
    (void)state;
    char path[] = "/tmp/skerry-spool-XXXXXX";
    close(mkstemp(path));
    sk_arena arena = {0};
    sk_history_buffer *history_buffer = small_history_buffer(&arena);
    for (uint32_t generation = 1; generation <= 300; generation++) {
        sk_deme_stats row[DEMES];
        for (uint32_t deme = 0; deme < DEMES; deme++)
            row[deme] = (sk_deme_stats){.best = generation, .seconds = deme};
        sk_history_buffer_add(history_buffer, generation, row);
        sk_store store;
        sk_store_create(&store, path);
        sk_history_buffer_hold(history_buffer);
        MUST(sk_history_buffer_save(history_buffer, &store, &err));
        assert_true(sk_store_close(&store));

        sk_history_buffer *loaded = small_history_buffer(&arena);
        uint32_t rows = 0;
        sk_store_open(&store, path);
        MUST(sk_history_buffer_load(loaded, &store, generation, check_row, &rows, &err));
        assert_true(sk_store_close(&store));
        ASSERT_WITHIN(rows, SK_MIN(generation, ROOM / 2 + 1), ROOM);
        sk_history_buffer_close(generation % 37 ? loaded : history_buffer);
        history_buffer = generation % 37 ? history_buffer : loaded;
    }
    assert_int_equal(sk_rowfile_settle(&history_buffer->file), 0);
    assert_int_equal(fseek(history_buffer->file.file, 0, SEEK_END), 0);
    assert_true(ftell(history_buffer->file.file) <= (long)sizeof(sk_deme_stats) * DEMES * ROOM);
    sk_history_buffer_close(history_buffer);
    unlink(path);
    sk_arena_free(&arena);
}

static sk_status add_rows(void *context, sk_error *unused) {
    (void)unused;
    sk_history_buffer *history_buffer = context;
    const uint32_t first = history_buffer->rows + 1;
    for (uint32_t generation = first; generation < first + (first > 1 ? 50 : ROOM - 1);
         generation++) {
        sk_deme_stats row[DEMES];
        for (uint32_t deme = 0; deme < DEMES; deme++)
            row[deme] = (sk_deme_stats){.best = generation, .seconds = deme};
        sk_history_buffer_add(history_buffer, generation, row);
    }
    return SK_OK;
}

static void rows_that_are_held_are_saved_before_another_thread_drops_them(void **state) {
    (void)state;
    SK_SCOPED(sk_arena) arena = {0};
    sk_history_buffer *history_buffer = small_history_buffer(&arena),
                      *loaded = small_history_buffer(&arena);
    MUST(add_rows(history_buffer, &err));
    sk_history_buffer_hold(history_buffer);
    sk_task search;
    sk_task_start(&search, add_rows, history_buffer, true);
    usleep(20000);
    sk_store store;
    sk_store_in_memory(&store, NULL, 0);
    MUST(sk_history_buffer_save(history_buffer, &store, &err));
    MUST(sk_task_join(&search, &err));
    uint32_t rows = 0;
    MUST(sk_history_buffer_load(loaded, &store, ROOM - 1, check_row, &rows, &err));
    assert_true(sk_store_close(&store));
    assert_int_equal(rows, ROOM - 1);
    assert_true(history_buffer->stride > 1);
    sk_history_buffer_close(history_buffer);
    sk_history_buffer_close(loaded);
}

static void rows_come_back_as_last_written_when_the_ring_wraps_and_fills(void **state) {
    (void)state;
    enum { PLACES = 7 };
    const size_t widths[] = {1, 500, 9000};
    for (size_t i = 0; i < SK_LENGTH(widths); i++) {
        sk_arena arena = {0};
        sk_rowfile file;
        const size_t last = widths[i] - 1;
        uint64_t *row = SK_NEW(&arena, uint64_t, widths[i]);
        assert_int_equal(sk_rowfile_open(&file, tmpfile(), widths[i] * sizeof *row, &arena), 0);
        for (uint64_t number = 0, round = 1; round <= 3; round++) {
            for (; number < round * (3 * file.room + 1); number++) {
                row[0] = row[last] = number;
                assert_int_equal(sk_rowfile_write(&file, number % PLACES, row), 0);
            }
            for (uint64_t wanted = number - PLACES; wanted < number; wanted++) {
                assert_int_equal(sk_rowfile_read(&file, wanted % PLACES, row), 0);
                assert_true(row[0] == wanted && row[last] == wanted);
            }
        }
        sk_rowfile_close(&file);
        sk_arena_free(&arena);
    }
}

static void a_full_disk_is_reported_within_a_ring_of_rows_and_from_then_on(void **state) {
    (void)state;
    sk_arena arena = {0};
    sk_rowfile file;
    char row[10000] = {0};
    assert_int_equal(sk_rowfile_open(&file, fopen("/dev/full", "w+"), sizeof row, &arena), 0);
    for (uint32_t place = 0; place < file.room; place++)
        sk_rowfile_write(&file, place, row);
    assert_int_equal(sk_rowfile_write(&file, file.room, row), ENOSPC);
    assert_int_equal(sk_rowfile_read(&file, 0, row), ENOSPC);
    sk_rowfile_close(&file);
    sk_arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_keep_their_generations_through_thinning_saving_and_loading),
        cmocka_unit_test(rows_that_are_held_are_saved_before_another_thread_drops_them),
        cmocka_unit_test(rows_come_back_as_last_written_when_the_ring_wraps_and_fills),
        cmocka_unit_test(a_full_disk_is_reported_within_a_ring_of_rows_and_from_then_on)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
