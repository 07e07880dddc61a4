/* What each machine's time is worth: the dual of scheduling with tasks that may be split.
 *
 * At any prices, giving each task to its cheapest machine bounds the makespan from below. The best
 * prices tell a local search which changes waste time, which the makespan alone does not. */
#ifndef SK_PROBLEMS_SCHEDULING_PRICES_H
#define SK_PROBLEMS_SCHEDULING_PRICES_H

#include "base/arrays.h"

/* `times` has an int64_t for each task and machine. Sets a price for each machine, and then their
 * lower bound, or any task's shortest time if that is more. `work` has room for two doubles a
 * machine. The effort is bounded, and the bits are the same on every machine. */
void sk_price_machines(const sk_array *times, double *prices, double *work);

#endif
