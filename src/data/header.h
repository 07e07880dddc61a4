/* Finds the header and the first row among the first lines of a text table. */
#ifndef SK_DATA_HEADER_H
#define SK_DATA_HEADER_H

#include "data/preview.h"

typedef struct {
    const sk_preview_line *header; /* NULL if there is none */
    const sk_preview_line *body;   /* the first row, or the preview's end */
    /* The fields that the header has beyond the rows': -1 if it has none above the rows' names, as
     * R writes it, and 1 if it starts with a label, as in `Data: y x`. */
    int extra;
} sk_heading;

/* Follows the table's format where that says. A line that may be a header or a row is an error. */
sk_status sk_find_heading(sk_heading *heading, sk_preview *preview, const sk_table *table,
                          sk_error *err);

#endif
