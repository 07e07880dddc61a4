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

/* A question that is left to the reader unless the job answers it. */
typedef enum { SK_AUTO, SK_YES, SK_NO } sk_answer;

typedef enum { SK_TOTALS_AUTO, SK_TOTALS_DROP, SK_TOTALS_KEEP } sk_totals;

/* Lines of a file, from 1. */
typedef struct {
    size_t first, last;
} sk_line_range;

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
    sk_node *skip_lines;      /* a line's number or a range, or a list of them */
    sk_node *encoding;
    sk_node *dataset;  /* in an HDF5 file: a path, or a list of them */
    sk_node *sheet;    /* of a workbook: a name, or a number from 1 */
    uint32_t comments; /* an sk_answer: whether a line that starts with # is no row */
    uint32_t totals;   /* an sk_totals */
    /* These say what cells mean, and hold for every table of a model. */
    uint32_t missing_words; /* an sk_answer: whether NA and null are missing among words */
    uint32_t match_case;    /* an sk_answer: whether `Red` and `red` are two levels */
    uint32_t unpack;        /* an sk_answer: whether NetCDF's conventions apply */
    sk_marks missing_marks;

    /* These are the reader's own, and have no keys. */
    const char *expected;     /* see sk_format_expects() */
    const char *const *names; /* likewise for a line that has all of these `name_count` */
    uint32_t name_count;
    bool holds_bits;     /* a model's inputs are the bits of truth_table.h */
    bool keeps_gaps;     /* a row of empty cells counts, because the rows' places matter */
    bool has_short_rows; /* after the first row, one may leave off the empty cells at its end */
    /* From the table that a model was fitted to: its sk_decimal, and whether the job named that;
     * and whether `encoding` was meant for it and not for this one. */
    uint32_t fitted_decimal;
    bool fitted_decimal_given, fitted_encoding;
    bool shares_sheet;      /* `sheet` was given for two tables, of which this is the test table */
    struct sk_pipes *pipes; /* may be NULL */
} sk_format;

/* The keys that hold for every table of a model, and nothing else. */
sk_format sk_format_meanings(const sk_format *format);

/* Reads "7" or "7-9". */
bool sk_parse_line_range(const char *text, sk_line_range *range);

/* A space stands for any run of spaces and tabs. */
#define SK_DELIMITERS ";\t,| "

/* Reads and claims the keys of `map` that have the names of fields, and leaves the others. */
sk_status sk_format_configure(sk_job *job, sk_node *map, sk_format *format, sk_error *err);

/* Whether a field is the expected name, or the first of several with commas between them. A
 * doubtful line that has it is the header. */
bool sk_format_expects(const sk_format *format, const char *field);

#endif
