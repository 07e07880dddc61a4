/* exp, log, pow, sin and the like in float32, written once from the operations in base/lanes.h, so
 * that they give the same bits on every CPU and GPU. Special values follow C. docs/determinism.md
 * has the errors.
 *
 * The polynomials are minimax fits of the relative error, rounded to float32 term by term. A NaN's
 * bits differ between machines: they are read here only where the result is NaN anyway. */
#ifndef SK_BASE_FUNCTIONS_FLOAT32_H
#define SK_BASE_FUNCTIONS_FLOAT32_H

#include "base/lanes.h"

/* Adding this rounds a float below 2^22 to a whole number, and leaves it in the low bits. */
#define SK_ROUNDER 0x1.8p23f
#define SK_ROUNDER_BITS 0x4B400000u

#define SK_LN2_HIGH 0.693147182f
#define SK_LN2_LOW (-1.90465421e-09f)

/* One step of Horner's rule. */
SK_INLINE sk_real sk_horner(sk_real sum, sk_real x, float term) {
    return sk_fma(sum, x, sk_splat(term));
}

/* c + x * factor */
SK_INLINE sk_real sk_add_scaled(sk_real c, sk_real x, float factor) {
    return sk_fma(x, sk_splat(factor), c);
}

/* exp(x + low), where `low` is what rounding took from x. */
SK_INLINE sk_real sk_exp_sum(sk_real x, sk_real low) {
    x = sk_min(sk_splat(89.0f), sk_max(sk_splat(-104.0f), x));
    const sk_real rounded = sk_add_scaled(sk_splat(SK_ROUNDER), x, 1.44269502f);
    const sk_real n = rounded - SK_ROUNDER;
    const sk_real r = sk_add_scaled(x, n, -SK_LN2_HIGH) + sk_add_scaled(low, n, -SK_LN2_LOW);
    sk_real p = sk_horner(sk_splat(0.00138209667f), r, 0.00836867187f);
    p = sk_horner(p, r, 0.0416682623f);
    p = sk_horner(p, r, 0.166665211f);
    p = sk_horner(p, r, 0.49999994f);
    p = sk_horner(sk_horner(p, r, 1.0f), r, 1.0f);
    /* 2^n goes in as two factors, each a normal float, so that the ends of the range round once. */
    const sk_word exponents = sk_word_of(rounded) - SK_ROUNDER_BITS + 2 * 127u;
    const sk_word half = exponents >> 1;
    return p * sk_real_of(half << 23) * sk_real_of((exponents - half) << 23);
}

SK_INLINE sk_real sk_exp(sk_real x) { return sk_exp_sum(x, sk_splat(0.0f)); }

/* Writes a positive, finite x as 2^exponent * (1 + f), with 1 + f in [sqrt(1/2), sqrt(2)). */
SK_INLINE sk_real sk_log_reduce(sk_real x, sk_real *exponent) {
    const uint32_t root_half = 0x3F3504F3u;
    const sk_mask denormal = x < 0x1p-126f;
    const sk_word bits =
        sk_word_of(sk_select(denormal, x * 0x1p24f, x)) + (0x3F800000u - root_half);
    const sk_real biased = sk_real_of((bits >> 23) + SK_ROUNDER_BITS);
    *exponent =
        biased - sk_select(denormal, sk_splat(SK_ROUNDER + 151.0f), sk_splat(SK_ROUNDER + 127.0f));
    return sk_real_of((bits & 0x007FFFFFu) + root_half) - 1.0f;
}

/* `value` where x is positive and finite; elsewhere log(x). */
SK_INLINE sk_real sk_log_edges(sk_real x, sk_real value) {
    value = sk_select(x < INFINITY, value, x);
    value = sk_select(x == 0.0f, sk_splat(-INFINITY), value);
    return sk_select(x < 0.0f, sk_splat(NAN), value);
}

/* log(1 + f), for an f from sk_log_reduce(). */
SK_INLINE sk_real sk_log_series(sk_real f) {
    sk_real p = sk_horner(sk_splat(-0.0762317032f), f, 0.129147291f);
    p = sk_horner(p, f, -0.132475004f);
    p = sk_horner(p, f, 0.141805962f);
    p = sk_horner(p, f, -0.166084304f);
    p = sk_horner(p, f, 0.200020134f);
    p = sk_horner(p, f, -0.250016093f);
    p = sk_horner(p, f, 0.333333254f);
    p = sk_horner(p, f, -0.499999881f);
    return sk_fma(p * f, f, f);
}

SK_INLINE sk_real sk_log(sk_real x) {
    sk_real exponent;
    const sk_real f = sk_log_reduce(x, &exponent);
    return sk_log_edges(x, sk_add_scaled(sk_log_series(f), exponent, SK_LN2_HIGH));
}

