#include "problems/regression/scaling.h"

#include "base/text.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The number with the fewest digits within `slack` of `value`. */
static double round_within(double value, double slack) {
    if (fabs(value) <= slack)
        return 0;
    for (int digits = 1; digits < 17; digits++) {
        const double rounded = sk_with_digits(value, digits);
        if (fabs(rounded - value) <= slack)
            return rounded;
    }
    return value;
}

static double power_of_ten_near(double size) {
    char text[32];
    snprintf(text, sizeof text, "%.0e", SK_MIN(SK_MAX(size, 1e-307), 1e308));
    text[0] = '1';
    return strtod(text, NULL);
}

static inline void add(sk_moments *moments, double value) {
    if (moments->count++ == 0)
        *moments = (sk_moments){.factor = 0x1p960, .first = value, .count = 1};
    while (fabs(value) * moments->factor > 0x1p64) {
        moments->factor *= 0x1p-64;
        moments->sum *= 0x1p-64;
        moments->squares *= 0x1p-128;
    }
    const double difference = value * moments->factor - moments->first * moments->factor;
    moments->sum += difference;
    moments->squares += difference * difference;
}

void sk_moments_add(sk_moments *moments, double value) { add(moments, value); }

/* The copies stay in registers. */
void sk_moments_add_all(sk_moments *moments, sk_extent *extent, const double *values,
                        size_t count) {
    sk_moments sums = *moments;
    sk_extent ends = *extent;
    for (const double *value = values; value < values + count; value++) {
        if (isnan(*value))
            continue;
        ends = sums.count ? (sk_extent){SK_MIN(ends.least, *value), SK_MAX(ends.greatest, *value)}
                          : (sk_extent){*value, *value};
        add(&sums, *value);
    }
    *moments = sums;
    *extent = ends;
}

double sk_moments_mean(const sk_moments *moments) {
    if (moments->count == 0)
        return 0;
    return (moments->first * moments->factor + moments->sum / moments->count) / moments->factor;
}

static double deviation_of(const sk_moments *moments) {
    if (moments->count == 0)
        return 0;
    const double shift = moments->sum / moments->count;
    const double variance = moments->squares / moments->count - shift * shift;
    return variance > 0 ? sqrt(variance) / moments->factor : 0;
}

sk_scaling sk_scale_input(const sk_moments *moments) {
    const double mean = sk_moments_mean(moments), deviation = deviation_of(moments);
    if (deviation > 0 && fabs(mean) / 1000 > deviation)
        return (sk_scaling){round_within(mean, deviation / 2), power_of_ten_near(deviation)};
    const double size = SK_MAX(fabs(mean), deviation);
    if (size == 0 || (size >= 1e-6 && size <= 1e6))
        return (sk_scaling){0, 1};
    return (sk_scaling){0, power_of_ten_near(size)};
}

/* A target that small programs can reach as it is stays as it is, so that an exact formula is not
 * hidden behind two more constants. */
sk_scaling sk_scale_target(const double *target, size_t rows, sk_standardize standardize) {
    double largest = 0, mean = 0, variance = 0;
    for (size_t row = 0; row < rows; row++)
        largest = SK_MAX(largest, fabs(target[row]));
    /* A power of two keeps the squares within float64, and changes no digit. */
    const double factor = largest > 1e100 ? 0x1p-600 : largest < 1e-100 ? 0x1p600 : 1;
    for (size_t row = 0; row < rows; row++)
        mean += target[row] * factor;
    mean /= (double)rows;
    for (size_t row = 0; row < rows; row++)
        variance += (target[row] * factor - mean) * (target[row] * factor - mean);
    const double deviation = sqrt(variance / (double)rows) / factor;
    mean /= factor;
    const bool within_reach =
        fabs(mean) <= 2 * deviation && deviation >= 1. / 16 && deviation <= 64;
    if (standardize == SK_STANDARDIZE_NEVER || (standardize >= SK_STANDARDIZE_AUTO && within_reach))
        return (sk_scaling){0, 1};
    if (standardize == SK_STANDARDIZE_GENTLY && fabs(mean) <= 100 * deviation)
        mean = 0;
    return (sk_scaling){round_within(mean, deviation / 20),
                        deviation > 0 ? round_within(deviation, deviation / 20) : 1};
}

/* Hoare's selection. It leaves no greater value before the one of that rank. */
static float select_rank(float *values, int32_t count, int32_t rank) {
    for (int32_t low = 0, high = count - 1; low < high;) {
        const float pivot = values[rank];
        int32_t i = low, j = high;
        while (i <= j) {
            while (values[i] < pivot)
                i++;
            while (values[j] > pivot)
                j--;
            if (i > j)
                break;
            const float held = values[i];
            values[i++] = values[j];
            values[j--] = held;
        }
        low = j < rank ? i : low;
        high = rank < i ? j : high;
    }
    return values[rank];
}

double sk_round_median(const float *column, size_t rows, sk_scaling scaling,
                       const sk_moments *moments, float *room) {
    /* Takes values evenly, with a step that is seldom whole, lest it follow a period in the data.
     */
    int32_t count = 0;
    for (size_t row = 0, credit = 0; row < rows && count < SK_MEDIAN_ROWS; row++) {
        if (isnan(column[row]) || (credit += SK_MEDIAN_ROWS) < moments->count)
            continue;
        credit -= moments->count;
        room[count++] = column[row];
    }
    if (count == 0)
        return 0;
    const float upper = select_rank(room, count, count / 2);
    float lower = count % 2 ? upper : room[0];
    for (int32_t i = 1; i < count / 2; i++)
        lower = SK_MAX(lower, room[i]);
    const double offset = ((double)lower + (double)upper) / 2 * scaling.scale;
    const double median = SK_MAX(SK_MIN(scaling.centre + offset, DBL_MAX), -DBL_MAX);
    const double slack = SK_MIN(fabs(median), deviation_of(moments)) / 200;
    return round_within(median, SK_MAX(slack, fabs(offset) * 1e-7));
}
