/* The cells of a table's present row, as numbers or as levels. */
#ifndef SK_DATA_CELL_H
#define SK_DATA_CELL_H

#include "data/table.h"

#include <math.h>

/* For a cell that has text. */
sk_cell_kind sk_text_cell_kind(const sk_table *table, uint32_t column);

static inline sk_cell_kind sk_cell_kind_at(const sk_table *table, uint32_t column) {
    if (table->texts[column])
        return sk_text_cell_kind(table, column);
    return isnan(table->numbers[column]) ? SK_CELL_GAP : SK_CELL_NUMBER;
}

/* Whether a cell is missing, in a column of text or in one of numbers. */
static inline bool sk_cell_is_gap(const sk_table *table, uint32_t column, bool is_text) {
    const sk_cell_kind kind = sk_cell_kind_at(table, column);
    return kind == SK_CELL_GAP || (kind == SK_CELL_VAGUE && !is_text);
}

/* Gives a finite number, or NaN for a gap. A percentage is a share of 1. A word is an error, as is
 * a decimal mark or a unit that is in doubt or unlike those read before. */
sk_status sk_cell_number(sk_table *table, uint32_t column, double *value, sk_error *err);

/* The cell as a level. Its label lasts until the next call, and is NULL for a stored number. */
sk_status sk_cell_level(sk_table *table, uint32_t column, sk_level *level, sk_error *err);

/* The same, but spelt as in `known` if it differs from a level there only in case. That is an error
 * unless the job or the word settles it. */
sk_status sk_cell_known_level(sk_table *table, uint32_t column, const sk_levels *known,
                              sk_level *level, sk_error *err);

/* The cell's number with no check of its marks, for looking a table over; NaN if it has none. */
double sk_cell_estimate(const sk_table *table, uint32_t column);

/* "table.csv:7", or "table.npy: row 7". */
typedef struct {
    char text[512];
} sk_place_label;

sk_place_label sk_table_place(const sk_table *table);

/* Puts the cell and its place before the message: "t.csv:7: column 2 (b): 'x' ...". */
void sk_cell_locate(const sk_table *table, uint32_t column, sk_error *err);

#define SK_CELL_FAIL(table, column, err, ...)                                                      \
    (sk_error_set(err, __VA_ARGS__), sk_cell_locate(table, column, err), SK_BAD_INPUT)

#endif
