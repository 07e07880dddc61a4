/* Graph code that is iterated. All nodes start at zero, and each iteration reads only the values of
 * the one before, so the nodes may be in any order. A GPU takes them SK_CYCLIC_NODES_EACH at a
 * time. It is quickest if within these a node has the one before as its first operand, and if all
 * have about as many functions that cost more than a product.
 *
 * One kernel leaves the outputs of each strip of rows, and another turns them into sums. */
#ifndef SK_EVAL_CYCLIC_CYCLIC_H
#define SK_EVAL_CYCLIC_CYCLIC_H

#include "eval/graph/graph.h"

/* A strip's values fit the nearest cache. A GPU's thread has four of its rows in a few nodes. */
enum { SK_CYCLIC_ROWS = 128, SK_CYCLIC_NODES_EACH = 4, SK_CYCLIC_MOST_THREADS = 1024 };

/* With skip_settled, the values are compared with those of the iteration before, first after this
 * many iterations, and then after twice as many each time. A row that is unchanged at a check is
 * counted as ending there, though it may go on with its neighbours. So the count is the same on all
 * engines. */
enum { SK_CYCLIC_FIRST_CHECK = 4 };

/* The strips in a block. Item i of the first kernel belongs to item i / strips of the
 * evaluation. */
SK_INLINE uint32_t sk_cyclic_strips(const sk_cases *cases) {
    return SK_DIVIDE_UP(sk_cases_rows_in(cases, 0), (uint32_t)SK_CYCLIC_ROWS);
}

/* The iterations that a row could skip, given the last check at which it had changed, or 0. */
SK_INLINE uint32_t sk_cyclic_spared(const sk_programs *programs, uint32_t changed) {
    const uint32_t end = SK_MAX(2 * changed, (uint32_t)SK_CYCLIC_FIRST_CHECK);
    return programs->iterations - SK_MIN(end, programs->iterations);
}

SK_INLINE uint64_t *sk_cyclic_work(const sk_evaluation *evaluation, uint32_t item) {
    return evaluation->programs.work + evaluation->first + item % evaluation->count;
}

SK_C_LINKAGE const sk_form sk_cyclic_form;

#endif
