/* The upper part of the tree in which rows are summed. */
#ifndef SK_EVAL_SUM_H
#define SK_EVAL_SUM_H

#include "base/portable.h"

/* Adds blocks 0 and 1, 2 and 3, and so on, then those sums in the same way; a sum with no partner
 * moves up as it is. So every aligned run of 2^k blocks is a subtree, and the sums of such runs may
 * be added in place of their blocks. */
typedef struct {
    double waiting[24]; /* one subtree of each height */
    uint32_t count;
} sk_sum;

SK_INLINE void sk_sum_add(sk_sum *sum, uint32_t block, double value) {
    for (uint32_t carry = block; carry % 2; carry /= 2)
        value = sum->waiting[--sum->count] + value;
    sum->waiting[sum->count++] = value;
}

SK_INLINE double sk_sum_total(const sk_sum *sum) {
    double total = 0;
    for (uint32_t left = sum->count; left > 0; left--)
        total = sum->waiting[left - 1] + total;
    return total;
}

SK_INLINE double sk_sum_blocks(const float *sums, size_t stride, uint32_t blocks) {
    sk_sum sum;
    sum.count = 0;
    for (uint32_t block = 0; block < blocks; block++)
        sk_sum_add(&sum, block, (double)sums[block * stride]);
    return sk_sum_total(&sum);
}

#endif
