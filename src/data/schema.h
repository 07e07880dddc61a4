/* How the columns of a user's table become the inputs of a model. A result keeps it, so that
 * another table can be read in the same way. */
#ifndef SK_DATA_SCHEMA_H
#define SK_DATA_SCHEMA_H

#include "base/arrays.h"
#include "base/text.h"

enum { SK_MAX_CLASSES = 64, SK_MAX_TARGETS = SK_MAX_CLASSES, SK_MAX_LAG = 4096 };

/* A column of the table that some input is made from. */
typedef struct {
    const char *name;
    uint32_t place; /* in the table that was fitted, from 0 */
    bool is_text;
    const char *other_level; /* of two levels, the one that has no input; otherwise NULL */
    bool is_groups;          /* a model has a value only for its levels, and each has an input */
} sk_source_column;

/* One number that a model can read. */
typedef struct {
    uint32_t column;   /* among the schema's */
    const char *level; /* of a text column: the input is 1 where the cell is this, and else 0 */
    uint32_t lag;      /* the cell is this many rows earlier */
    double fill;       /* stands for a missing number; NaN if nothing does */
} sk_feature;

typedef struct {
    double least, greatest;
} sk_extent;

typedef struct {
    uint32_t column_count, input_count;
    const sk_source_column *columns; /* in the table's order */
    const sk_feature *inputs;
    const char *const *names; /* of the inputs, then of the targets; no two inputs share one */
    uint32_t class_count;     /* 0 unless the target is a class */
    const char *const *classes;
    /* The table that was fitted. Its width is 0 if that is not known, and then no place is. */
    uint32_t table_width, target_place;
    bool had_header;
    const sk_extent *extents; /* of each input over the training rows; NULL if not known */
    uint32_t decimal;         /* an sk_decimal: the table's mark, if that is known */
    bool ignores_case;        /* of the letters of a level */
    /* Both are 0 unless there are several targets, which are then numbers or truths. */
    uint32_t target_count;
    const uint32_t *target_places;
    /* NULL, or the column that the targets are derivatives by. Target k is then that of input k. */
    const char *time;
} sk_schema;

static inline uint32_t sk_target_count(const sk_schema *schema) {
    return SK_MAX(schema->target_count, 1);
}

static inline const char *sk_target_name(const sk_schema *schema, uint32_t target) {
    return schema->names[schema->input_count + target];
}

/* The schema of a model for one of the targets alone, partly in the arena. */
sk_status sk_schema_of_target(const sk_schema *schema, uint32_t target, sk_arena *arena,
                              sk_schema *alone, sk_error *err);

/* The inputs that say which group a row is in. They are together, and there may be none. */
typedef struct {
    uint32_t first, count;
} sk_group_inputs;

static inline sk_group_inputs sk_group_inputs_of(const sk_schema *schema) {
    sk_group_inputs found = {0, 0};
    for (uint32_t i = schema->input_count; i-- > 0;)
        if (schema->columns[schema->inputs[i].column].is_groups)
            found = (sk_group_inputs){i, found.count + 1};
    return found;
}

/* The arrays that hold a schema, of which a result of format 1 has only the first. Only several
 * targets have the last, which is their places. */
#define SK_SCHEMA_ARRAYS                                                                           \
    "names", "classes", "inputs", "levels", "columns", "column_names", "table", "extents",         \
        "spelling", "targets", "time"

/* Adds an array of texts. Each is ended by a zero byte, and NULL is written as an empty one. */
sk_status sk_pack_texts(const char *const *texts, size_t count, const char *name, bool hashed,
                        sk_arena *arena, sk_arrays *arrays, sk_error *err);

/* Adds the schema's arrays. Only the names and any classes are hashed: the rest shows in the rows.
 */
sk_status sk_schema_pack(const sk_schema *schema, sk_arena *arena, sk_arrays *arrays,
                         sk_error *err);

/* Adds `names` alone, from a text, which it frees, of the inputs' names and then the target's, each
 * with a space after it. */
sk_status sk_schema_pack_plain(sk_text *names, sk_arena *arena, sk_arrays *arrays, sk_error *err);

/* The schema points into the arrays. With `names` alone, every input is a plain number. Arrays that
 * do not agree, as from a damaged file, give SK_BAD_INPUT; the caller adds which file it was. */
sk_status sk_schema_unpack(const sk_arrays *arrays, sk_arena *arena, sk_schema *schema,
                           sk_error *err);

/* The schema's `names` alone, which is quicker where there are a million. */
sk_status sk_schema_unpack_names(const sk_arrays *arrays, sk_arena *arena,
                                 const char *const **names, sk_error *err);

#endif
