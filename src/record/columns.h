/* Arrays of structs in memory, as one dataset for each field. */
#ifndef SK_RECORD_COLUMNS_H
#define SK_RECORD_COLUMNS_H

#include "base/arrays.h"

typedef struct {
    sk_array array; /* its name and type */
    size_t offset, stride;
} sk_column;

#define SK_COLUMN(owner, field, kind)                                                              \
    { {#field, .type = (kind)}, offsetof(owner, field), sizeof(owner) }

/* Describes `room` as one field of `rows` by `columns` structs. */
static inline sk_array sk_column_in(const sk_column *column, uint64_t rows, uint64_t columns,
                                    void *room) {
    sk_array array = column->array;
    array.rows = rows;
    array.columns = columns;
    array.data = room;
    return array;
}

/* Copies the field from the structs to the array, or back. */
static inline void sk_column_copy(const sk_column *column, void *structs, const sk_array *array,
                                  bool back) {
    const size_t bytes = sk_type_bytes(array->type), count = sk_array_bytes(array) / bytes;
    for (size_t i = 0; i < count; i++) {
        char *field = (char *)structs + i * column->stride + column->offset;
        char *element = (char *)array->data + i * bytes;
        memcpy(back ? field : element, back ? element : field, bytes);
    }
}

#endif
