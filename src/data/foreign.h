/* Files that hold no table that Skerry reads, known by their first bytes. */
#ifndef SK_DATA_FOREIGN_H
#define SK_DATA_FOREIGN_H

enum { SK_START_BYTES = 272 };

/* What a file is and what to do with it, as in "a FITS file; save the table as CSV"; or NULL.
 * `start` has its first SK_START_BYTES, with zeros for any that it lacks. */
const char *sk_foreign_format(const char *start);

#endif
