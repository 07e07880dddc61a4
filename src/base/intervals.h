/* Interval arithmetic in float64, on a value and on its derivative by one input, for proofs.
 *
 * Results are rounded outwards by a share of their size, which covers the errors of the built-in
 * functions. Ends of 0 and 1 stay as they are, so that 1 - exp(-x) is not negative at 0. A slope
 * may be infinite, as that of sqrt is at 0. */
#ifndef SK_BASE_INTERVALS_H
#define SK_BASE_INTERVALS_H

#include "base/precise.h"

typedef struct {
    double low, high;
} sk_interval;

/* The value is not bounded if the function may have a pole, a gap or an overflow. */
typedef struct {
    sk_interval value, slope;
} sk_enclosure;

SK_INLINE sk_interval sk_between(double low, double high) {
    const sk_interval interval = {low, high};
    return interval;
}

SK_INLINE sk_interval sk_exactly(double value) { return sk_between(value, value); }

SK_INLINE sk_interval sk_any_number(void) { return sk_between(-HUGE_VAL, HUGE_VAL); }

SK_INLINE bool sk_is_bounded(sk_interval a) { return a.high - a.low < HUGE_VAL; }

SK_INLINE double sk_rounded_up(double end) {
    return fabs(end) == 1 ? end : end * (end > 0 ? 1 + 0x1p-46 : 1 - 0x1p-46);
}

/* The interval that holds two computed ends, in either order. */
SK_INLINE sk_interval sk_outwards(double a, double b) {
    const double low = a < b ? a : b, high = a < b ? b : a;
    return low <= high ? sk_between(-sk_rounded_up(-low), sk_rounded_up(high)) : sk_any_number();
}

SK_INLINE sk_interval sk_hull(sk_interval a, sk_interval b) {
    return sk_between(SK_MIN(a.low, b.low), SK_MAX(a.high, b.high));
}

SK_INLINE sk_interval sk_negated(sk_interval a) { return sk_between(-a.high, -a.low); }

SK_INLINE sk_interval sk_sum_of(sk_interval a, sk_interval b) {
    return sk_outwards(a.low + b.low, a.high + b.high);
}

/* An infinite end is a bound and not a value, so 0 times that is 0. */
SK_INLINE double sk_end_times(double a, double b) { return a == 0 || b == 0 ? 0 : a * b; }

SK_APART sk_interval sk_product_of(sk_interval a, sk_interval b) {
    return sk_hull(sk_outwards(sk_end_times(a.low, b.low), sk_end_times(a.low, b.high)),
                   sk_outwards(sk_end_times(a.high, b.low), sk_end_times(a.high, b.high)));
}

SK_APART sk_interval sk_reciprocal_of(sk_interval a) {
    if (a.low < 0 && a.high > 0)
        return sk_any_number();
    return sk_outwards(a.low == 0 ? HUGE_VAL : 1 / a.low, a.high == 0 ? -HUGE_VAL : 1 / a.high);
}

SK_INLINE sk_interval sk_magnitude_of(sk_interval a) {
    return a.low >= 0 ? a : a.high <= 0 ? sk_negated(a) : sk_between(0, SK_MAX(-a.low, a.high));
}

/* For a function that is monotonic in `a`. */
SK_APART sk_interval sk_image_of(uint32_t function, sk_interval a, double b) {
    return sk_outwards(sk_precise_apply(function, a.low, b), sk_precise_apply(function, a.high, b));
}

SK_INLINE sk_interval sk_square_of(sk_interval a) {
    return sk_image_of(SK_SQUARE, sk_magnitude_of(a), 0);
}

/* Whether the interval may hold an angle of so many turns, plus any whole number of them. */
SK_INLINE bool sk_passes_turn(sk_interval a, double turns) {
    const double per_radian = 0.15915494309189535;
    const sk_interval in_turns = sk_outwards(a.low * per_radian, a.high * per_radian);
    return floor(in_turns.high - turns) >= in_turns.low - turns;
}

