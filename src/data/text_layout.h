/* Tells the titles, the header and the rows of a text table apart. */
#ifndef SK_DATA_TEXT_LAYOUT_H
#define SK_DATA_TEXT_LAYOUT_H

#include "data/table.h"

typedef struct {
    char delimiter;
    size_t lines_above;   /* the rows */
    uint32_t needed;      /* fields in each row: any others are empty, or would be */
    bool blanks_are_gaps; /* as in a single column, unless it is double-spaced */
    bool *is_numeric;     /* whether each column's first cells are mostly numbers */
    bool has_numbers;     /* some column's are */
} sk_text_layout;

/* Reads the first lines, and gives the table its columns and what they show of its decimal mark.
 * Whatever is passed over, other than comments and blank lines, gets a note. */
sk_status sk_text_layout_find(sk_text_layout *layout, sk_table *table, sk_lines *lines,
                              sk_error *err);

#endif