SK_APART sk_real sk_log2(sk_real x) {
    sk_real exponent;
    const sk_real f = sk_log_reduce(x, &exponent);
    return sk_log_edges(x, sk_add_scaled(exponent, sk_log_series(f), 1.44269502f));
}

/* 1 / x, correctly rounded, for an x near 2. This is nvcc's own way, without its branch for extreme
 * values, which would keep rows from being worked on together. */
SK_INLINE sk_real sk_plain_reciprocal(sk_real x) {
#ifdef __CUDACC__
    float rough;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(rough) : "f"(x));
    return fmaf(rough, fmaf(-x, rough, 1.0f), rough);
#else
    return 1.0f / x;
#endif
}

/* log(x) as a float and a correction, good to about 30 bits, for x >= 0. */
SK_INLINE sk_real sk_log_sum(sk_real x, sk_real *low) {
    sk_real exponent;
    const sk_real f = sk_log_reduce(x, &exponent);
    /* log(1 + f) = 2 atanh(s), where s = f / (2 + f). */
    const sk_real inverse = sk_plain_reciprocal(f + 2.0f);
    const sk_real s = f * inverse, s2 = s * s;
    const sk_real s_low = sk_fma(-s, f, sk_add_scaled(f, s, -2.0f)) * inverse;
    sk_real p = sk_horner(sk_splat(0.242801026f), s2, 0.284987628f);
    p = sk_horner(p, s2, 0.400009722f);
    p = sk_horner(p, s2, 0.666666627f);
    const sk_real whole = exponent * SK_LN2_HIGH, head = whole + (s + s);
    sk_real tail = sk_add_scaled(-whole, exponent, SK_LN2_HIGH) + ((whole - head) + (s + s));
    tail = sk_add_scaled(tail, exponent, SK_LN2_LOW);
    tail = sk_fma(s_low + s_low, s2 + 1.0f, tail);
    tail = sk_fma(p * s2, s, tail);
    const sk_real high = head + tail;
    *low = (head - high) + tail;
    return sk_log_edges(x, high);
}

/* x rounded to a whole number, for x >= 0. */
SK_INLINE sk_real sk_nearest_whole(sk_real x) {
    return sk_select(x < 0x1p23f, (x + 0x1p23f) - 0x1p23f, x);
}

SK_INLINE sk_real sk_floor(sk_real x) {
    const sk_real near = sk_flip(sk_nearest_whole(sk_abs(x)), sk_sign(x));
    return sk_select(near > x, near - 1.0f, near);
}

/* One step of Newton's method makes the roots of cubes exact. */
SK_APART sk_real sk_cbrt(sk_real x) {
    const sk_real size = sk_abs(x), rough = sk_exp(sk_log(size) * 0.333333343f);
    const sk_real root = sk_add_scaled(rough, size / (rough * rough) - rough, 0.333333343f);
    return sk_select((size > 0.0f) & (size < INFINITY), sk_flip(root, sk_sign(x)), x);
}

SK_INLINE sk_real sk_pow(sk_real x, sk_real y) {
    const sk_real base = sk_abs(x), power = sk_abs(y), half = power * 0.5f;
    sk_real log_low;
    const sk_real log_high = sk_log_sum(base, &log_low), product = y * log_high;
    const sk_real low = sk_fma(y, log_low, sk_fma(y, log_high, -product));
    sk_real value = sk_exp_sum(product, sk_select(sk_abs(product) < 104.0f, low, sk_splat(0.0f)));
    value = sk_select((base == 1.0f) & (power == INFINITY), base, value);
    const sk_real whole = sk_nearest_whole(power), whole_half = sk_nearest_whole(half);
    const sk_mask odd = (whole == power) & (whole_half != half);
    value = sk_select(odd, sk_flip(value, sk_sign(x)), value);
    const sk_mask complex_result = (x < 0.0f) & (base < INFINITY) & (whole != power);
    value = sk_select(complex_result, sk_splat(NAN), value);
    return sk_select((x == 1.0f) | (y == 0.0f), sk_splat(1.0f), value);
}

/* sin(r), for |r| up to a little over pi/2. It may be just over 1. */
SK_INLINE sk_real sk_sine_series(sk_real r) {
    const sk_real r2 = r * r;
    sk_real p = sk_horner(sk_splat(2.60514048e-06f), r2, -0.000198094407f);
    p = sk_horner(p, r2, 0.00833306648f);
    p = sk_horner(p, r2, -0.166666597f);
    return sk_fma(p * r2, r, r);
}

