/* A tree of named values: how results reach the code that stores and shows them, which need not
 * know what they mean. A path has names with slashes between them, such as "train/r2". */
#ifndef SK_BASE_VALUES_H
#define SK_BASE_VALUES_H

#include "base/arrays.h"
#include "base/measures.h"

typedef enum { SK_VALUE_GROUP, SK_VALUE_SCALAR, SK_VALUE_ARRAY } sk_value_kind;

typedef struct sk_value {
    sk_value_kind kind;
    bool is_text; /* its elements are strings, and `type` means nothing */
    sk_type type;
    uint64_t rows, columns; /* as in an sk_array; a scalar has one row */
    void *data;
    const char *name;
    struct sk_value *first, *next; /* a group's members, in the order that they were put there */
} sk_value;

/* With only its arena set, it is empty and ready. When memory runs out it sets `failed`, so that a
 * writer checks once, at its end. */
typedef struct {
    sk_arena *arena; /* holds copies of all names and values */
    sk_value root;
    bool failed;
} sk_values;

#define SK_EACH_MEMBER(member, group)                                                              \
    for (const sk_value *(member) = (group)->first; member; (member) = (member)->next)

/* Each of these makes any groups on the path, and replaces a value that is there. */
void sk_values_put_number(sk_values *values, const char *path, double number);
void sk_values_put_count(sk_values *values, const char *path, uint32_t count);
void sk_values_put_total(sk_values *values, const char *path, uint64_t total);
void sk_values_put_text(sk_values *values, const char *path, const char *text);

/* These put members into a group, under their own names. With no measures, there is no group. */
void sk_values_put_measures(sk_values *values, const char *group, const sk_measures *measures);
void sk_values_put_array(sk_values *values, const char *group, const sk_array *array);

/* These put zeroed elements there, and give them to be filled in; or NULL. */
void *sk_values_new(sk_values *values, const char *path, sk_value shape);
void *sk_values_new_array(sk_values *values, const char *path, sk_type type, uint64_t rows,
                          uint64_t columns);
const char **sk_values_new_texts(sk_values *values, const char *path, uint64_t count);

/* A copy of a text in the tree's arena, or "" once memory has run out. */
const char *sk_values_copy_text(sk_values *values, const char *text);

/* A table is a group of arrays with the same rows. What one row has besides goes in a group of its
 * own, such as "front/rows/3". */
#define SK_ROW_GROUPS "rows"

typedef struct {
    char path[96];
} sk_group_path;

sk_group_path sk_row_group(const char *table, uint64_t row);

/* NULL if nothing is there. */
const sk_value *sk_values_find(const sk_values *values, const char *path);

/* A group as a tree of its own, to be read. It is empty if nothing is there. */
sk_values sk_values_within(const sk_values *values, const char *path);

/* Makes the whole of another tree, whose arena must last as long, the group at `path`. */
void sk_values_put_tree(sk_values *values, const char *path, const sk_values *tree);

/* Reading never fails: whatever is missing, or of another kind, is NaN, "" or empty. */
double sk_values_number(const sk_values *values, const char *path);
const char *sk_values_text(const sk_values *values, const char *path);
uint64_t sk_values_rows(const sk_values *values, const char *path);
double sk_value_number_at(const sk_value *value, uint64_t index);
const char *sk_value_text_at(const sk_value *value, uint64_t index);

/* The first of a group's numbers, and of its arrays of numbers. The arrays are not copied. */
sk_measures sk_values_measures(const sk_values *values, const char *group);
sk_arrays sk_values_arrays(const sk_values *values, const char *group);

#endif
