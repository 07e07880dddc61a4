/* Merges similar programs into one, in which the steps that they share appear once. */
#ifndef SK_EVAL_COMPILE_ALIGN_H
#define SK_EVAL_COMPILE_ALIGN_H

#include "eval/step.h"

enum { SK_MOST_MERGED = 32 };

typedef struct {
    const sk_step *steps;
    uint32_t count;
} sk_straight;

/* Member m is made of the steps whose `users` have bit m, in their order. A zeroed sk_merged has no
 * members. */
typedef struct {
    sk_step *steps;
    uint32_t *users;
    uint32_t count, members;
} sk_merged;

static inline uint32_t sk_merged_everyone(const sk_merged *merged) {
    return (uint32_t)(((uint64_t)1 << merged->members) - 1);
}

/* Writes `merged` with the program as one more member. `out` has room for the steps of both. */
void sk_align(const sk_merged *merged, sk_straight program, sk_merged *out);

/* One more than the highest register that it names, and at least 1. */
uint32_t sk_merged_registers(const sk_merged *merged);

/* Drops the steps whose results no member reads. A step that does the other members no harm is
 * given to all, and then needs no guard. Each member's output stays as it was. `wanted` is scratch
 * of two words a register. */
void sk_merged_tidy(sk_merged *merged, bool iterated, uint32_t *wanted);

#endif
