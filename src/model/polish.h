/* The last touches to a formula's numbers. These fail only for want of memory. */
#ifndef SK_MODEL_POLISH_H
#define SK_MODEL_POLISH_H

#include "model/float64_loss.h"
#include "model/price.h"

/* In place: fits the numbers again if `refit` allows; makes them 0 or 1 where the nodes that this
 * saves are worth the loss, or simple constants where the data allows; and rounds the rest to suit
 * their errors. It simplifies as it goes, with the `allowed` functions. */
sk_status sk_polish(sk_expression *formula, const sk_sample *sample, sk_price price, bool refit,
                    sk_function_set allowed, sk_error *err);

/* In place, and in few passes over a large sample: fits the numbers of a polished formula again,
 * but for its simple ones. The caller checks that the result is better. */
sk_status sk_refit(sk_expression *formula, const sk_sample *sample, sk_price price, sk_error *err);

#endif