SK_APART sk_interval sk_wave_of(uint32_t function, sk_interval a) {
    const double crest = function == SK_SIN ? 0.25 : 0;
    const sk_interval ends = sk_image_of(function, a, 0);
    return sk_between(sk_passes_turn(a, crest + 0.5) ? -1 : SK_MAX(ends.low, -1),
                      sk_passes_turn(a, crest) ? 1 : SK_MIN(ends.high, 1));
}

SK_APART sk_interval sk_power_of(sk_interval a, double exponent) {
    const sk_interval ends = sk_image_of(SK_POW, a, exponent);
    if (a.low < 0 && a.high >= 0)
        return exponent < 0 ? sk_any_number() : sk_hull(ends, sk_exactly(exponent == 0));
    return ends;
}

/* The trigonometric and hyperbolic functions and erf, for sk_enclose_unary(). `image` is that of
 * the ends of `a`. */
SK_INLINE sk_enclosure sk_enclose_special(uint32_t function, sk_interval a, sk_interval image) {
    const sk_interval one = sk_exactly(1);
    sk_enclosure out = {image, sk_any_number()};
    switch (function) {
    case SK_SIN:
    case SK_COS:
        out.value = sk_wave_of(function, a);
        out.slope = function == SK_SIN ? sk_wave_of(SK_COS, a) : sk_negated(sk_wave_of(SK_SIN, a));
        break;
    case SK_TAN:
        if (sk_passes_turn(a, 0.25) || sk_passes_turn(a, 0.75))
            out.value = sk_any_number();
        out.slope = sk_sum_of(one, sk_square_of(out.value));
        break;
    case SK_ASIN:
    case SK_ACOS:
        out.slope = sk_sum_of(one, sk_negated(sk_square_of(a)));
        out.slope =
            sk_power_of(sk_between(SK_MAX(out.slope.low, 0), SK_MAX(out.slope.high, 0)), -0.5);
        out.slope = function == SK_ASIN ? out.slope : sk_negated(out.slope);
        break;
    case SK_ATAN:
        out.slope = sk_reciprocal_of(sk_sum_of(one, sk_square_of(a)));
        break;
    case SK_ERF:
        out.slope = sk_product_of(sk_exactly(1.1283791670955126),
                                  sk_image_of(SK_EXP, sk_negated(sk_square_of(a)), 0));
        break;
    case SK_TANH:
        out.slope = sk_power_of(sk_image_of(SK_COSH, sk_magnitude_of(a), 0), -2);
        break;
    case SK_SINH:
        out.slope = sk_image_of(SK_COSH, sk_magnitude_of(a), 0);
        break;
    case SK_COSH:
        out.value = sk_image_of(SK_COSH, sk_magnitude_of(a), 0);
        out.slope = sk_image_of(SK_SINH, a, 0);
        break;
    default:
        out.value = sk_any_number();
    }
    return out;
}

/* A function of one operand, and its derivative by that. One that has no rule here gives no bound,
 * so nothing is proved of a formula that calls it. */
SK_APART sk_enclosure sk_enclose_unary(uint32_t function, sk_interval a) {
    const sk_interval rising = sk_between(0, HUGE_VAL), one = sk_exactly(1);
    sk_enclosure out = {sk_image_of(function, a, 0), rising};
    switch (function) {
    case SK_SQUARE:
        out.value = sk_square_of(a);
        out.slope = sk_sum_of(a, a);
        break;
    case SK_ABS:
        out.value = sk_magnitude_of(a);
        out.slope = sk_between(a.low >= 0 ? 1 : -1, a.high > 0 || a.low >= 0 ? 1 : -1);
        break;
    case SK_SQRT:
        out.slope = sk_reciprocal_of(sk_sum_of(out.value, out.value));
        break;
    case SK_RSQRT:
        out.slope = sk_product_of(sk_exactly(-0.5), sk_power_of(a, -1.5));
        break;
    case SK_CBRT:
        out.slope = sk_reciprocal_of(sk_product_of(sk_exactly(3), sk_square_of(out.value)));
        break;
    case SK_EXP:
        out.slope = out.value;
        break;
    case SK_LOG:
    case SK_LOG2:
        out.slope = sk_product_of(sk_reciprocal_of(a),
                                  function == SK_LOG ? one : sk_exactly(1.4426950408889634));
        break;
    case SK_FRAC:
        out.value = floor(a.low) == floor(a.high) ? out.value : sk_between(0, 1);
        out.slope = floor(a.low) == floor(a.high) ? one : sk_any_number();
        break;
    case SK_FLOOR:
    case SK_CEIL:
        break;
    default:
        out = sk_enclose_special(function, a, out.value);
    }
    return out;
}

