/* Counts the rows that have some fault, such as a missing cell, for a note. */
#ifndef SK_DATA_TOUCHED_H
#define SK_DATA_TOUCHED_H

#include "data/table.h"

/* A zeroed sk_touched has none. */
typedef struct {
    size_t count, first; /* the first's line or, in a format without lines, its row */
} sk_touched;

/* Counts the table's present row if `touched`. */
static inline void sk_touch(sk_touched *rows, const sk_table *table, bool touched) {
    if (touched && rows->count++ == 0)
        rows->first = table->line ? table->line : table->row;
}

/* If there are any: "t.csv: 6 rows of 398 (first on line 33) have WHAT". For the end of a pass. */
static inline void sk_touched_note(const sk_touched *rows, const sk_table *table,
                                   const char *what) {
    if (rows->count)
        sk_note(table->listener, "%s: %zu row%s of %zu (%s%s %zu) %s %s", table->path, rows->count,
                sk_plural(rows->count), (size_t)table->rows, rows->count > 1 ? "first on " : "",
                table->line ? "line" : "row", rows->first, rows->count > 1 ? "have" : "has", what);
}

#endif
