/* The last touches to a formula's numbers. */
#ifndef SK_MODEL_POLISH_H
#define SK_MODEL_POLISH_H

#include "model/misfit.h"

/* What one node is worth: fitness f may worsen by relative * (|f| + floor) + absolute to save it.
 */
typedef struct {
    double relative, absolute, floor;
    double rows; /* that it was worked out for; or 0 */
} sk_price;

static inline double sk_node_worth(sk_price price, double fitness) {
    return price.relative * (fabs(fitness) + price.floor) + price.absolute;
}

/* In place: fits the numbers again if `refit` allows; makes them 0 or 1 where that shortens the
 * formula, or simple values, at a cost of less than a node each; and drops the digits that hardly
 * matter. It simplifies as it goes, with the `allowed` functions. It fails only for want of memory.
 */
sk_status sk_polish(sk_expression *formula, const sk_sample *sample, sk_price price, bool refit,
                    sk_function_set allowed, sk_error *err);

#endif