SK_INLINE sk_real sk_clamp_sine(sk_real sine) {
    return sk_min(sk_splat(1.0f), sk_max(sk_splat(-1.0f), sine));
}

/* Below this, pi in three floats is enough to reduce an angle. */
#define SK_NEAR_ANGLE 0x1p17f

/* For x in [0, SK_NEAR_ANGLE], x = k pi + r, where k is whole for the sine and half less than whole
 * for the cosine. This gives the whole number, plus SK_ROUNDER. */
SK_INLINE sk_real sk_half_turns(sk_real x, bool cosine) {
    return cosine ? sk_horner(x, sk_splat(0.318309873f), 0.5f) + SK_ROUNDER
                  : sk_add_scaled(sk_splat(SK_ROUNDER), x, 0.318309873f);
}

/* Gives that r, from the result of sk_half_turns(). */
SK_INLINE sk_real sk_rest_of_turn(sk_real x, sk_real turns, bool cosine) {
    /* SK_ROUNDER + 0.5 is no float, but it is this product. */
    const sk_real k =
        cosine ? sk_add_scaled(turns, sk_splat(25.0f), -503316.5f) : turns - SK_ROUNDER;
    sk_real r = sk_add_scaled(x, k, -3.14159274f);
    r = sk_add_scaled(r, k, 8.74227766e-08f);
    return sk_add_scaled(r, k, 3.43024902e-15f);
}

/* For x above SK_NEAR_ANGLE: an angle within pi/2 of zero whose sine is sin(x), or cos(x). This is
 * Payne and Hanek's reduction: only a window of the bits of 1 / (2 pi) affects x's phase. */
SK_RARE float sk_far_angle(float x, bool cosine) {
    if (!(x < INFINITY))
        return NAN;
    const uint32_t bits = sk_float_bits(x), first = (bits >> 23) - 150 + 64, shift = first % 64;
    const uint64_t turns[] = {0, 0x28BE60DB9391054Au, 0x7F09D5F47D4D3770u, 0x36D8A5664F10E410u};
    const uint64_t a = first < 64 ? turns[0] : first < 128 ? turns[1] : turns[2];
    const uint64_t b = first < 64 ? turns[1] : first < 128 ? turns[2] : turns[3];
    const uint64_t c = first < 64 ? turns[2] : first < 128 ? turns[3] : 0;
    const uint64_t high = a << shift | b >> 1 >> (63 - shift);
    const uint64_t low = (b << shift | c >> 1 >> (63 - shift)) >> 32;
    const uint64_t mantissa = (bits & 0x007FFFFFu) | 0x00800000u, quarter = (uint64_t)1 << 62;
    const uint64_t phase = mantissa * high + (mantissa * low >> 32) + (cosine ? quarter : 0);
    const float r = (float)((double)(int64_t)(phase << 1) * (3.14159265358979323846 * 0x1p-64));
    return (phase + quarter) >> 63 ? -r : r;
}

/* sin(x), or cos(x). */
SK_INLINE sk_real sk_wave(sk_real x, bool cosine) {
    const sk_real angle = sk_abs(x);
    const sk_mask far = angle > SK_NEAR_ANGLE;
    const sk_real turns = sk_half_turns(angle, cosine);
    sk_real value = sk_flip(sk_clamp_sine(sk_sine_series(sk_rest_of_turn(angle, turns, cosine))),
                            sk_word_of(turns) << 31);
    if (sk_any(far)) {
        sk_real r = angle;
        for (int i = 0; i < SK_LANES; i++)
            if (SK_LANE(far, i))
                SK_LANE(r, i) = sk_far_angle(SK_LANE(angle, i), cosine);
        value = sk_select(far, sk_clamp_sine(sk_sine_series(r)), value);
    }
    return cosine ? value : sk_flip(value, sk_sign(x));
}

SK_INLINE sk_real sk_tanh(sk_real x) {
    const sk_real a = sk_abs(x), a2 = a * a;
    sk_real p = sk_horner(sk_splat(-0.0056922962f), a2, 0.0206281673f);
    p = sk_horner(p, a2, -0.0537365153f);
    p = sk_horner(p, a2, 0.133314058f);
    p = sk_horner(p, a2, -0.333332807f);
    /* tanh rounds to 1 before 10; the cap keeps the division off a GPU's slow path. */
    const sk_real large = 1.0f - 2.0f / (sk_exp(sk_min(sk_splat(20.0f), a + a)) + 1.0f);
    return sk_flip(sk_select(a < 0.625f, sk_fma(p * a2, a, a), large), sk_sign(x));
}

SK_APART sk_real sk_tan(sk_real x) { return sk_wave(x, false) / sk_wave(x, true); }

