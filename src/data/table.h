/* A user's table, in any format, as rows of cells that can be gone through again and again. */
#ifndef SK_DATA_TABLE_H
#define SK_DATA_TABLE_H

#include "data/fields.h"
#include "data/format.h"
#include "data/levels.h"
#include "data/words.h"

enum { SK_MAX_ROWS = 1 << 30 };

typedef struct sk_table sk_table;

/* What a format provides. Its own state is in table->own. */
typedef struct {
    /* Fills in the cells of row number table->row, from 0, which is asked for in order. */
    sk_status (*read)(sk_table *table, bool *found, sk_error *err);
    void (*close)(sk_table *table); /* may be NULL */
} sk_table_calls;

struct sk_table {
    const char *path;
    uint32_t columns;
    /* In UTF-8. Without a header they are x1, x2, ...; where a header has no name, empty. */
    const char **names;
    bool has_header;
    uint64_t rows;    /* in all; in a text file, as judged from those read so far */
    bool counted;     /* `rows` is exact */
    bool all_numbers; /* it is known that there are neither words nor gaps */

    /* The present row. A cell is its text or, where that is NULL, its number: NaN for a gap. */
    uint64_t row; /* from 1 */
    size_t line;  /* 0 if the format has no lines */
    const char **texts;
    double *numbers;

    sk_marks missing_marks;        /* such cells are given as gaps */
    uint32_t decimal;              /* an sk_decimal */
    bool likely_comma;             /* the first rows have decimal commas, and no points */
    size_t point_line, comma_line; /* the first on which each was read; 0 if none */

    const sk_table_calls *calls;
    void *own;
    const sk_listener *listener;
    sk_arena arena;  /* is freed when the table is closed */
    sk_levels index; /* of the names; each counts its column's number */
    sk_text scratch;
};

/* Knows the format by the first bytes, and reads as far as the names. `path` must outlive the
 * table, which must be closed even if this fails. */
sk_status sk_table_open(sk_table *table, const char *path, const sk_format *format,
                        const sk_listener *listener, sk_error *err);

/* Moves to the next row, if there is one. A table with no rows is an error. */
sk_status sk_table_next(sk_table *table, bool *found, sk_error *err);

static inline void sk_table_rewind(sk_table *table) { table->row = 0; }

void sk_table_close(sk_table *table);

/* Gives the column of this name, or SK_NOWHERE. */
uint32_t sk_table_column(const sk_table *table, const char *name);

/* Finds a column by its name or, failing that, its number from 1. */
sk_status sk_table_find(const sk_table *table, const char *name, uint32_t *column, sk_error *err);

/* The name that is most like `name`. */
const char *sk_table_nearest(const sk_table *table, const char *name);

/* For formats: gives the table its columns, with copies of `names` or, for NULL, no header. */
sk_status sk_table_name_columns(sk_table *table, const char *const *names, uint32_t count,
                                sk_error *err);

/* The formats, for sk_table_open(). */
sk_status sk_delimited_open(sk_table *table, const sk_format *format, sk_error *err);
sk_status sk_npy_open(sk_table *table, sk_error *err);
sk_status sk_hdf5_open(sk_table *table, const sk_node *dataset, sk_error *err);

#endif
