#include "base/values.h"

#include <stdio.h>

/* The link to the member whose name begins the path; or to the end of the group, if it has none. */
static sk_value **link_to(sk_value *group, const char *path) {
    const size_t length = strcspn(path, "/");
    sk_value **link = &group->first;
    while (*link && (strncmp((*link)->name, path, length) != 0 || (*link)->name[length]))
        link = &(*link)->next;
    return link;
}

static const char *after_name(const char *path) {
    path += strcspn(path, "/");
    return path + (*path == '/');
}

const sk_value *sk_values_find(const sk_values *values, const char *path) {
    const sk_value *value = &values->root;
    for (; value && *path; path = after_name(path))
        value = *link_to((sk_value *)value, path);
    return value;
}

sk_group_path sk_row_group(const char *table, uint64_t row) {
    sk_group_path group;
    snprintf(group.path, sizeof group.path, "%s/" SK_ROW_GROUPS "/%zu", table, (size_t)row);
    return group;
}

static sk_value *find_or_make(sk_values *values, sk_value *value, const char *path) {
    for (; value && *path; path = after_name(path)) {
        sk_value **link = link_to(value, path);
        const char *name = *link ? NULL : sk_arena_text(values->arena, path, strcspn(path, "/"));
        if (name && (*link = SK_NEW(values->arena, sk_value, 1)))
            (*link)->name = name;
        value = *link;
    }
    return value;
}

sk_values sk_values_within(const sk_values *values, const char *path) {
    const sk_value *group = sk_values_find(values, path);
    return (sk_values){values->arena, .root.first = group ? group->first : NULL};
}

void sk_values_put_tree(sk_values *values, const char *path, const sk_values *tree) {
    sk_value *group = find_or_make(values, &values->root, path);
    values->failed |= !group || tree->failed;
    if (group)
        group->first = tree->root.first;
}

static void *new_member(sk_values *values, const char *group, const char *path, sk_value shape) {
    const size_t bytes = shape.is_text ? sizeof(const char *) : sk_type_bytes(shape.type);
    shape.data = sk_arena_alloc(values->arena, shape.rows, SK_MAX(shape.columns, 1) * bytes);
    sk_value *value =
        shape.data ? find_or_make(values, find_or_make(values, &values->root, group), path) : NULL;
    values->failed |= !value;
    if (!value)
        return NULL;
    shape.name = value->name;
    shape.next = value->next;
    *value = shape;
    return value->data;
}

void *sk_values_new(sk_values *values, const char *path, sk_value shape) {
    return new_member(values, "", path, shape);
}

void *sk_values_new_array(sk_values *values, const char *path, sk_type type, uint64_t rows,
                          uint64_t columns) {
    return sk_values_new(values, path,
                         (sk_value){SK_VALUE_ARRAY, false, type, rows, .columns = columns});
}

const char **sk_values_new_texts(sk_values *values, const char *path, uint64_t count) {
    return sk_values_new(values, path, (sk_value){SK_VALUE_ARRAY, true, .rows = count});
}

static void put_scalar(sk_values *values, const char *group, const char *path, sk_type type,
                       const void *number) {
    void *data =
        new_member(values, group, path, (sk_value){SK_VALUE_SCALAR, false, type, .rows = 1});
    if (data)
        memcpy(data, number, sk_type_bytes(type));
}

void sk_values_put_number(sk_values *values, const char *path, double number) {
    put_scalar(values, "", path, SK_F64, &number);
}

void sk_values_put_count(sk_values *values, const char *path, uint32_t count) {
    put_scalar(values, "", path, SK_U32, &count);
}

void sk_values_put_total(sk_values *values, const char *path, uint64_t total) {
    put_scalar(values, "", path, SK_U64, &total);
}

const char *sk_values_copy_text(sk_values *values, const char *text) {
    const char *copy = sk_arena_copy(values->arena, text);
    values->failed |= !copy;
    return copy ? copy : "";
}

void sk_values_put_text(sk_values *values, const char *path, const char *text) {
    const char **data = sk_values_new(values, path, (sk_value){SK_VALUE_SCALAR, true, .rows = 1});
    if (data)
        *data = sk_values_copy_text(values, text);
}

void sk_values_put_measures(sk_values *values, const char *group, const sk_measures *measures) {
    for (uint32_t i = 0; i < measures->count; i++)
        put_scalar(values, group, measures->items[i].name, SK_F64, &measures->items[i].value);
}

void sk_values_put_array(sk_values *values, const char *group, const sk_array *array) {
    void *data = new_member(
        values, group, array->name,
        (sk_value){SK_VALUE_ARRAY, false, array->type, array->rows, .columns = array->columns});
    if (data && array->rows)
        memcpy(data, array->data, sk_array_bytes(array));
}

static bool has_element(const sk_value *value, uint64_t index) {
    return value && index < value->rows * SK_MAX(value->columns, 1);
}

double sk_value_number_at(const sk_value *value, uint64_t index) {
    if (!has_element(value, index) || value->is_text)
        return (double)NAN;
    switch (value->type) {
    case SK_U8:
        return ((const uint8_t *)value->data)[index];
    case SK_I32:
        return ((const int32_t *)value->data)[index];
    case SK_U32:
        return ((const uint32_t *)value->data)[index];
    case SK_U64:
        return (double)((const uint64_t *)value->data)[index];
    case SK_F32:
        return (double)((const float *)value->data)[index];
    default:
        return ((const double *)value->data)[index];
    }
}

const char *sk_value_text_at(const sk_value *value, uint64_t index) {
    const char *text =
        has_element(value, index) && value->is_text ? ((const char **)value->data)[index] : NULL;
    return text ? text : "";
}

double sk_values_number(const sk_values *values, const char *path) {
    return sk_value_number_at(sk_values_find(values, path), 0);
}

const char *sk_values_text(const sk_values *values, const char *path) {
    return sk_value_text_at(sk_values_find(values, path), 0);
}

uint64_t sk_values_rows(const sk_values *values, const char *path) {
    const sk_value *value = sk_values_find(values, path);
    return value ? value->rows : 0;
}

static const sk_value *first_member(const sk_values *values, const char *path) {
    const sk_value *group = sk_values_find(values, path);
    return group ? group->first : NULL;
}

sk_measures sk_values_measures(const sk_values *values, const char *group) {
    sk_measures measures = {0};
    for (const sk_value *self = first_member(values, group); self; self = self->next)
        if (self->kind == SK_VALUE_SCALAR && measures.count < SK_MAX_MEASURES) {
            sk_measure *measure = &measures.items[measures.count++];
            snprintf(measure->name, sizeof measure->name, "%s", self->name);
            measure->value = sk_value_number_at(self, 0);
        }
    return measures;
}

sk_arrays sk_values_arrays(const sk_values *values, const char *group) {
    sk_arrays arrays = {0};
    for (const sk_value *self = first_member(values, group); self; self = self->next)
        if (self->kind == SK_VALUE_ARRAY && !self->is_text && arrays.count < SK_MAX_ARRAYS)
            sk_arrays_add(&arrays, self->name, self->type, self->rows, self->columns, self->data);
    return arrays;
}
