/* What a job may say about how a table is written. Whatever it leaves out is found by looking. */
#ifndef SK_DATA_FORMAT_H
#define SK_DATA_FORMAT_H

#include "job/keys.h"

typedef enum {
    SK_HEADER_AUTO,
    SK_HEADER_YES,
    SK_HEADER_NO,
    SK_HEADER_COMMENT, /* the last # line above the rows */
    SK_HEADER_UNITS    /* names, and a line below them that is passed over */
} sk_header;

typedef enum { SK_DECIMAL_AUTO, SK_DECIMAL_POINT, SK_DECIMAL_COMMA } sk_decimal;

/* The cells that the job says are missing. */
typedef struct {
    const sk_node *first; /* and those after it, if they are a list */
    double *numbers;      /* the value of each; NaN for a word */
    uint32_t count;
} sk_marks;

/* Whether a cell is one of them: its text or, where that is NULL, its stored number. */
bool sk_marks_have(const sk_marks *marks, const char *text, double number);

/* A zeroed sk_format says nothing. */
typedef struct {
    uint32_t header, decimal; /* sk_header and sk_decimal */
    uint32_t delimiter;       /* 0, or its place in SK_DELIMITERS, from 1 */
    uint32_t skip;            /* lines at the top */
    sk_node *dataset;         /* in an HDF5 file: a path, or a list of them */
    sk_marks missing_marks;
    /* These are the reader's own, and have no keys. */
    const char *expected; /* a column's name: a # line above the rows that has it is the header */
    bool keeps_gaps;      /* a row of empty cells counts, because the rows' places matter */
} sk_format;

/* A space stands for any run of spaces and tabs. */
#define SK_DELIMITERS ";\t,| "

/* Reads and claims the keys of `map` that have the names of the first fields, and leaves the
 * others. */
sk_status sk_format_configure(sk_job *job, sk_node *map, sk_format *format, sk_error *err);

#endif
