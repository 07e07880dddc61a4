/* The upper part of the tree in which rows are summed. */
#ifndef SK_EVAL_SUM_H
#define SK_EVAL_SUM_H

#include "base/portable.h"

/* Adds blocks 0 and 1, 2 and 3, and so on, then those sums in the same way; a sum with no partner
 * moves up as it is. So every aligned run of 2^k blocks is a subtree. */
SK_INLINE double sk_sum_blocks(const float *sums, size_t stride, uint32_t blocks) {
    double waiting[24]; /* one subtree of each height */
    uint32_t count = 0;
    for (uint32_t block = 0; block < blocks; block++) {
        double sum = (double)sums[block * stride];
        for (uint32_t carry = block; carry % 2; carry /= 2)
            sum = waiting[--count] + sum;
        waiting[count++] = sum;
    }
    double total = 0;
    while (count > 0)
        total = waiting[--count] + total;
    return total;
}

#endif
