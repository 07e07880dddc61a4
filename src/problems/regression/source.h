/* Where the rows of regression, classification and series come from, and the arrays that hold
 * them on every rank. */
#ifndef SK_PROBLEMS_REGRESSION_SOURCE_H
#define SK_PROBLEMS_REGRESSION_SOURCE_H

#include "data/schema.h"
#include "job/keys.h"

typedef enum { SK_REGRESSION, SK_CLASSIFICATION, SK_SERIES } sk_task;
static const char *const sk_task_names[] = {"regression", "classification", "series"};

typedef struct sk_source sk_source;

/* Reads and claims the keys of the job's `problem` section that say what the rows are, and leaves
 * the others. It opens no file. A key that is lacking is reported by sk_source_load(), so that a
 * misspelt one is reported first. */
sk_status sk_source_configure(sk_job *job, sk_node *section, sk_task task, uint64_t seed,
                              sk_source **source, sk_error *err);

/* Whether a `problem` section has a form, its constants or groups. */
bool sk_asks_for_form(const sk_node *section);

/* For a loss that may be relative: `standardize: auto` then centres only a target that is far from
 * zero, since centring rounds small values away. */
void sk_source_keep_zero(sk_source *source);

/* Reads or generates the rows, splits them, and adds them to `arrays`. */
sk_status sk_source_load(const sk_source *source, sk_arena *arena, sk_arrays *arrays,
                         const sk_listener *listener, sk_error *err);

/* Reads the rows as sk_source_load() does, but only writes, for a person, each column's type and
 * role and the rows that are left out. */
sk_status sk_source_describe(const sk_source *source, sk_text *text, const sk_listener *listener,
                             sk_error *err);

typedef struct {
    uint64_t rows; /* about so many */
    uint32_t targets;
} sk_table_size;

/* What `skerry fit` takes a table for, from a quick look at it and at the keys of a `problem`
 * section, which it leaves as they are. */
sk_status sk_source_guess(sk_job *job, const sk_node *section, sk_task *task, sk_table_size *size,
                          sk_error *err);

/* Programs see (value - centre) / scale. */
typedef struct {
    double centre, scale;
} sk_scaling;

/* One of the two sets of rows. */
typedef struct {
    uint32_t rows, blocks;
    /* As programs see them, each padded with zeros to `blocks` of SK_BLOCK_ROWS: the inputs, the
     * target, and if there are weights, those, with a mean of 1. A class is its number, from 0. */
    const float *columns;
    bool weighted;
    const double *weights; /* if `weighted`: 1 / sigma^2, or else with a mean of 1 */
    const double *target;  /* as it was given */
    /* The inputs as they were given, `rows` for each. NULL for a table too large to keep twice. */
    const double *exact;
} sk_row_set;

typedef struct {
    sk_schema schema;
    sk_scaling scaling;               /* of the target; a class has {0, 1} */
    const sk_scaling *input_scalings; /* {0, 1} for an input that float32 serves as it is */
    sk_row_set train, test;
    /* NULL, or the rows again for each target or class. Rank 0 makes them, so that the ranks of a
     * host need only one copy. */
    float *repeated;
} sk_columns;

/* From the arrays that sk_source_load() added, which the result points into. With several targets,
 * the sets have all rows that have any, but only their inputs: see the next call. */
sk_status sk_columns_unpack(const sk_arrays *arrays, sk_arena *arena, sk_columns *columns,
                            sk_error *err);

/* Adds the array `repeated`: the columns of each target in turn, with only the inputs filled. */
sk_status sk_repeat_for_targets(const sk_columns *all, sk_arena *arena, sk_arrays *arrays,
                                sk_error *err);

/* The rows that have one of several targets, in the arena, as a table of that target alone would
 * give them. The inputs keep the scalings and the fills of all rows. Unless `repeated` is NULL, it
 * points to this target's columns in that array, and is moved past them. */
sk_status sk_columns_of_target(const sk_source *source, const sk_columns *all, uint32_t target,
                               float **repeated, sk_arena *arena, sk_columns *columns,
                               sk_error *err);

/* The names of the arrays that a result keeps under /problem, then NULL. */
extern const char *const sk_source_kept[];

#endif
