/* Turns the rows of a table into a schema's inputs, for fitting and for predicting alike. */
#ifndef SK_DATA_ENCODER_H
#define SK_DATA_ENCODER_H

#include "data/schema.h"
#include "data/table.h"

typedef struct {
    /* The inputs of the last row. NaN stands for a missing cell, or one from before the table. */
    double *inputs;
    bool unseen; /* some input came from a level that the schema lacks */

    const sk_schema *schema;
    const uint32_t *places;
    uint32_t most_lag;
    sk_levels *levels;  /* of each column */
    uint32_t *level_of; /* each input */
    double *cells;      /* of the last most_lag + 1 rows: numbers, or levels' indices */
    sk_arena arena;
} sk_encoder;

/* The schema's column i is the table's column places[i]; both must outlive the encoder. Close it
 * even if this fails. */
sk_status sk_encoder_open(sk_encoder *encoder, const sk_schema *schema, const uint32_t *places,
                          sk_error *err);

/* Takes the table's present row. With lags, it must have taken each row before that one. */
sk_status sk_encoder_take(sk_encoder *encoder, sk_table *table, sk_error *err);

void sk_encoder_close(sk_encoder *encoder);

#endif
