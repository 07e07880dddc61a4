/* The second half of an evaluation whose first half leaves outputs. */
#ifndef SK_EVAL_OUTPUTS_H
#define SK_EVAL_OUTPUTS_H

#include "eval/form.h"

/* An evaluation with no code has outputs for every item. */
SK_INLINE bool sk_item_has_outputs(const sk_evaluation *evaluation, uint32_t item) {
    return !evaluation->programs.code || sk_item_code(evaluation, item)->head != 0;
}

/* Queues the work that turns each item's outputs into its sum. */
SK_C_LINKAGE void sk_sum_outputs(sk_engine *engine, const sk_evaluation *evaluation);

#endif
