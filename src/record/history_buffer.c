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

static uint32_t most_rows_for(uint32_t demes) { return MOST_KEPT / demes / 2 * 2; }

/* Recording each of thousands of small demes would take longer than evolving them. */
static uint32_t first_stride(uint32_t demes) {
    return demes <= 2048 ? 1 : demes <= 4096 ? 2 : demes <= 8192 ? 4 : 8;
}

static uint32_t stride_after(uint32_t demes, uint32_t most_rows, uint32_t generations) {
    uint32_t stride = first_stride(demes);
    while ((generations - 1) / stride >= most_rows)
        stride *= 2;
    return stride;
}

bool sk_history_keeps(uint32_t demes, uint32_t generation) {
    return (generation - 1) % stride_after(demes, most_rows_for(demes), generation) == 0;
}

sk_status sk_history_buffer_open(sk_history_buffer *self, FILE *file, uint32_t demes,
                                 sk_arena *arena, sk_error *err) {
    *self = (sk_history_buffer){demes, 0, most_rows_for(demes), first_stride(demes),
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
    const uint64_t shuffles = self->stride / first_stride(self->demes);
    return row >= last ? last : (uint32_t)(row * shuffles % last);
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

/* A result may have kept more generations than this run does: one row in so many is wanted. */
static uint32_t stored_step(const sk_history_buffer *self, sk_store *store, uint32_t generations) {
    SK_SCOPED(sk_arena) arena = {0};
    const uint64_t rows = sk_store_make_layer(store, "/fitness", "best", &arena, &(sk_arrays){0});
    uint32_t step = 1;
    while (step < self->stride && (generations - 1) / (self->stride / step) + 1 < rows)
        step *= 2;
    return step;
}

sk_status sk_history_buffer_load(sk_history_buffer *self, sk_store *store, uint32_t generations,
                                 sk_row_visitor *visit, void *context, sk_error *err) {
    self->stride = stride_after(self->demes, self->most_rows, generations);
    self->rows = (generations - 1) / self->stride + 1;
    const uint32_t step = stored_step(self, store, generations), piece = step > 1 ? 1 : self->piece;
    const uint32_t stored = (generations - 1) / (self->stride / step) + 1;
    for (uint32_t first = 0; first < self->rows && !store->failed; first += piece) {
        const uint32_t count = SK_MIN(piece, self->rows - first);
        for (size_t i = 0; i < SK_LENGTH(columns); i++) {
            const sk_array array = sk_column_in(&columns[i], count, self->demes, self->numbers);
            sk_store_get_rows(store, "/fitness", &array, (uint64_t)first * step, stored);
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
