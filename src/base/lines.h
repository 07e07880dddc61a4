/* Reads a user's text file line by line, whichever system saved it. */
#ifndef SK_BASE_LINES_H
#define SK_BASE_LINES_H

#include "base/text.h"

#include <stdio.h>

typedef struct {
    const char *path;
    size_t number; /* of the line last read, from 1 */
    FILE *file;
    sk_text line;
} sk_lines;

/* Opens a file for reading. `what` names it in the message: "data file". */
sk_status sk_open_input(const char *path, const char *what, FILE **file, sk_error *err);

/* `path` must outlive the reader. Close it even if this fails. */
sk_status sk_lines_open(sk_lines *lines, const char *path, const char *what, sk_error *err);

/* Gives the next line that is neither blank nor a # comment, without its LF, CRLF or CR; NULL at
 * the end. The caller may change the line, which lasts until the next call. */
sk_status sk_lines_next(sk_lines *lines, char **line, sk_error *err);

void sk_lines_close(sk_lines *lines);

#endif
