/* Whole powers in float64. Not pow(), whose last bit differs between C libraries. */
#ifndef SK_BASE_POWER_H
#define SK_BASE_POWER_H

#include "base/portable.h"

SK_INLINE double sk_whole_power(double base, uint32_t exponent) {
    double result = 1;
    for (; exponent; exponent /= 2) {
        if (exponent % 2)
            result *= base;
        base *= base;
    }
    return result;
}

#endif
