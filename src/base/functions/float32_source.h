/* The arithmetic of float32.h once more, operation for operation, as statements that are both C and
 * Python. The exports of register listings carry them, since such a program branches on signs, and
 * a language's own exp, an ulp away, could change any digit. Work on bits is done here with exact
 * float64 arithmetic. Tests hold the two to equal bits.
 *
 * A routine may call those above it, f32(), which rounds, and the primitives of
 * model/export/elementary.h. Only that file's code includes this one. */
#ifndef SK_BASE_FUNCTIONS_FLOAT32_SOURCE_H
#define SK_BASE_FUNCTIONS_FLOAT32_SOURCE_H

#include "base/functions.h"

enum { SHARED = SK_FUNCTION_COUNT };

typedef struct {
    uint32_t function; /* that it computes; or SHARED, for a part of several */
    const char *name, *parameters[3];
    const char *lines; /* each sets a new variable, but for the last, which is the value */
} routine;

static const routine routines[] = {
    {SHARED, "clamp", {"x", "least", "most"}, "pick(x < least, least, pick(x > most, most, x))"},
    {SHARED,
     "exp_sum",
     {"given", "low"},
     "x = clamp(given, -104.0, 89.0)\n"
     "n = fma32(x, 1.44269502, 12582912.0) - 12582912.0\n"
     "r = f32(fma32(n, -0.693147182, x) + fma32(n, 1.90465421e-09, low))\n"
     "p = fma32(fma32(fma32(0.00138209667, r, 0.00836867187), r, 0.0416682623), r, 0.166665211)\n"
     "f32(scaled(fma32(fma32(fma32(p, r, 0.49999994), r, 1.0), r, 1.0), n))"},
    {SK_EXP, "exp32", {"x"}, "exp_sum(x, 0.0)"},
    {SHARED,
     "nearest_power",
     {"x"},
     "n = exponent_of(x)\n"
     "pick(scaled(x, -n) < f32(0.707106769), n - 1.0, n)"},
    {SHARED,
     "log_edges",
     {"x", "value"},
     "pick(x < 0.0, NAN, pick(x == 0.0, -HUGE_VAL, pick(x < HUGE_VAL, value, x)))"},
    {SHARED,
     "log_series",
     {"x"},
     "f = scaled(x, -nearest_power(x)) - 1.0\n"
     "p = fma32(fma32(fma32(-0.0762317032, f, 0.129147291), f, -0.132475004), f, 0.141805962)\n"
     "q = fma32(fma32(fma32(p, f, -0.166084304), f, 0.200020134), f, -0.250016093)\n"
     "r = fma32(fma32(q, f, 0.333333254), f, -0.499999881)\n"
     "fma32(f32(r * f), f, f)"},
    {SK_LOG, "log32", {"x"}, "log_edges(x, fma32(nearest_power(x), 0.693147182, log_series(x)))"},
    {SK_LOG2, "log2_32", {"x"}, "log_edges(x, fma32(log_series(x), 1.44269502, nearest_power(x)))"},
    {SK_CBRT,
     "cbrt32",
     {"x"},
     "size = fabs(x)\n"
     "rough = exp32(f32(log32(size) * f32(0.333333343)))\n"
     "root = fma32(f32(f32(size / f32(rough * rough)) - rough), 0.333333343, rough)\n"
     "pick((size > 0.0) & (size < HUGE_VAL), copysign(root, x), x)"},
    {SHARED,
     "pow_of_size",
     {"x", "y"},
     "n = nearest_power(x)\n"
     "f = scaled(x, -n) - 1.0\n"
     "inverse = f32(1.0 / f32(f + 2.0))\n"
     "s = f32(f * inverse)\n"
     "s2 = f32(s * s)\n"
     "s_low = f32(fma32(-s, f, fma32(s, -2.0, f)) * inverse)\n"
     "p = fma32(fma32(fma32(0.242801026, s2, 0.284987628), s2, 0.400009722), s2, 0.666666627)\n"
     "whole = f32(n * f32(0.693147182))\n"
     "head = f32(whole + (s + s))\n"
     "lost = f32(fma32(n, 0.693147182, -whole) + f32(f32(whole - head) + (s + s)))\n"
     "rest = fma32(s_low + s_low, f32(s2 + 1.0), fma32(n, -1.90465421e-09, lost))\n"
     "tail = fma32(f32(p * s2), s, rest)\n"
     "high = log_edges(x, f32(head + tail))\n"
     "product = f32(y * high)\n"
     "low = fma32(y, f32(f32(head - high) + tail), fma32(y, high, -product))\n"
     "exp_sum(product, pick(fabs(product) < 104.0, low, 0.0))"},
    {SK_POW,
     "pow32",
     {"x", "y"},
     "base = fabs(x)\n"
     "size = pick((base == 1.0) & (fabs(y) == HUGE_VAL), 1.0, pow_of_size(base, y))\n"
     "odd = pick((rint(y) == y) & (rint(y * 0.5) != y * 0.5), copysign(size, x), size)\n"
     "value = pick((x < 0.0) & (base < HUGE_VAL) & (rint(y) != y), NAN, odd)\n"
     "pick((x == 1.0) | (y == 0.0), 1.0, value)"},
    {SHARED,
     "wave",
     {"x", "turns", "cosine"},
     "k = turns - 12582912.0 - 0.5 * cosine\n"
     "close = fma32(k, 3.43024902e-15, fma32(k, 8.74227766e-08, fma32(k, -3.14159274, x)))\n"
     "r = pick(x > 131072.0, far_angle(x, cosine), close)\n"
     "r2 = f32(r * r)\n"
     "p = fma32(fma32(2.60514048e-06, r2, -0.000198094407), r2, 0.00833306648)\n"
     "sine = clamp(fma32(f32(fma32(p, r2, -0.166666597) * r2), r, r), -1.0, 1.0)\n"
     "pick((x <= 131072.0) & (fmod(turns, 2.0) == 1.0), -sine, sine)"},
    {SK_SIN,
     "sin32",
     {"x"},
     "copysign(1.0, x) * wave(fabs(x), fma32(fabs(x), 0.318309873, 12582912.0), 0.0)"},
    {SK_COS,
     "cos32",
     {"x"},
     "wave(fabs(x), f32(fma32(fabs(x), 0.318309873, 0.5) + 12582912.0), 1.0)"},
    {SK_TANH,
     "tanh32",
     {"x"},
     "a = fabs(x)\n"
     "a2 = f32(a * a)\n"
     "p = fma32(fma32(fma32(-0.0056922962, a2, 0.0206281673), a2, -0.0537365153), a2, "
     "0.133314058)\n"
     "slight = fma32(f32(fma32(p, a2, -0.333332807) * a2), a, a)\n"
     "large = f32(1.0 - f32(2.0 / f32(exp32(clamp(a + a, 0.0, 20.0)) + 1.0)))\n"
     "copysign(pick(a < 0.625, slight, large), x)"},
    {SK_TAN, "tan32", {"x"}, "f32(sin32(x) / cos32(x))"},
    {SHARED, "complement", {"angle"}, "f32(f32(1.57079637) - f32(angle + f32(4.37113883e-08)))"},
    {SHARED,
     "arc",
     {"a"},
     "z = pick(a > 0.5, f32(f32(1.0 - a) * 0.5), f32(a * a))\n"
     "s = pick(a > 0.5, 2.0 * f32(sqrt(z)), a)\n"
     "p = fma32(fma32(fma32(0.0421584062, z, 0.0241847392), z, 0.0454691537), z, 0.0749530941)\n"
     "fma32(f32(fma32(p, z, 0.166667521) * z), s, s)"},
    {SK_ASIN,
     "asin32",
     {"x"},
     "angle = arc(fabs(x))\n"
     "copysign(pick(fabs(x) > 0.5, complement(angle), angle), x)"},
    {SK_ACOS,
     "acos32",
     {"x"},
     "angle = arc(fabs(x))\n"
     "steep = pick(x < 0.0, 2.0 * complement(0.5 * angle), angle)\n"
     "pick(fabs(x) > 0.5, steep, complement(copysign(angle, x)))"},
    {SK_ATAN,
     "atan32",
     {"x"},
     "a = fabs(x)\n"
     "t = pick(a > 1.0, f32(1.0 / a), a)\n"
     "t2 = f32(t * t)\n"
     "p = fma32(fma32(0.00292032817, t2, -0.0163664296), t2, 0.0432093292)\n"
     "q = fma32(fma32(fma32(p, t2, -0.0755198896), t2, 0.106658921), t2, -0.142110243)\n"
     "angle = fma32(f32(fma32(fma32(q, t2, 0.199937686), t2, -0.333331525) * t2), t, t)\n"
     "copysign(pick(a > 1.0, complement(angle), angle), x)"},
    {SK_ERF,
     "erf32",
     {"x"},
     "a = clamp(fabs(x), 0.0, 4.0)\n"
     "a2 = f32(a * a)\n"
     "t = f32(a - 1.0)\n"
     "p = fma32(fma32(7.80690316e-05, a2, -0.00079978531), a2, 0.0051871622)\n"
     "q = fma32(fma32(fma32(p, a2, -0.0268533472), a2, 0.112835787), a2, -0.37612626)\n"
     "slight = fma32(fma32(q, a2, 0.128379166), a, a)\n"
     "r = fma32(fma32(0.000102150392, t, -0.00151953113), t, 0.00949592888)\n"
     "s = fma32(fma32(fma32(r, t, -0.0412829556), t, -0.843168318), t, -2.63896298)\n"
     "copysign(pick(a < 1.0, slight, f32(1.0 - exp32(fma32(s, t, -1.84960556)))), x)"},
    {SHARED,
     "half_exp",
     {"a"},
     "f32(exp32(pick(a > 88.0, f32(a - 3.0), a)) * pick(a > 88.0, f32(10.0427685), 0.5))"},
    {SK_SINH,
     "sinh32",
     {"x"},
     "a = fabs(x)\n"
     "a2 = f32(a * a)\n"
     "half = half_exp(a)\n"
     "p = fma32(fma32(2.78221341e-06, a2, 0.000198428956), a2, 0.00833331048)\n"
     "slight = fma32(f32(fma32(p, a2, 0.166666672) * a2), a, a)\n"
     "copysign(pick(a < 1.0, slight, f32(half - f32(0.25 / half))), x)"},
    {SK_COSH,
     "cosh32",
     {"x"},
     "half = half_exp(fabs(x))\n"
     "f32(half + f32(0.25 / half))"}};

#endif
