/* Finds what each column of a table holds, in one pass over it. */
#ifndef SK_DATA_SURVEY_H
#define SK_DATA_SURVEY_H

#include "data/table.h"

/* Of a column's distinct words, no more than these are told apart. */
enum { SK_MAX_WORDS = 4096 };

typedef enum {
    SK_HOLDS_NUMBERS,
    SK_HOLDS_LEVELS,  /* words that come again and again */
    SK_HOLDS_MIXTURE, /* numbers, with stray words */
    SK_HOLDS_AMOUNTS, /* numbers with units or other signs */
    SK_HOLDS_NOTHING,
    SK_HOLDS_ONE_WORD,
    SK_HOLDS_INDEX, /* distinct whole numbers, under a name that says so */
    SK_HOLDS_NAMES, /* words that are mostly distinct */
    SK_HOLDS_DATES
} sk_content;

typedef struct {
    const char *text; /* NULL if there is no such cell */
    size_t line;
    uint64_t row;
} sk_cell_at;

typedef struct {
    sk_content content;
    bool has_gaps, is_sparse; /* the second: most of its cells are gaps */
    bool may_be_target;       /* though it is no input: it may hold quantities or classes */
    bool doubts_nulls; /* nothing showed whether its NA or null is a level, which it is taken for */
    bool falls;        /* its last date, of the first SK_MAX_WORDS, is before its first */
    /* Its first word, its first number with marks, and its first sk_null_word(). */
    sk_cell_at word, marked, null;
} sk_finding;

/* Reads at most `most_rows` rows from the start, and gives a finding for each column that is not
 * `passed`, in the table's arena. It sets the table's `has_null_levels`. If it
 * reads all rows, it first deals with totals, as sk_leave_out_totals() does. */
sk_status sk_survey(sk_table *table, const bool *passed, uint64_t most_rows, sk_finding **findings,
                    sk_error *err);

/* Fails with a message that places a cell of the column, as SK_CELL_FAIL() does. */
sk_status sk_survey_refuse(sk_table *table, uint32_t column, sk_cell_at cell, const char *fault,
                           sk_error *err);

#endif