/* The chain rule, for derivatives by the two operands. */
SK_INLINE sk_interval sk_chained(sk_interval by_a, sk_enclosure a, sk_interval by_b,
                                 sk_enclosure b) {
    return sk_sum_of(sk_product_of(by_a, a.slope), sk_product_of(by_b, b.slope));
}

SK_APART sk_enclosure sk_enclose_power(sk_enclosure a, sk_enclosure b) {
    const double low = b.value.low, high = b.value.high;
    sk_enclosure out = {sk_hull(sk_power_of(a.value, low), sk_power_of(a.value, high)),
                        sk_any_number()};
    const sk_interval lesser =
        sk_hull(sk_power_of(a.value, low - 1), sk_power_of(a.value, high - 1));
    if (low != high && a.value.low < 0)
        out.value = sk_any_number();
    out.slope = sk_chained(sk_product_of(b.value, lesser), a,
                           sk_product_of(out.value, sk_image_of(SK_LOG, a.value, 0)), b);
    return out;
}

SK_INLINE sk_enclosure sk_enclose_least(sk_enclosure a, sk_enclosure b) {
    const sk_enclosure either = {
        sk_between(SK_MIN(a.value.low, b.value.low), SK_MIN(a.value.high, b.value.high)),
        sk_hull(a.slope, b.slope)};
    return a.value.high < b.value.low ? a : b.value.high < a.value.low ? b : either;
}

SK_INLINE sk_enclosure sk_enclose_negative(sk_enclosure a) {
    const sk_enclosure out = {sk_negated(a.value), sk_negated(a.slope)};
    return out;
}

/* For a built-in function of bounded operands. One of one operand ignores `b`. */
SK_APART sk_enclosure sk_enclose(uint32_t function, sk_enclosure a, sk_enclosure b) {
    sk_enclosure out = {sk_any_number(), sk_any_number()};
    if (sk_function_arity(function) == 1) {
        out = sk_enclose_unary(function, a.value);
        out.slope = sk_product_of(out.slope, a.slope);
    } else if (function == SK_ADD || function == SK_SUB) {
        b = function == SK_ADD ? b : sk_enclose_negative(b);
        out.value = sk_sum_of(a.value, b.value);
        out.slope = sk_sum_of(a.slope, b.slope);
    } else if (function == SK_MUL) {
        out.value = sk_product_of(a.value, b.value);
        out.slope = sk_chained(b.value, a, a.value, b);
    } else if ((function == SK_DIV || function == SK_PDIV) &&
               (b.value.low > 0 || b.value.high < 0)) {
        const sk_interval inverse = sk_reciprocal_of(b.value);
        out.value = sk_product_of(a.value, inverse);
        out.slope = sk_product_of(inverse, sk_chained(sk_exactly(1), a, sk_negated(out.value), b));
    } else if (function == SK_POW) {
        out = sk_enclose_power(a, b);
    } else if (function == SK_MINIMUM) {
        out = sk_enclose_least(a, b);
    } else if (function == SK_MAXIMUM) {
        out = sk_enclose_negative(sk_enclose_least(sk_enclose_negative(a), sk_enclose_negative(b)));
    }
    return out;
}

/* Whether a slope is sure to have a direction, which is 1 or -1, or to be 0. */
SK_INLINE bool sk_goes_towards(sk_interval slope, int direction) {
    return direction > 0 ? slope.low >= 0 : slope.high <= 0;
}

#endif
