#include "record/history_buffer.h"

#include "base/timeline.h"
#include "record/columns.h"

/* Both count sk_deme_stats. The first is part of the format. */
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

sk_status sk_history_buffer_open(sk_history_buffer *self, FILE *file, uint32_t demes,
                                 sk_arena *arena, sk_error *err) {
    *self = (sk_history_buffer){demes, 0, MOST_KEPT / demes / 2 * 2, 1,
                                .piece = SK_DIVIDE_UP(PIECE, demes)};
    SK_TRY(check(sk_rowfile_open(&self->file, file, demes * sizeof(sk_deme_stats), arena), err));
    self->stats = SK_NEW(arena, sk_deme_stats, (size_t)self->piece * demes);
    self->numbers = SK_NEW(arena, double, (size_t)self->piece *demes);
    return self->stats && self->numbers ? SK_OK : SK_NO_MEMORY(err);
}

void sk_history_buffer_close(sk_history_buffer *self) { sk_rowfile_close(&self->file); }

/* Dropping every other row moves none: the rows to come take the places of those that went. That is
 * a perfect shuffle of the places each time, so a row's place has a closed form. */
static uint32_t place_of(const sk_history_buffer *self, uint32_t row) {
    const uint32_t last = self->most_rows - 1;
    return row >= last ? last : (uint32_t)((uint64_t)row * self->stride % last);
}

static sk_status move_piece(sk_history_buffer *self, uint32_t first, uint32_t count, bool writing,
                            sk_error *err) {
    for (uint32_t row = 0; row < count; row++) {
        const uint32_t place = place_of(self, first + row);
        sk_deme_stats *stats = self->stats + (size_t)row * self->demes;
        SK_TRY(check(writing ? sk_rowfile_write(&self->file, place, stats)
                             : sk_rowfile_read(&self->file, place, stats),
                     err));
    }
    return SK_OK;
}

void sk_history_buffer_add(sk_history_buffer *self, uint32_t generation, const sk_deme_stats *row) {
    if ((generation - 1) % self->stride)
        return;
    if (self->rows == self->most_rows) {
        while (self->held)
            sk_pause(HUGE_VAL);
        self->rows /= 2;
        self->stride *= 2;
    }
    sk_rowfile_write(&self->file, place_of(self, self->rows++), row);
}

/* Converts between the search's fitness, which is minimised, and the user's. */
static void turn_piece(sk_history_buffer *self, uint32_t count) {
    for (size_t i = 0; self->maximises && i < (size_t)count * self->demes; i++) {
        self->stats[i].best = 0 - self->stats[i].best;
        self->stats[i].mean = 0 - self->stats[i].mean;
    }
}

static sk_status save_rows(sk_history_buffer *self, uint32_t rows, sk_store *store, sk_error *err) {
    for (uint32_t first = 0; first < rows; first += self->piece) {
        const uint32_t count = SK_MIN(self->piece, rows - first);
        SK_TRY(move_piece(self, first, count, false, err));
        turn_piece(self, count);
        for (size_t i = 0; i < SK_LENGTH(columns); i++) {
            const sk_array array = sk_column_in(&columns[i], count, self->demes, self->numbers);
            sk_column_copy(&columns[i], self->stats, &array, false);
            sk_store_put_rows(store, "/fitness", &array, first, rows);
        }
        const sk_array generations = {"generation", SK_U32, count, 0, self->numbers};
        for (uint32_t row = 0; row < count; row++)
            ((uint32_t *)generations.data)[row] = (first + row) * self->stride + 1;
        sk_store_put_rows(store, "/fitness", &generations, first, rows);
    }
    return SK_OK;
}

sk_status sk_history_buffer_save(sk_history_buffer *self, sk_store *store, sk_error *err) {
    const sk_status status = save_rows(self, self->held, store, err);
    self->held = 0;
    return status;
}

sk_status sk_history_buffer_load(sk_history_buffer *self, sk_store *store, uint32_t generations,
                                 sk_row_visitor *visit, void *context, sk_error *err) {
    while ((generations - 1) / self->stride >= self->most_rows)
        self->stride *= 2;
    self->rows = (generations - 1) / self->stride + 1;
    for (uint32_t first = 0; first < self->rows && !store->failed; first += self->piece) {
        const uint32_t count = SK_MIN(self->piece, self->rows - first);
        for (size_t i = 0; i < SK_LENGTH(columns); i++) {
            const sk_array array = sk_column_in(&columns[i], count, self->demes, self->numbers);
            sk_store_get_rows(store, "/fitness", &array, first, self->rows);
            sk_column_copy(&columns[i], self->stats, &array, true);
        }
        turn_piece(self, count);
        for (uint32_t row = 0; row < count; row++)
            visit(context, (first + row) * self->stride + 1,
                  self->stats + (size_t)row * self->demes);
        SK_TRY(move_piece(self, first, count, true, err));
    }
    return SK_OK;
}
