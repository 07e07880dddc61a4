/* Goes through all rows of a table on OpenMP's threads, with the outcome of reading them in order.
 *
 * The file is cut into sections, and threads read several of them ahead, each with a cursor of its
 * own. A thread may only count or store what is routine, given the rows above. Anything else, such
 * as a new category, a comment or an error, makes it give the section up. That section is then read
 * in order, by the table itself. So values and messages do not depend on the number of threads. */
#ifndef SK_DATA_SCAN_H
#define SK_DATA_SCAN_H

#include "data/table.h"

typedef struct {
    void *context;
    /* Takes the table's present row. In order, `partial` is NULL. Ahead, it holds what the section
     * has given so far, starting from zeros; the call may then change nothing that another section
     * reads or writes, and any failure, such as SK_NOT_ROUTINE, gives the section up. */
    sk_status (*take)(void *context, void *partial, sk_table *table, sk_error *err);
    size_t partial_bytes;
    /* In order: adds a section's partial result, or gives false to have it read again. May be NULL.
     */
    bool (*merge)(void *context, const void *partial);
    void (*release)(void *partial); /* may be NULL */
    /* If not NULL, this is called once rows up to number `rows` have been taken, before more than
     * `batch_rows` others are, and at the end. */
    void (*flush)(void *context, uint64_t rows);
    uint64_t batch_rows;
    /* Whether take() reads the number of a row or of a line. A text file is then read ahead only if
     * an earlier scan has found those. */
    bool needs_numbers;
    bool in_order; /* nothing is to be read ahead */
} sk_scan;

sk_status sk_table_scan(sk_table *table, const sk_scan *scan, sk_error *err);

#endif
