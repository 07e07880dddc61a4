/* Splits the lines of a delimited file into fields. */
#ifndef SK_DATA_FIELDS_H
#define SK_DATA_FIELDS_H

#include "base/lines.h"

enum { SK_MAX_COLUMNS = 1 << 21 };

/* A zeroed sk_fields is ready. */
typedef struct {
    char **items;
    size_t count, capacity;
    sk_text joined;
} sk_fields;

/* The delimiter that a line uses outside quotes: tab, semicolon, comma or bar, or else a space,
 * which stands for any run of spaces and tabs. */
char sk_guess_delimiter(const char *line);

/* Splits a line in place, taking off quotes and the blanks around each field. A quote that is not
 * closed, or too many fields, give SK_BAD_INPUT, with a message that the caller adds the place to.
 */
sk_status sk_fields_split(sk_fields *fields, char *line, char delimiter, sk_error *err);

/* If `line`, which `lines` just gave, ends inside a quoted field, replaces it with itself and the
 * lines that complete it, joined by spaces. That lasts until the next call. */
sk_status sk_fields_join(sk_fields *fields, sk_lines *lines, char delimiter, char **line,
                         sk_error *err);

/* How a line starts. */
typedef enum {
    SK_NO_HASH,    /* not with #, or with a spreadsheet's #N/A or the like */
    SK_HASH_LABEL, /* with a cell such as #12 or #ff8800 */
    SK_HASH_TEXT   /* with # and anything else, as a comment does */
} sk_hash;

sk_hash sk_hash_of(const char *line);

void sk_fields_free(sk_fields *fields);

#endif
