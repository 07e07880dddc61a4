/* A user's table, in any format, as rows of cells that can be gone through again and again. */
#ifndef SK_DATA_TABLE_H
#define SK_DATA_TABLE_H

#include "base/decoder.h"
#include "data/fields.h"
#include "data/format.h"
#include "data/levels.h"
#include "data/pipes.h"
#include "data/words.h"

enum { SK_MAX_ROWS = 1 << 30 };

typedef struct sk_table sk_table;

/* A place between two rows: the bytes, rows and lines before it. Until a text file has been read so
 * far, the last two are 0. */
typedef struct {
    uint64_t offset, row;
    size_t line;
} sk_table_position;

/* What a format provides. It keeps its data in table->state. */
typedef struct {
    /* Fills in the cells of row number table->row, from 0, which is asked for in order. */
    sk_status (*read)(sk_table *table, bool *found, sk_error *err);
    void (*close)(sk_table *table); /* may be NULL */
    /* The rest are for data/scan.h, and are called only if the format sets section_bytes. This one
     * gives a likely place about so much further on, or an offset of UINT64_MAX near the end. */
    sk_table_position (*next_section)(const sk_table *table, sk_table_position start);
    /* Gives a copy of the table its calls, and a state of its own. */
    sk_status (*open_cursor)(const sk_table *table, sk_table *cursor, sk_error *err);
    sk_status (*seek)(sk_table *table, sk_table_position place, sk_error *err);
    /* The offset is 0 where reading could not go on after a seek. */
    sk_table_position (*tell)(const sk_table *table);
} sk_table_calls;

enum { SK_SECTION_BYTES = 1 << 18 };

/* The failure of a cursor at something that must be read in order. It has no message. */
#define SK_NOT_ROUTINE SK_FAILED

struct sk_table {
    const char *path;     /* for messages, until the table is closed */
    const char *readable; /* the file, or its copy */
    bool is_sheet;        /* of a workbook: its lines are the sheet's rows */
    sk_format format;
    uint32_t columns;
    /* In UTF-8. Without a header they are x1, x2, ...; where a header has no name, empty. */
    const char **names;
    bool has_header;
    uint64_t rows;    /* in all; in a text file, as judged from those read so far */
    bool counted;     /* `rows` is exact */
    bool all_numbers; /* it is known that there are neither words nor gaps */

    size_t later_start; /* a problem.skip that would start the table below a doubtful line; or 0 */

    /* The present row. A cell is its text or, where that is NULL, its number: NaN for a gap. */
    uint64_t row; /* from 1 */
    size_t line;  /* 0 if the format has no lines */
    const char **texts;
    double *numbers;

    /* Of each column. */
    uint8_t *units;        /* an sk_amount's, of the numbers read so far; 0 before any */
    bool *has_null_levels; /* NA, null and the like are words in it, and not gaps */
    bool *is_axis;         /* the file says that it is a coordinate */

    uint32_t decimal;   /* an sk_decimal */
    bool likely_comma;  /* the first rows have decimal commas, and no points */
    bool doubts_points; /* 1.234 may be a whole number, unless a cell above shows otherwise */
    size_t point_line, comma_line; /* the first on which each was read; 0 if none */

    uint64_t section_bytes; /* 0 if the file can only be read in order */
    sk_text sections;       /* of sk_table_position, once it has been cut */
    bool is_cursor;         /* it reads ahead for another table, whose columns' arrays it shares */

    const sk_table_calls *calls;
    void *state;
    const sk_listener *listener;
    sk_arena arena;  /* is freed when the table is closed */
    sk_levels index; /* of a header's names; each counts its column's number */
    sk_text scratch;
    sk_text skipped;    /* of sk_line_range, in order */
    sk_decoder decoder; /* not opened if texts are in UTF-8 already */
    sk_pipes pipes;     /* if the format has none */
};

/* Knows the format by the first bytes, and reads as far as the names. `path` must outlive the
 * table, which must be closed even if this fails. */
sk_status sk_table_open(sk_table *table, const char *path, const sk_format *format,
                        const sk_listener *listener, sk_error *err);

/* Moves to the next row, if there is one. A table with no rows is an error. */
sk_status sk_table_next(sk_table *table, bool *found, sk_error *err);

static inline void sk_table_rewind(sk_table *table) { table->row = 0; }

void sk_table_close(sk_table *table);

/* Leaves lines of a text file out of every later pass. */
sk_status sk_table_skip(sk_table *table, const sk_line_range *ranges, size_t count, sk_error *err);

/* Whether a line is one of those. Ask in the order of the lines, with a cursor that starts at 0. */
bool sk_table_skips(const sk_table *table, size_t line, size_t *cursor);

bool sk_table_skips_any(const sk_table *table, sk_line_range lines);

/* The job's problem.encoding, or UTF-8. */
const char *sk_table_encoding(const sk_table *table);

/* Replaces a name or a cell with its UTF-8, which lasts until the next call. */
sk_status sk_table_decode(sk_table *table, const char **text, sk_error *err);

/* Gives the column of this name, or SK_NOWHERE. */
uint32_t sk_table_column(const sk_table *table, const char *name);

/* Gives the only column that has this name in any case, or SK_NOWHERE. */
uint32_t sk_table_column_any_case(const sk_table *table, const char *name);

/* Finds a column by its name or, failing that, its number from 1. */
sk_status sk_table_find(const sk_table *table, const char *name, uint32_t *column, sk_error *err);

/* The name that is most like `name`. */
const char *sk_table_nearest(const sk_table *table, const char *name);

/* For formats: gives the table its columns, with copies of `names` or, for NULL, no header. */
sk_status sk_table_name_columns(sk_table *table, const char *const *names, uint32_t count,
                                sk_error *err);

/* For formats: opens the table's file. Close that even if this fails. */
sk_status sk_table_open_file(const sk_table *table, sk_file *file, sk_error *err);

/* For formats: from now on, names and cells are given in this encoding; for NULL, in UTF-8. */
sk_status sk_table_holds_bytes(sk_table *table, const char *encoding, sk_error *err);

/* Whether an HDF5 file has NetCDF variables of several dimensions. */
bool sk_hdf5_has_grid(const sk_table *table);

/* The formats, for sk_table_open(). */
sk_status sk_delimited_open(sk_table *table, sk_error *err);
sk_status sk_npy_open(sk_table *table, sk_error *err);
sk_status sk_hdf5_open(sk_table *table, const sk_node *dataset, sk_error *err);

#endif
