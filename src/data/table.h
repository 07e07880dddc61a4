/* Reads numbers from a delimited text file, with or without a header. */
#ifndef SK_DATA_TABLE_H
#define SK_DATA_TABLE_H

#include "base/lines.h"
#include "data/fields.h"

/* Numbers, row after row. A zeroed sk_matrix with `columns` set is empty. */
typedef struct {
    double *values;
    size_t rows, columns, capacity;
} sk_matrix;

enum { SK_MAX_ROWS = 1 << 30 };

/* Gives room for one more row; NULL when memory runs out. */
double *sk_matrix_add_row(sk_matrix *matrix);
/* Fails, with the message for a matrix that there is no memory for. */
sk_status sk_matrix_too_large(const sk_matrix *matrix, sk_error *err);

void sk_matrix_free(sk_matrix *matrix);

typedef struct {
    uint32_t columns;
    /* In UTF-8. Without a header they are x1, x2, ...; where a header has no name, empty. */
    const char **names;
    bool has_header;
    sk_lines lines;
    sk_fields fields;
    char delimiter;
} sk_table;

/* Reads as far as the names, which go in the arena. Close the table even if this fails. */
sk_status sk_table_open(sk_table *table, sk_arena *arena, const char *path, sk_error *err);

/* Finds a column by its name or, failing that, its number from 1. */
sk_status sk_table_find(const sk_table *table, const char *name, uint32_t *column, sk_error *err);

/* Appends all rows to `matrix`, whose column j is the table's column `chosen[j]`. Each chosen cell
 * must be a number. */
sk_status sk_table_read(sk_table *table, const uint32_t *chosen, sk_matrix *matrix, sk_error *err);

void sk_table_close(sk_table *table);

#endif
