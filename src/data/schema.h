/* How the columns of a user's table become the inputs of a model. A result keeps it, so that
 * another table can be read in the same way. */
#ifndef SK_DATA_SCHEMA_H
#define SK_DATA_SCHEMA_H

#include "base/arrays.h"
#include "base/status.h"

/* A column of the table that some input is made from. */
typedef struct {
    const char *name;
    uint32_t place; /* in the table that was fitted, from 0 */
    bool is_text;
} sk_source_column;

/* One number that a model can read. */
typedef struct {
    uint32_t column;   /* among the schema's */
    const char *level; /* of a text column: the input is 1 where the cell is this, and else 0 */
    uint32_t lag;      /* the cell is this many rows earlier */
    double fill;       /* stands for a missing number; NaN if nothing does */
} sk_feature;

typedef struct {
    uint32_t column_count, input_count;
    const sk_source_column *columns; /* in the table's order */
    const sk_feature *inputs;
    const char *const *names; /* of the inputs, then of the target; no two inputs share one */
    uint32_t class_count;     /* 0 unless the target is a class */
    const char *const *classes;
} sk_schema;

#endif
