#include "base/pool.h"

#include <stdio.h>

static const char *const names[] = {"genes",   "genes_2",    "genes_3",   "genes_4", "sizes",
                                    "fitness", "objectives", "violation", "handicap"};

_Static_assert(SK_LENGTH(names) == SK_COLUMNS, "every column has a name");
_Static_assert(offsetof(sk_pool, handicap) == offsetof(sk_pool, columns[SK_HANDICAP]),
               "every column has a member");

static size_t bytes_of(const sk_row *row, uint32_t column, size_t count) {
    return count * row->words[column] * sizeof(uint32_t);
}

sk_individual sk_pool_individual(const sk_pool *pool, uint32_t index) {
    return (sk_individual){sk_pool_genes(pool, index), pool->sizes[index], pool->fitness[index],
                           sk_pool_violation(pool, index),
                           pool->handicap ? pool->handicap[index] : 0};
}

uint32_t sk_row_words(const sk_row *row) {
    uint32_t words = 0;
    SK_EACH_COLUMN (column, *row)
        words += row->words[column];
    return words;
}

sk_pool sk_pool_new(sk_engine *engine, sk_memory where, size_t count, sk_row row) {
    sk_pool pool = {.row = row};
    SK_EACH_COLUMN (column, row)
        pool.columns[column] =
            engine->calls->allocate(engine, where, bytes_of(&row, column, count));
    return pool;
}

sk_pool sk_pool_from(const sk_pool *pool, uint32_t first) {
    sk_pool rest = {.row = pool->row};
    SK_EACH_COLUMN (column, pool->row)
        rest.columns[column] = sk_pool_cell(pool, column, first);
    return rest;
}

void sk_pool_transfer(sk_engine *engine, sk_pool to, sk_pool from, size_t count) {
    SK_EACH_COLUMN (column, from.row)
        engine->calls->copy(engine, SK_COMPUTE, to.columns[column], from.columns[column],
                            bytes_of(&from.row, column, count));
}

void sk_pool_to_arrays(sk_pool pool, uint32_t count, const char *prefix, sk_arrays *arrays) {
    SK_EACH_COLUMN (column, pool.row) {
        char name[sizeof arrays->items->name];
        snprintf(name, sizeof name, "%s%s", prefix, names[column]);
        const sk_type type = pool.row.types[column];
        const size_t length = bytes_of(&pool.row, column, 1) / sk_type_bytes(type);
        sk_arrays_add(arrays, name, type, count, column < SK_SIZES || length > 1 ? length : 0,
                      pool.columns[column]);
    }
}

sk_pool sk_pool_in_arrays(const sk_arrays *arrays, const char *prefix) {
    sk_pool pool = {0};
    for (uint32_t column = 0; column < SK_COLUMNS; column++) {
        char name[sizeof arrays->items->name];
        snprintf(name, sizeof name, "%s%s", prefix, names[column]);
        const sk_array *array = sk_arrays_find(arrays, name);
        if (!array)
            continue;
        pool.columns[column] = array->data;
        pool.row.types[column] = (uint8_t)array->type;
        pool.row.words[column] = (uint32_t)(sk_array_bytes(array) / array->rows / sizeof(uint32_t));
    }
    return pool;
}
