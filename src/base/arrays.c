#include "base/arrays.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

size_t sk_type_bytes(sk_type type) {
    static const size_t bytes[] = {
        [SK_U8] = 1, [SK_I32] = 4, [SK_U32] = 4, [SK_U64] = 8, [SK_F32] = 4, [SK_F64] = 8};
    return bytes[type];
}

size_t sk_array_bytes(const sk_array *array) {
    return array->rows * SK_MAX(array->columns, 1) * sk_type_bytes(array->type);
}

void sk_arrays_add(sk_arrays *arrays, const char *name, sk_type type, uint64_t rows,
                   uint64_t columns, void *data) {
    assert(arrays->count < SK_MAX_ARRAYS);
    arrays->unhashed[arrays->count] = false;
    sk_array *array = &arrays->items[arrays->count++];
    *array = (sk_array){.type = type, .rows = rows, .columns = columns, .data = data};
    snprintf(array->name, sizeof array->name, "%s", name);
}

void *sk_arrays_new(sk_arrays *arrays, sk_arena *arena, const char *name, sk_type type,
                    uint64_t rows, uint64_t columns) {
    void *data = sk_arena_alloc(arena, rows, SK_MAX(columns, 1) * sk_type_bytes(type));
    if (data)
        sk_arrays_add(arrays, name, type, rows, columns, data);
    return data;
}

void sk_arrays_unhash_last(sk_arrays *arrays) { arrays->unhashed[arrays->count - 1] = true; }

const sk_array *sk_arrays_find(const sk_arrays *arrays, const char *name) {
    for (uint32_t i = 0; i < arrays->count; i++)
        if (strcmp(arrays->items[i].name, name) == 0)
            return &arrays->items[i];
    return NULL;
}

const sk_array *sk_arrays_get(const sk_arrays *arrays, const char *name) {
    const sk_array *array = sk_arrays_find(arrays, name);
    if (array)
        return array;
    assert(!"no array has this name");
    abort();
}

uint64_t sk_hash_bytes(const void *bytes, size_t count, uint64_t seed) {
    return XXH3_64bits_withSeed(bytes, count, seed);
}

int sk_compare_doubles(const void *a, const void *b) {
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

uint64_t sk_arrays_hash(const sk_arrays *arrays, uint64_t seed) {
    for (uint32_t i = 0; i < arrays->count; i++)
        if (!arrays->unhashed[i])
            seed = XXH3_64bits_withSeed(arrays->items[i].data, sk_array_bytes(&arrays->items[i]),
                                        seed);
    return seed;
}
