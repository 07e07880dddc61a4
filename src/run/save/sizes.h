/* Where a plan's populations are saved, and the host memory that it takes. */
#ifndef SK_RUN_SAVE_SIZES_H
#define SK_RUN_SAVE_SIZES_H

#include "run/plan.h"

static inline uint32_t sk_demes_held(const sk_plan *plan, uint32_t rank) {
    return rank < plan->placement.ranks ? plan->placement.counts[rank] : 0;
}

/* A deme's excerpt is the arrays of its state that the answer is made from, and then its `hash`.
 * This gives their shapes. Rank 0 holds the excerpts of all demes. */
sk_arrays sk_excerpt_of(const sk_plan *plan, const sk_arrays *state);
uint32_t sk_excerpts_held(const sk_plan *plan, uint32_t rank);

typedef struct {
    uint64_t deme_bytes;    /* 0 if populations are not saved */
    uint64_t excerpt_bytes; /* of a deme */
    uint32_t files;         /* beside the result; with none, the populations are in it */
} sk_save_sizes;

sk_save_sizes sk_save_sizes_of(const sk_plan *plan, const sk_arrays *state);

/* The same before any demes exist. The evaluator must be opened again after this. */
sk_status sk_save_sizes_measure(const sk_plan *plan, sk_save_sizes *sizes, sk_error *err);

/* The demes that a rank must copy to write them while the search goes on, and all the host memory
 * that it then needs. */
uint32_t sk_demes_to_copy(const sk_plan *plan, sk_save_sizes sizes, uint32_t rank);
uint64_t sk_save_memory(const sk_plan *plan, sk_save_sizes sizes, uint32_t rank);

#endif
