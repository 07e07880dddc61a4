/* What the cells that are not numbers look like. */
#ifndef SK_DATA_WORDS_H
#define SK_DATA_WORDS_H

#include "base/portable.h"

typedef enum {
    SK_CELL_NUMBER,
    SK_CELL_GAP,   /* empty, ?, NA and the like */
    SK_CELL_VAGUE, /* "-", "none" and the like: a gap among numbers, and a word among words */
    SK_CELL_WORD
} sk_cell_kind;

/* The texts that are SK_CELL_GAP, each ended by a bar. */
#define SK_GAP_WORDS "|?|NA|N/A|n/a|#N/A|<NA>|NaN|nan|-nan|NaT|NULL|null|\\N|"

sk_cell_kind sk_cell_kind_of(const char *text);

/* A date or a time of day, in the usual ways of writing them. */
bool sk_is_date(const char *text);

/* Whether one date is surely before another. Unless both start with the year, only that counts. */
bool sk_is_earlier(const char *date, const char *other);

typedef enum {
    SK_NO_AMOUNT,
    SK_MAYBE_AMOUNT, /* 5 kg, but also 2nd or 4WD */
    SK_AMOUNT        /* 12%, $5, 2.5 kg, 1.2.3 */
} sk_amount;

/* Whether a word is a number with something about it. */
sk_amount sk_amount_of(const char *text);

/* Whether a column's name says that it numbers the rows: id, index, row, PassengerId. */
bool sk_names_an_index(const char *name);

/* Whether a row's label says that it sums up the others: Total, Mean. */
bool sk_names_a_total(const char *label);

/* Whether it is that, or one that may come below such a row: SD, Max. */
bool sk_names_a_statistic(const char *label);

#endif
