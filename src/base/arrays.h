/* Named, typed arrays: how inputs and state reach code that does not know what they mean. */
#ifndef SK_BASE_ARRAYS_H
#define SK_BASE_ARRAYS_H

#include "base/arena.h"

typedef enum { SK_U8, SK_I32, SK_U32, SK_U64, SK_F32, SK_F64 } sk_type;

/* `rows` by `columns` elements, row after row; `columns` is 0 in an array of one dimension. */
typedef struct {
    char name[32];
    sk_type type;
    uint64_t rows, columns;
    void *data;
} sk_array;

enum { SK_MAX_ARRAYS = 32 };

typedef struct {
    uint32_t count;
    sk_array items[SK_MAX_ARRAYS];
    bool unhashed[SK_MAX_ARRAYS];
} sk_arrays;

size_t sk_type_bytes(sk_type type);
size_t sk_array_bytes(const sk_array *array);

/* Describes memory that the caller owns. */
void sk_arrays_add(sk_arrays *arrays, const char *name, sk_type type, uint64_t rows,
                   uint64_t columns, void *data);

/* Adds a zeroed array and gives its memory; NULL when memory runs out. */
void *sk_arrays_new(sk_arrays *arrays, sk_arena *arena, const char *name, sk_type type,
                    uint64_t rows, uint64_t columns);

/* The same, but returns from the calling function when memory runs out. */
#define SK_TRY_ARRAY(arrays, arena, name, type, rows, columns, err)                                \
    SK_TRY_ALLOC(sk_arrays_new(arrays, arena, name, type, rows, columns), err)

/* Leaves the array that was added last out of the hash. */
void sk_arrays_unhash_last(sk_arrays *arrays);

/* The array of that name, or NULL. */
const sk_array *sk_arrays_find(const sk_arrays *arrays, const char *name);

/* The array of that name, which must exist. */
const sk_array *sk_arrays_get(const sk_arrays *arrays, const char *name);

/* For qsort(): two doubles, the lower first. */
int sk_compare_doubles(const void *a, const void *b);

/* XXH3 of the contents in order, each array seeded with the hash so far. Host memory only. */
uint64_t sk_arrays_hash(const sk_arrays *arrays, uint64_t seed);
uint64_t sk_hash_bytes(const void *bytes, size_t count, uint64_t seed);

#endif
