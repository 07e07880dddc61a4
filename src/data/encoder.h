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
    uint32_t slots;     /* the rows that are held */
    sk_levels *levels;  /* of each column */
    uint32_t *level_of; /* each input */
    double *cells;      /* of the last rows: numbers, or levels' indices */
    sk_arena arena;
} sk_encoder;

/* The schema's column i is the table's column places[i]; both must outlive the encoder. It holds
 * the last `rows` rows, and those that their lags reach. Close it even if this fails. */
sk_status sk_encoder_open(sk_encoder *encoder, const sk_schema *schema, const uint32_t *places,
                          uint32_t rows, sk_error *err);

/* Holds the cells of the table's present row. Threads may read different rows at once. */
sk_status sk_encoder_read(const sk_encoder *encoder, sk_table *table, sk_error *err);

/* Gives an input's values on `count` rows that are held, from number `first`, which counts from 1.
 * For each row that has a level that the schema lacks, it sets `unseen`, atomically. */
void sk_encoder_values(const sk_encoder *encoder, uint32_t input, uint64_t first, size_t count,
                       double *values, bool *unseen);

/* Reads the present row, and sets `inputs`. With lags, it must have taken each row before it. */
sk_status sk_encoder_take(sk_encoder *encoder, sk_table *table, sk_error *err);

void sk_encoder_close(sk_encoder *encoder);

#endif
