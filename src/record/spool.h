/* A result's /fitness, as it grows. It waits in a file, so that memory stays flat. When it is full,
 * every other row is dropped, so that a checkpoint's size and time are bounded. */
#ifndef SK_RECORD_SPOOL_H
#define SK_RECORD_SPOOL_H

#include "base/census.h"
#include "base/status.h"
#include "record/rowfile.h"
#include "record/store.h"

typedef struct {
    uint32_t demes, rows, most_rows;
    uint32_t stride; /* row r is generation r * stride + 1 */
    uint32_t piece;  /* the rows that the buffers hold */
    sk_rowfile file;
    sk_census *censuses;
    double *numbers;
    bool maximises; /* the result has minus the censuses' fitness; false until its owner sets it */
} sk_spool;

/* It takes the file over, even if it fails. */
sk_status sk_spool_open(sk_spool *spool, FILE *file, uint32_t demes, sk_arena *arena,
                        sk_error *err);

/* A zeroed spool may be closed too. */
void sk_spool_close(sk_spool *spool);

/* Offers the next generation: a census for each deme. If the disk fails, the next save says so,
 * since the run then has an answer to print. */
void sk_spool_add(sk_spool *spool, uint32_t generation, const sk_census *row);

/* Failures of the store are its own to report. */
sk_status sk_spool_save(sk_spool *spool, sk_store *store, sk_error *err);

typedef void sk_row_visitor(void *context, uint32_t generation, const sk_census *row);

/* Fills an empty spool from a result of `generations`, and shows the visitor each row. */
sk_status sk_spool_load(sk_spool *spool, sk_store *store, uint32_t generations,
                        sk_row_visitor *visit, void *context, sk_error *err);

#endif
