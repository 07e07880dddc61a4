/* Counts the rows that have some fault, such as a missing cell, for a note. */
#ifndef SK_DATA_TOUCHED_H
#define SK_DATA_TOUCHED_H

#include "data/table.h"

/* A zeroed sk_touched has none. */
typedef struct {
    size_t count, first; /* the first's line or, in a format without lines, its row */
} sk_touched;

static inline void sk_touch_at(sk_touched *rows, size_t line, uint64_t row) {
    if (rows->count++ == 0)
        rows->first = line ? line : row;
}

/* Counts the table's present row if `touched`. */
static inline void sk_touch(sk_touched *rows, const sk_table *table, bool touched) {
    if (touched)
        sk_touch_at(rows, table->line, table->row);
}

/* A section that was read ahead does not know its lines, so it cannot have the first such row. */
static inline bool sk_touched_may_add(const sk_touched *rows, const sk_touched *section) {
    return rows->count > 0 || section->count == 0;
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
