/* The steps of polishing that take nodes out of a formula. They simplify it with the `allowed`
 * functions. */
#ifndef SK_MODEL_SHORTEN_H
#define SK_MODEL_SHORTEN_H

#include "model/polisher.h"

/* The nats of structure that go if number k becomes `value`; 0 unless nodes go too. */
double sk_saving(const sk_polisher *self, uint32_t k, double value, sk_function_set allowed);

/* Makes the moves that pay for themselves, the cheapest first. */
sk_status sk_shorten(sk_polisher *self, sk_function_set allowed);

/* Makes numbers 0 where that costs little. The 0.01 of 0.01 - x saves no node by going, since -x
 * needs a number too. */
sk_status sk_drop_small_terms(sk_polisher *self, sk_function_set allowed);

#endif