/* Numbers the intervals between the poles of tan. */
SK_INLINE sk_real sk_tan_branch(sk_real x) { return sk_floor(x * 0.318309873f + 0.5f); }

/* pi / 2 - angle */
SK_INLINE sk_real sk_complement(sk_real angle) { return 1.57079637f - (angle + 4.37113883e-08f); }

/* For a >= 0: asin(a) up to 1/2, and above that acos(a), which is 2 asin(sqrt((1 - a) / 2)). */
SK_INLINE sk_real sk_arc(sk_real a) {
    const sk_mask steep = a > 0.5f;
    const sk_real z = sk_select(steep, (1.0f - a) * 0.5f, a * a);
    const sk_real s = sk_select(steep, 2.0f * sk_sqrt(z), a);
    sk_real p = sk_horner(sk_splat(0.0421584062f), z, 0.0241847392f);
    p = sk_horner(p, z, 0.0454691537f);
    p = sk_horner(p, z, 0.0749530941f);
    p = sk_horner(p, z, 0.166667521f);
    return sk_fma(p * z, s, s);
}

SK_APART sk_real sk_asin(sk_real x) {
    const sk_real a = sk_abs(x), arc = sk_arc(a);
    return sk_flip(sk_select(a > 0.5f, sk_complement(arc), arc), sk_sign(x));
}

SK_APART sk_real sk_acos(sk_real x) {
    const sk_real a = sk_abs(x), arc = sk_arc(a);
    const sk_real steep = sk_select(x < 0.0f, 2.0f * sk_complement(0.5f * arc), arc);
    return sk_select(a > 0.5f, steep, sk_complement(sk_flip(arc, sk_sign(x))));
}

SK_APART sk_real sk_atan(sk_real x) {
    const sk_real a = sk_abs(x), t = sk_select(a > 1.0f, 1.0f / a, a), t2 = t * t;
    sk_real p = sk_horner(sk_splat(0.00292032817f), t2, -0.0163664296f);
    p = sk_horner(p, t2, 0.0432093292f);
    p = sk_horner(p, t2, -0.0755198896f);
    p = sk_horner(p, t2, 0.106658921f);
    p = sk_horner(p, t2, -0.142110243f);
    p = sk_horner(p, t2, 0.199937686f);
    p = sk_horner(p, t2, -0.333331525f);
    const sk_real angle = sk_fma(p * t2, t, t);
    return sk_flip(sk_select(a > 1.0f, sk_complement(angle), angle), sk_sign(x));
}

SK_APART sk_real sk_erf(sk_real x) {
    /* erf rounds to 1 before 4. */
    const sk_real a = sk_min(sk_splat(4.0f), sk_abs(x)), a2 = a * a, t = a - 1.0f;
    sk_real p = sk_horner(sk_splat(7.80690316e-05f), a2, -0.00079978531f);
    p = sk_horner(p, a2, 0.0051871622f);
    p = sk_horner(p, a2, -0.0268533472f);
    p = sk_horner(p, a2, 0.112835787f);
    p = sk_horner(p, a2, -0.37612626f);
    p = sk_horner(p, a2, 0.128379166f);
    /* From 1 on, q is log(1 - erf(a)). */
    sk_real q = sk_horner(sk_splat(0.000102150392f), t, -0.00151953113f);
    q = sk_horner(q, t, 0.00949592888f);
    q = sk_horner(q, t, -0.0412829556f);
    q = sk_horner(q, t, -0.843168318f);
    q = sk_horner(q, t, -2.63896298f);
    q = sk_horner(q, t, -1.84960556f);
    return sk_flip(sk_select(a < 1.0f, sk_fma(p, a, a), 1.0f - sk_exp(q)), sk_sign(x));
}

/* exp(a) / 2 for a >= 0, which is finite a little further than exp(a) is. */
SK_INLINE sk_real sk_half_exp(sk_real a) {
    const sk_mask huge = a > 88.0f;
    return sk_exp(sk_select(huge, a - 3.0f, a)) *
           sk_select(huge, sk_splat(10.0427685f), sk_splat(0.5f));
}

SK_APART sk_real sk_sinh(sk_real x) {
    const sk_real a = sk_abs(x), a2 = a * a, half = sk_half_exp(a);
    sk_real p = sk_horner(sk_splat(2.78221341e-06f), a2, 0.000198428956f);
    p = sk_horner(p, a2, 0.00833331048f);
    p = sk_horner(p, a2, 0.166666672f);
    return sk_flip(sk_select(a < 1.0f, sk_fma(p * a2, a, a), half - 0.25f / half), sk_sign(x));
}

SK_APART sk_real sk_cosh(sk_real x) {
    const sk_real half = sk_half_exp(sk_abs(x));
    return half + 0.25f / half;
}

#endif
