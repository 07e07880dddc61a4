#include "record/spool.h"
#include "tests/unit/support.h"

#include <stdlib.h>
#include <unistd.h>

enum { DEMES = 3, ROOM = 6 };

static sk_spool small_spool(sk_arena *arena) {
    sk_spool spool;
    MUST(sk_spool_open(&spool, tmpfile(), DEMES, arena, &err));
    spool.most_rows = ROOM;
    return spool;
}

static void check_row(void *context, uint32_t generation, const sk_census *row) {
    ++*(uint32_t *)context;
    for (uint32_t deme = 0; deme < DEMES; deme++)
        assert_true(row[deme].best == generation && row[deme].seconds == deme);
}

static void rows_keep_their_generations_through_thinning_saving_and_loading(void **state) {
    (void)state;
    char path[] = "/tmp/skerry-spool-XXXXXX";
    close(mkstemp(path));
    sk_arena arena = {0};
    sk_spool spool = small_spool(&arena);
    for (uint32_t generation = 1; generation <= 300; generation++) {
        sk_census row[DEMES];
        for (uint32_t deme = 0; deme < DEMES; deme++)
            row[deme] = (sk_census){.best = generation, .seconds = deme};
        MUST(sk_spool_add(&spool, generation, row, &err));
        sk_store store;
        sk_store_create(&store, path);
        MUST(sk_spool_save(&spool, &store, &err));
        assert_true(sk_store_close(&store));

        sk_spool loaded = small_spool(&arena);
        uint32_t rows = 0;
        sk_store_open(&store, path);
        MUST(sk_spool_load(&loaded, &store, generation, check_row, &rows, &err));
        assert_true(sk_store_close(&store));
        ASSERT_WITHIN(rows, SK_MIN(generation, ROOM / 2 + 1), ROOM);
        fclose(generation % 37 ? loaded.file : spool.file);
        spool = generation % 37 ? spool : loaded;
    }
    assert_int_equal(fseek(spool.file, 0, SEEK_END), 0);
    assert_true(ftell(spool.file) <= (long)sizeof(sk_census) * DEMES * ROOM);
    fclose(spool.file);
    unlink(path);
    sk_arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_keep_their_generations_through_thinning_saving_and_loading)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
