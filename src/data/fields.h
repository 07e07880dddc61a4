/* Splits the lines of a delimited file into fields. */
#ifndef SK_DATA_FIELDS_H
#define SK_DATA_FIELDS_H

#include "base/status.h"

/* A zeroed sk_fields is ready. */
typedef struct {
    char **items;
    size_t count, capacity;
} sk_fields;

/* The delimiter that a line uses outside quotes: tab, semicolon, comma or bar, or else a space,
 * which stands for any run of spaces and tabs. */
char sk_guess_delimiter(const char *line);

/* Splits a line in place, taking off quotes and the blanks around each field. A quote that is not
 * closed gives SK_BAD_INPUT, with a message that the caller adds the place to. */
sk_status sk_fields_split(sk_fields *fields, char *line, char delimiter, sk_error *err);

void sk_fields_free(sk_fields *fields);

#endif
