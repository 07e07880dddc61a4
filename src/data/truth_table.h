/* A table of bits, read as a Boolean function. */
#ifndef SK_DATA_TRUTH_TABLE_H
#define SK_DATA_TRUTH_TABLE_H

#include "data/schema.h"
#include "data/table.h"

enum { SK_MOST_TABLE_BITS = 64, SK_MOST_TRUTH_ROWS = 1 << 17 };

typedef enum {
    SK_BIT_FALSE,
    SK_BIT_TRUE,
    SK_BIT_EITHER, /* x, - and the like */
    SK_BIT_MISSING,
    SK_NO_BIT
} sk_bit;

sk_bit sk_cell_bit(const sk_table *table, uint32_t column);

/* Gives 0, 1, or NaN for a cell that may be either. Anything else is an error. */
sk_status sk_cell_bit_number(const sk_table *table, uint32_t column, double *value, sk_error *err);

/* Input i and output i are bit i. Beyond the last output, all count and are 0. */
typedef struct {
    uint64_t inputs, wanted, counted; /* `wanted` is 0 where an output does not count */
    size_t line;                      /* or row, in a format without lines */
} sk_truth_case;

typedef enum { SK_INPUT_BIT, SK_OUTPUT_BIT, SK_IGNORED, SK_ROW_LABELS } sk_bit_role;

typedef struct {
    sk_bit_role *roles; /* of the table's columns */
    sk_schema schema;
    uint32_t rows, label_columns;
    /* In the order of their inputs, no two of which are the same. A row with inputs that may be
     * either gives a case for each of their values. */
    sk_truth_case *cases;
    uint32_t case_count;
    uint32_t repeats;   /* cases that an earlier row gave too */
    uint32_t conflicts; /* of those, the ones that disagree with it; the first's outputs stand */
    sk_error conflict;  /* names the first few */
} sk_truths;

/* Reads all rows into the table's arena. `targets` and `ignore` are a job's columns, or NULL. */
sk_status sk_truths_read(sk_truths *truths, sk_table *table, const sk_node *targets,
                         const sk_node *ignore, sk_error *err);

#endif
