/* Rows that sum up other rows: totals, subtotals, means. */
#ifndef SK_DATA_TOTALS_H
#define SK_DATA_TOTALS_H

#include "data/table.h"

/* A row's label is in one of its first cells, or in its last. */
static inline bool sk_may_hold_label(const sk_table *table, uint32_t column) {
    return column < 3 || column + 1 == table->columns;
}

/* Goes through the table twice. A row whose label and numbers both show it to be a summary is left
 * out of later passes, with a note. One that shows only one of the two is an error, unless the
 * format's `totals` settles it. */
sk_status sk_leave_out_totals(sk_table *table, bool *found, sk_error *err);

#endif
