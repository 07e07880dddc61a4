/* What the CPU's evaluators do with one block of rows. */
#ifndef SK_EVAL_BLOCK_H
#define SK_EVAL_BLOCK_H

#include "cpu/tiles.h"
#include "eval/form.h"

/* Fills SK_TILE_STEP floats with a constant. */
sk_operand sk_constant_operand(float *copies, uint32_t bits);

/* Stores the item's sum of losses, and its outputs if they are wanted. `spare` is room for a block,
 * and may be where the output is. */
void sk_block_finish(const sk_evaluation *evaluation, uint64_t item, sk_operand output,
                     float *spare, const sk_tiles *tiles);

/* Any function, the job's own too, over a run of rows. */
static inline void sk_tile_apply(const sk_tiles *tiles, const sk_programs *programs,
                                 uint32_t function, float *out, sk_operand a, sk_operand b,
                                 size_t rows) {
    if (function < SK_FIRST_USER_FUNCTION)
        tiles->apply[function](out, a, b, rows);
    else
        tiles->call(&programs->user_functions[function - SK_FIRST_USER_FUNCTION], out, a, b, rows);
}

/* The rows of a block, rounded up to whole tiles. */
static inline size_t sk_tile_rows(const sk_cases *cases, uint32_t block) {
    return SK_DIVIDE_UP((size_t)sk_cases_rows_in(cases, block), SK_TILE_STEP) * SK_TILE_STEP;
}

#endif
