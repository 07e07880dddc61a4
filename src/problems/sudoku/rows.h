/* The rows of a grid as people write them: cells as single symbols, as numbers with blanks between,
 * or as a spreadsheet's fields; with any titles, and any rules between the boxes. */
#ifndef SK_PROBLEMS_SUDOKU_ROWS_H
#define SK_PROBLEMS_SUDOKU_ROWS_H

#include "data/fields.h"
#include "data/instance.h"

/* It is ready when it is zeroed, with `symbols` set. */
typedef struct {
    const char *symbols; /* of the values in turn, or NULL */
    sk_fields cells;     /* none at the end of the file */
    bool are_symbols;    /* the cells were single symbols with nothing between them */
    sk_text spread;      /* those symbols, with blanks between */
} sk_row;

sk_status sk_row_read(sk_row *row, sk_instance *file, sk_error *err);
void sk_row_free(sk_row *row);

/* The value of a digit, or of a letter in either case, where A is 10. Any other character gives
 * more than the side of any grid. */
uint64_t sk_symbol_value(const char *symbols, char symbol);

#endif
