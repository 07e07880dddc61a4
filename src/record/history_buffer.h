/* A result's /fitness, as it grows. It waits in a file, so that memory stays flat. When it is full,
 * every other row is dropped, so that a checkpoint's size and time are bounded. */
#ifndef SK_RECORD_HISTORY_BUFFER_H
#define SK_RECORD_HISTORY_BUFFER_H

#include "base/deme_stats.h"
#include "base/status.h"
#include "record/rowfile.h"
#include "record/store.h"

#include <stdatomic.h>

typedef struct {
    uint32_t demes, rows, most_rows;
    uint32_t stride;  /* row r is generation r * stride + 1 */
    uint32_t piece;   /* the rows that the buffers hold */
    atomic_uint held; /* the rows that are yet to be saved */
    sk_rowfile file;
    sk_deme_stats *stats;
    double *numbers;
    bool maximises; /* the result then has the negated fitness; the caller sets this */
} sk_history_buffer;

/* It takes the file over, even if it fails. */
sk_status sk_history_buffer_open(sk_history_buffer *self, FILE *file, uint32_t demes,
                                 sk_arena *arena, sk_error *err);

/* A zeroed history buffer may be closed too. */
void sk_history_buffer_close(sk_history_buffer *self);

/* Whether a run of so many demes adds a row for this generation. */
bool sk_history_keeps(uint32_t demes, uint32_t generation);

/* Offers the next generation, or the next that is kept: the statistics for each deme. If the disk
 * fails, the next save says so, since the run then has an answer to print. */
void sk_history_buffer_add(sk_history_buffer *self, uint32_t generation, const sk_deme_stats *row);

/* Marks the rows that the next save is to write, which must follow. Until it has, an addition that
 * would drop rows waits. */
static inline void sk_history_buffer_hold(sk_history_buffer *self) { self->held = self->rows; }

/* It may run on another thread while rows are added. Failures of the store are its own to report.
 */
sk_status sk_history_buffer_save(sk_history_buffer *self, sk_store *store, sk_error *err);

typedef void sk_row_visitor(void *context, uint32_t generation, const sk_deme_stats *row);

/* Fills an empty history buffer from a result of `generations`, and shows the visitor each row. */
sk_status sk_history_buffer_load(sk_history_buffer *self, sk_store *store, uint32_t generations,
                                 sk_row_visitor *visit, void *context, sk_error *err);

#endif
