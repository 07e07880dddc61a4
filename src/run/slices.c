#include "run/slices.h"

/* A rank gets at least half as many, so shares differ by at most an eighth. */
enum { MOST_FOR_A_RANK = 16 };

sk_status sk_slice_cases(const sk_cases *whole, uint32_t ranks, sk_arena *arena, sk_cases **slices,
                         uint32_t *count, sk_error *err) {
    uint32_t blocks = 1;
    while ((uint64_t)blocks * ranks * MOST_FOR_A_RANK < whole->blocks)
        blocks *= 2;
    *count = SK_DIVIDE_UP(whole->blocks, blocks);
    if (!(*slices = SK_NEW(arena, sk_cases, *count)))
        return SK_NO_MEMORY(err);
    for (uint32_t i = 0; i < *count; i++) {
        sk_cases *own = &(*slices)[i];
        *own = *whole;
        own->columns = NULL;
        own->blocks = SK_MIN(blocks, whole->blocks - i * blocks);
        own->rows = SK_MIN(own->blocks * SK_BLOCK_ROWS, whole->rows - i * blocks * SK_BLOCK_ROWS);
    }
    return SK_OK;
}

void sk_load_slices(sk_engine *engine, const sk_cases *whole, sk_cases *slices,
                    sk_index_range wanted) {
    for (uint32_t i = wanted.from; i < wanted.to; i++) {
        sk_cases *own = &slices[i];
        own->columns = SK_ENGINE_NEW(engine, float, sk_cases_words(own));
        for (uint32_t column = 0; own->columns && column < sk_cases_column_count(own); column++)
            engine->calls->copy(engine, SK_COMPUTE, (float *)sk_cases_column(own, column, 0),
                                sk_cases_column(whole, column, i * slices->blocks),
                                (size_t)own->blocks * SK_BLOCK_ROWS * sizeof(float));
    }
}
