#include "data/fixed.h"

#include <math.h>

enum { MOST_PLACES = 22 }; /* float64 has the powers of ten up to this */

static double nearest(double value) { return value < 0x1p52 ? (value + 0x1p52) - 0x1p52 : value; }

uint32_t sk_places_for(const double *values, size_t count, double total) {
    uint32_t places = 0;
    double scale = 1;
    for (const double *value = values; value < values + count; value++) {

        while (places < MOST_PLACES && nearest(*value * scale) / scale != *value)
            scale = sk_whole_power(10, ++places);
    }
    while (places > 0 && total * scale >= 0x1p60)
        scale = sk_whole_power(10, --places);
    return places;
}

int64_t sk_fixed(double value, uint32_t places, int towards) {
    const double scale = sk_whole_power(10, places), whole = nearest(value * scale);
    return (int64_t)whole + (towards > 0 && whole / scale < value) -
           (towards < 0 && whole / scale > value);
}
