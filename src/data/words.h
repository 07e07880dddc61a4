/* What the cells that are not numbers look like. */
#ifndef SK_DATA_WORDS_H
#define SK_DATA_WORDS_H

#include "base/portable.h"

typedef enum {
    SK_CELL_NUMBER, /* plain, or an sk_amount */
    SK_CELL_GAP,    /* empty, ?, NA and the like */
    SK_CELL_VAGUE,  /* "-", "none" and the like: a gap among numbers, and a word among words */
    SK_CELL_WORD
} sk_cell_kind;

/* The texts that are SK_CELL_GAP, each ended by a bar. */
#define SK_GAP_WORDS "|?|NA|N/A|n/a|#N/A|<NA>|NaN|nan|-nan|NaT|NULL|null|\\N|"

sk_cell_kind sk_cell_kind_of(const char *text);

/* A bit of its own for each missing-value word that may also be a category (NA is Namibia); 0 for
 * any other text. */
uint32_t sk_null_word(const char *text);

enum { SK_WORD_NA = 1 };

/* True, false, yes or no, in any case. */
bool sk_is_truth_word(const char *text);

/* Whether two texts differ at most in the case of their letters. */
bool sk_same_letters(const char *a, const char *b);

/* A date or a time of day, in the usual ways of writing them. */
bool sk_is_date(const char *text);

/* Whether one date is surely before another. Unless both start with the year, only that counts. */
bool sk_is_earlier(const char *date, const char *other);

/* Whether a date is only a time of day, which may as well be a duration. */
bool sk_is_time_alone(const char *date);

typedef enum {
    SK_NOT_MARKED,
    SK_MAY_BE_MARKED, /* 5 kg or float(5), but also 2nd or 4WD */
    SK_MARKED         /* 2.5 kg, 1.5(3), 12 ± 1, <0.5, 1.2.3 */
} sk_marked;

/* Whether a word is a number with a unit, an uncertainty or another mark. */
sk_marked sk_marked_number(const char *text);

/* Whether a word has digits, and is not plainly a name such as S017 or a hash. */
bool sk_may_hold_quantity(const char *text);

/* Whether a column's name says that it numbers the rows: id, index, row, PassengerId. */
bool sk_names_an_index(const char *name);

/* Whether such a name may also be a measurement's: NO is nitric oxide, and obs an observed value.
 */
bool sk_may_name_a_measure(const char *name);

/* A word that is written where a measurement gave no number, such as ND or failed. */
bool sk_stands_for_a_result(const char *word);

/* Whether two texts differ only in their digits, as S9 and S10 or two dates do. */
bool sk_same_but_for_digits(const char *a, const char *b);

/* Whether a column's name is an index's and ends in "id", so that it cannot be a quantity's. */
bool sk_names_an_id(const char *name);

/* Whether a column's name is empty, or one such as `notes`. */
bool sk_names_remarks(const char *name);

/* Whether a column's name is one such as `y` or `class`. */
bool sk_names_a_target(const char *name);

/* What a row's label says of the row, from the least sure sign to the surest. */
typedef enum {
    SK_LABELS_NOTHING,
    SK_LABELS_STATISTIC, /* Max, n: a summary only beside another */
    SK_LABELS_PART,      /* North Total, Mean of runs */
    SK_LABELS_MEAN,      /* Average, All, SD */
    SK_LABELS_TOTAL      /* Total, Subtotal, Sum */
} sk_summary_label;

sk_summary_label sk_summary_label_of(const char *label);

#endif
