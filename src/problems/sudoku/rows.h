/* The rows of a grid as people write them: cells as single symbols, as numbers with blanks between,
 * or as a spreadsheet's fields; with any titles, and any rules between the boxes. */
#ifndef SK_PROBLEMS_SUDOKU_ROWS_H
#define SK_PROBLEMS_SUDOKU_ROWS_H

#include "data/fields.h"
#include "data/instance.h"

/* Zeroed but for `symbols`, it is ready. */
typedef struct {
    const char *symbols; /* of the values in turn, or NULL */
    sk_fields cells;     /* none at the end of the file */
    bool are_symbols;    /* they had nothing between them */
    sk_text spread;      /* those, with blanks between */
} sk_row;

sk_status sk_row_read(sk_row *row, sk_instance *file, sk_error *err);
void sk_row_free(sk_row *row);

/* Of a digit, or of a letter from A for 10; in either case. More than any side for all else. */
uint64_t sk_symbol_value(const char *symbols, char symbol);

#endif
