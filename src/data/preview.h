/* The first lines of a text table, and what they look like when split at a delimiter. The last of
 * them are taken to be typical rows. */
#ifndef SK_DATA_PREVIEW_H
#define SK_DATA_PREVIEW_H

#include "data/number.h"
#include "data/table.h"

typedef struct {
    const char *text;
    const char *comment; /* the last since the line before, without its #; or NULL */
    size_t number, last; /* in the file; they differ if a quoted field has a line break */
    /* Its fields: all; up to the last that is not empty; and those that are not empty. */
    uint32_t count, width, filled;
    uint32_t numbers, words;
    uint32_t strays; /* words in columns of numbers */
    bool starts_empty, starts_with_number;
    size_t digits, digits_in_numbers;
} sk_preview_line;

typedef struct {
    sk_preview_line *lines; /* no comments, and none without content */
    uint32_t count;
    uint32_t sample; /* the first of those that are taken to be rows */
    const sk_marks *missing_marks;
    char delimiter;
    uint32_t usual_count; /* of a row's fields */
    bool has_numbers;     /* some column is of numbers */
    bool *is_numeric;     /* whether each is */
    sk_fields fields;
    sk_text scratch, store; /* the second holds the lines */
    sk_arena arena;
} sk_preview;

/* Reads a zeroed preview from the start of `lines`, chooses the delimiter unless the format does,
 * and counts with it. Free the preview even if this fails. */
sk_status sk_preview_take(sk_preview *preview, sk_lines *lines, const sk_table *table,
                          sk_error *err);

/* Leaves the fields of a text in preview->fields: none if it cannot be split. */
sk_status sk_preview_split(sk_preview *preview, const char *text, char delimiter, sk_error *err);

/* A cell's number or amount, without its unit. `value` may be NULL. */
sk_numeral sk_preview_number(const char *cell, double *value);

/* Whether most rows have the fields that `line` has, but for empty ones at their ends. */
bool sk_preview_fits(const sk_preview *preview, const sk_preview_line *line);

void sk_preview_free(sk_preview *preview);

#endif
