#include "record/spool.h"

#include "record/columns.h"

/* In censuses. The first is part of the format. */
enum { MOST_KEPT = 1 << 21, PIECE = 1 << 13 };

static const sk_column columns[] = {
    SK_COLUMN(sk_census, best, SK_F64),   SK_COLUMN(sk_census, mean, SK_F64),
    SK_COLUMN(sk_census, size, SK_F64),   SK_COLUMN(sk_census, diversity, SK_F64),
    SK_COLUMN(sk_census, gp_ops, SK_F64), SK_COLUMN(sk_census, seconds, SK_F64)};

static sk_status check(int failure, sk_error *err) {
    return failure
               ? SK_FAIL(err, SK_FAILED, "cannot keep the record of fitness beside the result: %s",
                         strerror(failure))
               : SK_OK;
}

sk_status sk_spool_open(sk_spool *spool, FILE *file, uint32_t demes, sk_arena *arena,
                        sk_error *err) {
    *spool =
        (sk_spool){demes, 0, MOST_KEPT / demes / 2 * 2, 1, .piece = SK_DIVIDE_UP(PIECE, demes)};
    SK_TRY(check(sk_rowfile_open(&spool->file, file, demes * sizeof(sk_census), arena), err));
    spool->censuses = SK_NEW(arena, sk_census, (size_t)spool->piece * demes);
    spool->numbers = SK_NEW(arena, double, (size_t)spool->piece *demes);
    return spool->censuses && spool->numbers ? SK_OK : SK_NO_MEMORY(err);
}

void sk_spool_close(sk_spool *spool) { sk_rowfile_close(&spool->file); }

/* Dropping every other row moves none: the rows to come take the places of those that went. That is
 * a perfect shuffle of the places each time, so a row's place has a closed form. */
static uint32_t place_of(const sk_spool *spool, uint32_t row) {
    const uint32_t last = spool->most_rows - 1;
    return row >= last ? last : (uint32_t)((uint64_t)row * spool->stride % last);
}

static sk_status move_piece(sk_spool *spool, uint32_t first, uint32_t count, bool writing,
                            sk_error *err) {
    for (uint32_t row = 0; row < count; row++) {
        const uint32_t place = place_of(spool, first + row);
        sk_census *censuses = spool->censuses + (size_t)row * spool->demes;
        SK_TRY(check(writing ? sk_rowfile_write(&spool->file, place, censuses)
                             : sk_rowfile_read(&spool->file, place, censuses),
                     err));
    }
    return SK_OK;
}

void sk_spool_add(sk_spool *spool, uint32_t generation, const sk_census *row) {
    if ((generation - 1) % spool->stride)
        return;
    if (spool->rows == spool->most_rows) {
        spool->rows /= 2;
        spool->stride *= 2;
    }
    sk_rowfile_write(&spool->file, place_of(spool, spool->rows++), row);
}

/* Between the search's fitness and the user's. */
static void turn_piece(sk_spool *spool, uint32_t count) {
    for (size_t i = 0; spool->maximises && i < (size_t)count * spool->demes; i++) {
        spool->censuses[i].best = 0 - spool->censuses[i].best;
        spool->censuses[i].mean = 0 - spool->censuses[i].mean;
    }
}

sk_status sk_spool_save(sk_spool *spool, sk_store *store, sk_error *err) {
    for (uint32_t first = 0; first < spool->rows; first += spool->piece) {
        const uint32_t count = SK_MIN(spool->piece, spool->rows - first);
        SK_TRY(move_piece(spool, first, count, false, err));
        turn_piece(spool, count);
        for (size_t i = 0; i < SK_LENGTH(columns); i++) {
            const sk_array array = sk_column_in(&columns[i], count, spool->demes, spool->numbers);
            sk_column_copy(&columns[i], spool->censuses, &array, false);
            sk_store_put_rows(store, "/fitness", &array, first, spool->rows);
        }
        const sk_array generations = {"generation", SK_U32, count, 0, spool->numbers};
        for (uint32_t row = 0; row < count; row++)
            ((uint32_t *)generations.data)[row] = (first + row) * spool->stride + 1;
        sk_store_put_rows(store, "/fitness", &generations, first, spool->rows);
    }
    return SK_OK;
}

sk_status sk_spool_load(sk_spool *spool, sk_store *store, uint32_t generations,
                        sk_row_visitor *visit, void *context, sk_error *err) {
    while ((generations - 1) / spool->stride >= spool->most_rows)
        spool->stride *= 2;
    spool->rows = (generations - 1) / spool->stride + 1;
    for (uint32_t first = 0; first < spool->rows && !store->failed; first += spool->piece) {
        const uint32_t count = SK_MIN(spool->piece, spool->rows - first);
        for (size_t i = 0; i < SK_LENGTH(columns); i++) {
            const sk_array array = sk_column_in(&columns[i], count, spool->demes, spool->numbers);
            sk_store_get_rows(store, "/fitness", &array, first, spool->rows);
            sk_column_copy(&columns[i], spool->censuses, &array, true);
        }
        turn_piece(spool, count);
        for (uint32_t row = 0; row < count; row++)
            visit(context, (first + row) * spool->stride + 1,
                  spool->censuses + (size_t)row * spool->demes);
        SK_TRY(move_piece(spool, first, count, true, err));
    }
    return SK_OK;
}
