/* Writing CSV whose text stays text in a spreadsheet. */
#ifndef SK_BASE_CSV_H
#define SK_BASE_CSV_H

#include <stdio.h>

/* Writes the three parts as one cell; `before` and `after` are ours, and need no quoting. A cell
 * that a spreadsheet would take for a formula gets an apostrophe first. */
void sk_csv_put_text(FILE *file, const char *before, const char *text, const char *after);

#endif
