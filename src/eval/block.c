#include "eval/block.h"

sk_operand sk_constant_operand(float *copies, uint32_t bits) {
    typedef uint32_t quad __attribute__((vector_size(16)));
    const quad value = {bits, bits, bits, bits};
    for (size_t i = 0; i < SK_TILE_STEP; i += 4)
        memcpy(copies + i, &value, sizeof value);
    return (sk_operand){copies, 0};
}

void sk_block_finish(const sk_evaluation *evaluation, uint64_t item, sk_operand output,
                     float *spare, const sk_tiles *tiles) {
    const sk_cases *cases = &evaluation->cases;
    const uint32_t block = sk_item_block(evaluation, item), rows = sk_cases_rows_in(cases, block);
    for (size_t row = 0; evaluation->outputs && row < rows; row++)
        evaluation->outputs[item * SK_BLOCK_ROWS + row] =
            output.values[row & (output.mask | (SK_TILE_STEP - 1))];
    const sk_operand wanted = sk_column_operand(sk_cases_column(cases, cases->inputs, block));
    const size_t covered = sk_tile_rows(cases, block);
    tiles->loss(&cases->loss, spare, output, wanted, covered);
    if (cases->weighted)
        tiles->apply[SK_MUL](spare, sk_column_operand(spare),
                             sk_column_operand(sk_cases_column(cases, cases->inputs + 1, block)),
                             covered);
    memset(spare + rows, 0, (SK_BLOCK_ROWS - rows) * sizeof *spare);
    evaluation->sums[item] = tiles->fold(spare, SK_BLOCK_ROWS);
}
