/* Decimal costs as whole numbers of their last place. Sums of those are exact in any order, so a
 * team may add them as it likes. */
#ifndef SK_DATA_FIXED_H
#define SK_DATA_FIXED_H

#include "base/power.h"

/* Whole costs may add up to this, so that float64 tells each from the next even without its last
 * bit. */
#define SK_MOST_COST 0x1p52

/* The fewest decimal places that hold all the values, none of which is negative; or fewer, if a sum
 * of `total` would then not fit 60 bits. */
uint32_t sk_places_for(const double *values, size_t count, double total);

/* A value with too many places is rounded up if `towards` is above 0, down if it is below, and
 * otherwise to the nearest. */
int64_t sk_fixed(double value, uint32_t places, int towards);

SK_INLINE double sk_unfixed(int64_t cost, uint32_t places) {
    return places ? (double)cost / sk_whole_power(10, places) : (double)cost;
}

#endif
