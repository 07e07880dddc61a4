/* The steps from a source's tables to its arrays, in their order. Each that reads rows is one pass
 * over the file, so that no more is ever held than the arrays themselves, a byte for each row, and
 * a batch of rows.
 */
#ifndef SK_PROBLEMS_REGRESSION_INTAKE_H
#define SK_PROBLEMS_REGRESSION_INTAKE_H

#include "data/scan.h"
#include "data/survey.h"
#include "problems/regression/scaling.h"

/* A row's mark is its class, or 0, with these added. */
enum { SK_ROW_TESTED = SK_MAX_CLASSES, SK_ROW_DROPPED = 2 * SK_MAX_CLASSES };

/* The data file or the formula; or the test file. */
typedef struct {
    sk_table table;
    uint32_t *places; /* for each column of the data file that is used, where it is in this one */
    sk_text marks;    /* a byte for each row */
} sk_source_file;

/* The columns of one target. `weights` may be SK_NOWHERE, or hold sigma. */
typedef struct {
    uint32_t target, weights;
} sk_target_columns;

/* A set of rows, as it is being filled. */
typedef struct {
    uint32_t rows;
    size_t padded;
    float *columns;
    double *exact;
    double *target, *weights; /* `rows` for each target; NaN where a row lacks one of several */
} sk_filling;

typedef struct {
    const sk_source *source;
    const sk_listener *listener;
    sk_arena arena; /* for all that the arrays do not need */
    sk_source_file parts[2];
    uint32_t part_count;

    /* The roles of the data file's columns. */
    sk_target_columns targets[SK_MAX_TARGETS];
    uint32_t target_count;
    uint32_t target, weights; /* those of the first, but during sk_intake_each_target() */
    const sk_finding *findings;
    const char **left_out; /* why each column is; NULL for one that is used */
    sk_source_column *columns;
    uint32_t column_count;
    bool target_is_text;
    bool has_gaps; /* in any of those columns */

    sk_levels classes;
    sk_schema schema;
    sk_feature *inputs; /* the schema's */

    sk_filling sets[2]; /* training, test */
    sk_scaling scaling, *input_scalings;
} sk_intake;

/* Opens the source's formula as a table: the inputs, then the target. */
sk_status sk_generated_open(sk_table *table, const sk_source *source, const sk_listener *listener,
                            sk_error *err);

/* Finds the columns that the job names as targets, sigma and weights. With no target named, there
 * is one, which is SK_NOWHERE. */
sk_status sk_intake_find_targets(sk_intake *intake, const bool *ignored, sk_error *err);

bool sk_intake_is_target(const sk_intake *intake, uint32_t column);
bool sk_intake_is_weights(const sk_intake *intake, uint32_t column);

/* Takes a step that is written for one target once for each. */
sk_status sk_intake_each_target(sk_intake *intake, sk_status (*step)(void *context), void *context);

/* Gives the columns of the data file their roles. */
sk_status sk_intake_choose_roles(sk_intake *intake, sk_error *err);

/* Once the target and the findings are known: refuses weights or a default target that look like
 * standard errors, and flags the inputs that surely are. The flags are for each column. */
sk_status sk_intake_find_errors(sk_intake *intake, const bool *is_input, bool *are_errors,
                                sk_error *err);

/* Reads the present row's standard error, and refuses any that cannot be one. */
sk_status sk_sigma_of_cell(sk_table *table, uint32_t column, uint32_t target, double *sigma,
                           sk_error *err);

/* Finds those columns in the test file. */
sk_status sk_intake_match_roles(sk_intake *intake, sk_error *err);

/* What the first rows of the data file suggest the task to be. */
sk_status sk_intake_guess_task(sk_intake *intake, sk_task *task, sk_error *err);

/* Marks the rows that cannot be used and those to test, counts each set, and finds the classes. */
sk_status sk_intake_mark_rows(sk_intake *intake, sk_error *err);

/* Makes the schema, but for its fills, from the training rows. */
sk_status sk_intake_make_schema(sk_intake *intake, sk_error *err);

/* Fills the sets, in memory from `arena`, and chooses the scalings and the fills. */
sk_status sk_intake_fill(sk_intake *intake, sk_arena *arena, sk_error *err);

/* Of each input, over the training rows. */
typedef struct {
    sk_moments *moments;
    sk_extent *extents;
} sk_input_tallies;

/* A pass of that step, with the scalings as they are. Only the first is given `tallies`, and makes
 * notes. It leaves in `too_large` a message on the first input that float32 cannot hold, or an
 * empty one. */
sk_status sk_intake_store_rows(sk_intake *intake, sk_input_tallies *tallies, sk_error *too_large,
                               sk_error *err);

/* Fills the columns after the inputs, from a set's one target and its weights. */
void sk_fill_wanted(const sk_filling *set, size_t inputs, sk_scaling scaling, bool has_sigma);

/* Fails if an input has the target's value in every row, unless the job keeps such copies. */
sk_status sk_intake_check_copies(sk_intake *intake, sk_error *err);

/* Fails if a filled column has a number such as -999 far from its other values, unless the job
 * keeps such numbers. */
sk_status sk_intake_check_extremes(sk_intake *intake, sk_error *err);

/* The same for one column of a table, whose numbers have been read into `values`. */
sk_status sk_check_column_extremes(sk_table *table, uint32_t place, const double *values,
                                   size_t stride, size_t rows, sk_error *err);

/* Writes what each column is, and which rows are left out, for a person to read. */
sk_status sk_intake_describe(sk_intake *intake, sk_text *text, sk_error *err);

/* Fails if the host cannot hold so many rows of so many float32 columns, and their target. */
sk_status sk_intake_check_memory(uint64_t rows, uint64_t columns, sk_error *err);

/* Adds the sets and the schema to the arrays. */
sk_status sk_intake_pack(const sk_intake *intake, sk_arena *arena, sk_arrays *arrays,
                         sk_error *err);

/* Scans a part's table, in which take() may ask for the mark of a row. Both fail if the file no
 * longer has the rows that were marked. */
sk_status sk_source_file_scan(sk_source_file *part, sk_scan scan, sk_error *err);
sk_status sk_source_file_mark(const sk_source_file *part, const sk_table *table, int *mark,
                              sk_error *err);

/* Moves a part's table to its next row, and gives that row's mark; or a negative number at the end.
 * It fails if the file no longer has the rows that were marked. */
sk_status sk_source_file_next(sk_source_file *part, int *mark, sk_error *err);

#endif
