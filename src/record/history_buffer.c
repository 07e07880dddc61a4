#include "record/history_buffer.h"

#include "record/columns.h"

/* In statistics. The first is part of the format. */
enum { MOST_KEPT = 1 << 21, PIECE = 1 << 13 };

static const sk_column columns[] = {
    SK_COLUMN(sk_deme_stats, best, SK_F64),   SK_COLUMN(sk_deme_stats, mean, SK_F64),
    SK_COLUMN(sk_deme_stats, size, SK_F64),   SK_COLUMN(sk_deme_stats, diversity, SK_F64),
    SK_COLUMN(sk_deme_stats, gp_ops, SK_F64), SK_COLUMN(sk_deme_stats, seconds, SK_F64)};

static sk_status check(int failure, sk_error *err) {
    return failure
               ? SK_FAIL(err, SK_FAILED, "cannot keep the record of fitness beside the result: %s",
                         strerror(failure))
               : SK_OK;
}

sk_status sk_history_buffer_open(sk_history_buffer *history_buffer, FILE *file, uint32_t demes,
                                 sk_arena *arena, sk_error *err) {
    *history_buffer = (sk_history_buffer){demes, 0, MOST_KEPT / demes / 2 * 2, 1,
                                          .piece = SK_DIVIDE_UP(PIECE, demes)};
    SK_TRY(check(sk_rowfile_open(&history_buffer->file, file, demes * sizeof(sk_deme_stats), arena),
                 err));
    history_buffer->stats = SK_NEW(arena, sk_deme_stats, (size_t)history_buffer->piece * demes);
    history_buffer->numbers = SK_NEW(arena, double, (size_t)history_buffer->piece *demes);
    return history_buffer->stats && history_buffer->numbers ? SK_OK : SK_NO_MEMORY(err);
}

void sk_history_buffer_close(sk_history_buffer *history_buffer) {
    sk_rowfile_close(&history_buffer->file);
}

/* Dropping every other row moves none: the rows to come take the places of those that went. That is
 * a perfect shuffle of the places each time, so a row's place has a closed form. */
static uint32_t place_of(const sk_history_buffer *history_buffer, uint32_t row) {
    const uint32_t last = history_buffer->most_rows - 1;
    return row >= last ? last : (uint32_t)((uint64_t)row * history_buffer->stride % last);
}

static sk_status move_piece(sk_history_buffer *history_buffer, uint32_t first, uint32_t count,
                            bool writing, sk_error *err) {
    for (uint32_t row = 0; row < count; row++) {
        const uint32_t place = place_of(history_buffer, first + row);
        sk_deme_stats *stats = history_buffer->stats + (size_t)row * history_buffer->demes;
        SK_TRY(check(writing ? sk_rowfile_write(&history_buffer->file, place, stats)
                             : sk_rowfile_read(&history_buffer->file, place, stats),
                     err));
    }
    return SK_OK;
}

void sk_history_buffer_add(sk_history_buffer *history_buffer, uint32_t generation,
                           const sk_deme_stats *row) {
    if ((generation - 1) % history_buffer->stride)
        return;
    if (history_buffer->rows == history_buffer->most_rows) {
        history_buffer->rows /= 2;
        history_buffer->stride *= 2;
    }
    sk_rowfile_write(&history_buffer->file, place_of(history_buffer, history_buffer->rows++), row);
}

/* Between the search's fitness and the user's. */
static void turn_piece(sk_history_buffer *history_buffer, uint32_t count) {
    for (size_t i = 0; history_buffer->maximises && i < (size_t)count * history_buffer->demes;
         i++) {
        history_buffer->stats[i].best = 0 - history_buffer->stats[i].best;
        history_buffer->stats[i].mean = 0 - history_buffer->stats[i].mean;
    }
}

sk_status sk_history_buffer_save(sk_history_buffer *history_buffer, sk_store *store,
                                 sk_error *err) {
    for (uint32_t first = 0; first < history_buffer->rows; first += history_buffer->piece) {
        const uint32_t count = SK_MIN(history_buffer->piece, history_buffer->rows - first);
        SK_TRY(move_piece(history_buffer, first, count, false, err));
        turn_piece(history_buffer, count);
        for (size_t i = 0; i < SK_LENGTH(columns); i++) {
            const sk_array array =
                sk_column_in(&columns[i], count, history_buffer->demes, history_buffer->numbers);
            sk_column_copy(&columns[i], history_buffer->stats, &array, false);
            sk_store_put_rows(store, "/fitness", &array, first, history_buffer->rows);
        }
        const sk_array generations = {"generation", SK_U32, count, 0, history_buffer->numbers};
        for (uint32_t row = 0; row < count; row++)
            ((uint32_t *)generations.data)[row] = (first + row) * history_buffer->stride + 1;
        sk_store_put_rows(store, "/fitness", &generations, first, history_buffer->rows);
    }
    return SK_OK;
}

sk_status sk_history_buffer_load(sk_history_buffer *history_buffer, sk_store *store,
                                 uint32_t generations, sk_row_visitor *visit, void *context,
                                 sk_error *err) {
    while ((generations - 1) / history_buffer->stride >= history_buffer->most_rows)
        history_buffer->stride *= 2;
    history_buffer->rows = (generations - 1) / history_buffer->stride + 1;
    for (uint32_t first = 0; first < history_buffer->rows && !store->failed;
         first += history_buffer->piece) {
        const uint32_t count = SK_MIN(history_buffer->piece, history_buffer->rows - first);
        for (size_t i = 0; i < SK_LENGTH(columns); i++) {
            const sk_array array =
                sk_column_in(&columns[i], count, history_buffer->demes, history_buffer->numbers);
            sk_store_get_rows(store, "/fitness", &array, first, history_buffer->rows);
            sk_column_copy(&columns[i], history_buffer->stats, &array, true);
        }
        turn_piece(history_buffer, count);
        for (uint32_t row = 0; row < count; row++)
            visit(context, (first + row) * history_buffer->stride + 1,
                  history_buffer->stats + (size_t)row * history_buffer->demes);
        SK_TRY(move_piece(history_buffer, first, count, true, err));
    }
    return SK_OK;
}
