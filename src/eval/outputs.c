#include "eval/outputs.h"

#include "base/kernel.h"
#include "eval/block.h"

static void sum_items(const void *args, uint64_t begin, uint64_t end, const sk_worker *worker) {
    sk_evaluation evaluation = *(const sk_evaluation *)args;
    const float *outputs = evaluation.outputs;
    evaluation.outputs = NULL;
    for (uint64_t item = begin; item < end; item++)
        if (sk_item_has_outputs(&evaluation, (uint32_t)item))
            sk_block_finish(&evaluation, item, sk_column_operand(outputs + item * SK_BLOCK_ROWS),
                            worker->scratch, worker->tiles);
}

SK_KERNEL_FROM(sk_output_sums, sum_items);

void sk_sum_outputs(sk_engine *engine, const sk_evaluation *evaluation) {
    const sk_launch shape = {(uint64_t)evaluation->count * evaluation->blocks, 100, SK_WARP,
                             engine->is_gpu ? 0 : SK_BLOCK_ROWS * sizeof(float)};
    sk_engine_launch(engine, &sk_output_sums, shape, evaluation);
}
