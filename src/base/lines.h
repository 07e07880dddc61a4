/* Reads a user's text file line by line, whichever system saved it. */
#ifndef SK_BASE_LINES_H
#define SK_BASE_LINES_H

#include "base/decoder.h"
#include "base/file.h"
#include "base/text.h"

enum { SK_MAX_LINE_BYTES = 64 << 20 };

typedef struct {
    const char *path;
    size_t number; /* of the line last read, from 1 */
    size_t length; /* of that line */
    sk_file file;
    sk_decoder decoder; /* unless it is opened, the bytes are given as they are */
    uint64_t decoded;   /* bytes of text, from the start of the file */
    /* Bytes not yet decoded; and decoded text, of which all before `start` has been given out. */
    sk_text raw, text;
    size_t start;
    bool ended, after_return;
} sk_lines;

/* `path` must outlive the reader. Close it even if this fails. For a table, open the decoder with
 * problem.encoding before the first line is read. */
sk_status sk_lines_open(sk_lines *lines, const char *path, const char *what, sk_error *err);

/* Gives the next line, without its LF, CRLF or CR; NULL at the end. The caller may change the line,
 * which lasts until the next call. */
sk_status sk_lines_any(sk_lines *lines, char **line, sk_error *err);

/* The same, for the next line that is neither blank nor a # comment. */
sk_status sk_lines_next(sk_lines *lines, char **line, sk_error *err);

sk_status sk_lines_rewind(sk_lines *lines, sk_error *err);

/* For text that is not decoded, or is UTF-8: the offset just after the first byte of the last
 * line's end; and a return to such a place, which has `number` lines before it. */
uint64_t sk_lines_tell(const sk_lines *lines);
sk_status sk_lines_seek(sk_lines *lines, uint64_t offset, size_t number, sk_error *err);

/* The first such place after `offset` whose line is not empty, in a file that is not packed;
 * UINT64_MAX if there is none. It does not move the reader. */
uint64_t sk_lines_find_end(const sk_lines *lines, uint64_t offset);

/* About how many of the file's bytes the lines given so far took. */
uint64_t sk_lines_offset(const sk_lines *lines);

void sk_lines_close(sk_lines *lines);

#endif
