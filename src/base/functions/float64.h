/* The built-in functions in float64, for either engine. Include base/precise.h, and not this.
 *
 * The polynomials are Taylor's, unless they say otherwise, cut where the next term is below a tenth
 * of an ulp. There is no fma: where the compiler may not assume the instruction, it is a call. */
#ifndef SK_BASE_FUNCTIONS_FLOAT64_H
#define SK_BASE_FUNCTIONS_FLOAT64_H

#include "base/functions.h"
#include "base/power.h"

#define NOT_A_NUMBER ((double)NAN)

/* Adding this rounds a double below 2^51 to a whole number, and leaves it in the low bits. */
static const double rounder = 0x1.8p52;

/* The first part has 42 bits, so that its product with any exponent is exact. */
static const double ln2_high = 0x1.62e42fefa38p-1, ln2_low = 0x1.ef35793c7673p-45;

/* A number, and what rounding took from it. */
typedef struct {
    double high, low;
} pair;

SK_INLINE uint64_t bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

SK_INLINE double from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

SK_INLINE double power_of_two(int exponent) { return from_bits((uint64_t)(exponent + 1023) << 52); }

/* Changes the sign if the top bit of `sign` is set. */
SK_INLINE double flip(double value, uint64_t sign) {
    return from_bits(bits_of(value) ^ (sign & (uint64_t)1 << 63));
}

/* For |a| >= |b|, or a = 0. */
SK_INLINE pair exact_sum(double a, double b) {
    const double sum = a + b;
    return (pair){sum, (a - sum) + b};
}

SK_INLINE pair halves(double x) {
    const double spread = x * (0x1p27 + 1), high = spread - (spread - x);
    return (pair){high, x - high};
}

/* Dekker's product. */
SK_INLINE pair exact_product(double a, double b) {
    const pair x = halves(a), y = halves(b);
    const double product = a * b;
    return (pair){product,
                  (x.high * y.high - product) + x.high * y.low + x.low * y.high + x.low * y.low};
}

/* The sum of terms[i] * x^i, for an even count, as two chains that a processor runs at once. */
SK_INLINE double polynomial(double x, const double *terms, int count) {
    const double square = x * x;
    double even = terms[count - 2], odd = terms[count - 1];
    SK_UNROLLED for (int i = count - 4; i >= 0; i -= 2) {
        even = even * square + terms[i];
        odd = odd * square + terms[i + 1];
    }
    return even + x * odd;
}

/* Writes exp(x + low) as 2^exponent * (1 + the result), for |x| below 1000. */
SK_INLINE double exp_reduce(double x, double low, int *exponent) {
    static const double terms[] = {1.0 / 2,        1.0 / 6,         1.0 / 24,
                                   1.0 / 120,      1.0 / 720,       1.0 / 5040,
                                   1.0 / 40320,    1.0 / 362880,    1.0 / 3628800,
                                   1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800};
    const double whole = (x * 0x1.71547652b82fep0 + rounder) - rounder;
    const double r = (x - whole * ln2_high) + (low - whole * ln2_low);
    *exponent = (int)whole;
    return r + r * r * polynomial(r, terms, SK_LENGTH(terms));
}

SK_INLINE double exp_sum(double x, double low) {
    if (!(fabs(x) < 1000))
        return x < 0 ? 0 : x * HUGE_VAL;
    int exponent;
    const double value = 1 + exp_reduce(x, low, &exponent);
    /* Two factors, each a normal number, so that the ends of the range round once. */
    return value * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2);
}

SK_INLINE double sk_exp64(double x) { return exp_sum(x, 0); }

SK_INLINE double sk_tanh64(double x) {
    if (!(fabs(x) < 20))
        return isnan(x) ? x : flip(1, bits_of(x));
    int exponent;
    const double part = exp_reduce(2 * fabs(x), 0, &exponent), scale = power_of_two(exponent);
    const double rise = part * scale + (scale - 1);
    return flip(rise / (rise + 2), bits_of(x));
}

/* Writes a positive, finite x as 2^exponent * (1 + the result), within sqrt(1/2) and sqrt(2). */
SK_INLINE double log_reduce(double x, double *exponent) {
    const uint64_t root_half = 0x3FE6A09E667F3BCDu, fraction = ((uint64_t)1 << 52) - 1;
    const bool denormal = x < 0x1p-1022;
    const uint64_t bits = bits_of(denormal ? x * 0x1p54 : x) + (bits_of(1) - root_half);
    *exponent = (int)(bits >> 52) - (denormal ? 1023 + 54 : 1023);
    return from_bits((bits & fraction) + root_half) - 1;
}

/* log(1 + f) = 2 atanh(s) = s * (2 + this), where s = f / (2 + f). */
SK_INLINE double log_series(double s) {
    static const double terms[] = {2.0 / 3,  2.0 / 5,  2.0 / 7,  2.0 / 9,  2.0 / 11, 2.0 / 13,
                                   2.0 / 15, 2.0 / 17, 2.0 / 19, 2.0 / 21, 2.0 / 23, 2.0 / 25};
    return s * s * polynomial(s * s, terms, SK_LENGTH(terms));
}

SK_INLINE double sk_log64(double x) {
    if (!(x > 0 && x < HUGE_VAL))
        return x == 0 ? -HUGE_VAL : x < 0 ? NOT_A_NUMBER : x;
    double exponent;
    const double f = log_reduce(x, &exponent), s = f / (2 + f);
    /* 2s = f - sf, which leaves the exact f as the largest term. */
    return exponent * ln2_high + (f + (exponent * ln2_low - s * (f - log_series(s))));
}

/* log(x) as a pair, good to about 58 bits, for a positive, finite x. */
SK_INLINE pair long_logarithm(double x) {
    double exponent;
    const double f = log_reduce(x, &exponent), inverse = 1 / (2 + f), s = f * inverse;
    const pair product = exact_product(s, f);
    const double s_low = ((f - 2 * s) - product.high - product.low) * inverse;
    const pair head = exact_sum(exponent * ln2_high, 2 * s);
    const double tail = head.low + exponent * ln2_low + 2 * s_low * (1 + s * s);
    return exact_sum(head.high, tail + s * log_series(s));
}

/* For x that is not negative and not 1, and y that is not 0. Neither is NaN. */
SK_INLINE double positive_power(double x, double y) {
    if (x == 0 || x == HUGE_VAL || fabs(y) > 0x1p70)
        return (x > 1) == (y > 0) ? HUGE_VAL : 0;
    if (y == 0.5)
        return sqrt(x);
    const pair log_x = long_logarithm(x), product = exact_product(y, log_x.high);
    return exp_sum(product.high, product.low + y * log_x.low);
}

SK_INLINE double sk_pow64(double x, double y) {
    if (y == 0 || y == 1 || y == 2 || y == 3 || y == 4)
        return sk_whole_power(x, (uint32_t)y);
    if (x == 1 || y == -1)
        return 1 / x;
    if (isnan(x) || isnan(y))
        return NOT_A_NUMBER;
    const double size = fabs(x) == 1 ? 1 : positive_power(fabs(x), y);
    if (!signbit(x))
        return size;
    if (floor(y) != y)
        return x == 0 || x == -HUGE_VAL ? size : NOT_A_NUMBER;
    return floor(y / 2) == y / 2 ? size : -size;
}

/* Payne and Hanek's reduction, for a finite x of 2^20 or more: only a window of the bits of
 * 1 / (2 pi) affects its phase. */
SK_RARE double far_reduce(double x, uint64_t *quadrant) {
    static const uint64_t turns[] = {
        0x0000000000000000u, 0x28BE60DB9391054Au, 0x7F09D5F47D4D3770u, 0x36D8A5664F10E410u,
        0x7F9458EAF7AEF158u, 0x6DC91B8E909374B8u, 0x01924BBA82746487u, 0x3F877AC72C4A69CFu,
        0xBA208D7D4BAED121u, 0x3A671C09AD17DF90u, 0x4E64758E60D4CE7Du, 0x272117E2EF7E4A0Eu,
        0xC7FE25FFF7816603u, 0xFBCBC462D6829B47u, 0xDB4D9FB3C9F2C26Du, 0xD3D18FD9A797FA8Bu,
        0x5D49EEB1FAF97C5Eu, 0xCF41CE7DE294A4BAu, 0x9AFED7EC47E35742u, 0x1580CC11BF1EDAEAu};
    const uint64_t bits = bits_of(x), lead = (uint64_t)1 << 52;
    const uint64_t first = (bits >> 52) - 1075 + 64, shift = first % 64;
    const __uint128_t mantissa = (bits & (lead - 1)) | lead;
    const uint64_t *words = turns + first / 64;
    uint64_t window[3];
    for (int i = 0; i < 3; i++)
        window[i] = words[i] << shift | words[i + 1] >> 1 >> (63 - shift);
    const __uint128_t phase =
        (mantissa * window[0] << 64) + mantissa * window[1] + (mantissa * window[2] >> 64);
    *quadrant = (uint64_t)((phase + ((__uint128_t)1 << 125)) >> 126);
    return (double)(__int128_t)(phase << 2) * 0x1.921fb54442d18p-128;
}

/* Writes x >= 0 as quadrant * pi / 2 + the result. Only the quadrant's low two bits are given. */
SK_INLINE double wave_reduce(double x, uint64_t *quadrant) {
    if (x >= 0x1p20)
        return far_reduce(x, quadrant);
    const double rounded = x * 0x1.45f306dc9c883p-1 + rounder, k = rounded - rounder;
    *quadrant = bits_of(rounded);
    /* The first three parts of pi / 2 have 33 bits each, so that these products are exact. */
    const double r = (x - k * 0x1.921fb544p0) - k * 0x1.0b4611a6p-34;
    return (r - k * 0x1.3198a2ep-69) - k * 0x1.b839a252049c1p-104;
}

SK_INLINE double sk_wave64(double x, bool cosine) {
    static const double terms[2][8] = {{-1.0 / 6, 1.0 / 120, -1.0 / 5040, 1.0 / 362880,
                                        -1.0 / 39916800, 1.0 / 6227020800, -1.0 / 1307674368000,
                                        1.0 / 355687428096000},
                                       {-1.0 / 2, 1.0 / 24, -1.0 / 720, 1.0 / 40320, -1.0 / 3628800,
                                        1.0 / 479001600, -1.0 / 87178291200, 1.0 / 20922789888000}};
    if (!(fabs(x) < HUGE_VAL))
        return NOT_A_NUMBER;
    uint64_t quadrant;
    const double r = wave_reduce(fabs(x), &quadrant), leads[2] = {r, 1};
    quadrant += cosine;
    /* Tables choose between the sine's series and the cosine's, since no branch could be predicted.
     */
    const double lead = leads[quadrant & 1];
    const double value = lead + lead * (r * r) * polynomial(r * r, terms[quadrant & 1], 8);
    return flip(value, quadrant << 62 ^ (cosine ? 0 : bits_of(x)));
}

SK_INLINE double sk_log2_64(double x) {
    if (!(x > 0 && x < HUGE_VAL))
        return sk_log64(x);
    double exponent;
    const double f = log_reduce(x, &exponent);
    return exponent + sk_log64(1 + f) * 0x1.71547652b82fep0;
}

/* As sk_cbrt(). */
SK_APART double sk_cbrt64(double x) {
    const double size = fabs(x);
    if (!(size > 0 && size < HUGE_VAL))
        return x;
    const double rough = exp_sum(sk_log64(size) / 3, 0);
    return flip(rough + (size / (rough * rough) - rough) / 3, bits_of(x));
}

SK_APART double sk_tan64(double x) { return sk_wave64(x, false) / sk_wave64(x, true); }

SK_APART double sk_atan64(double x) {
    static const double terms[] = {-1.0 / 3,  1.0 / 5,   -1.0 / 7,  1.0 / 9,   -1.0 / 11,
                                   1.0 / 13,  -1.0 / 15, 1.0 / 17,  -1.0 / 19, 1.0 / 21,
                                   -1.0 / 23, 1.0 / 25,  -1.0 / 27, 1.0 / 29,  -1.0 / 31,
                                   1.0 / 33,  -1.0 / 35, 1.0 / 37,  -1.0 / 39, 1.0 / 41};
    /* The angle is so many eighths of a turn, and atan(t), where |t| is at most tan(pi / 8). */
    const double size = fabs(x);
    const int eighths = (size > 0.4142135623730951) + (size > 2.414213562373095);
    const double t = eighths == 0 ? size : eighths == 1 ? (size - 1) / (size + 1) : -1 / size;
    const double rest = t * (t * t) * polynomial(t * t, terms, SK_LENGTH(terms));
    return flip(eighths * 0x1.921fb54442d18p-1 + (t + (rest + eighths * 0x1.1a62633145c07p-55)),
                bits_of(x));
}

SK_APART double sk_erf64(double x) {
    /* Of erf(x) / x - 1, in x^2. */
    static const double near_terms[] = {
        0.1283791670955126,      -0.37612638903183754,    0.11283791670955126,
        -0.026866170645131252,   0.005223977625442188,    -0.0008548327023450853,
        0.00012055332981789664,  -1.492565035840625e-05,  1.6462114365889248e-06,
        -1.6365844691234924e-07, 1.4807192815879218e-08,  -1.2290555301717928e-09,
        9.422759064650411e-11,   -6.7113668551641105e-12, 4.4632242632864775e-13,
        -2.7835162072109215e-14, 1.6342614095367152e-15,  -9.063970842808673e-17};
    /* Chebyshev's approximation of (1 - erf(x)) exp(x^2) from 1 to 6, in (x - 2.5) / (x + 2.5). */
    static const double far_terms[] = {
        0.21080636406114356,     -0.3717367339489732,     0.251713193217456,
        -0.12503305237885554,    0.0399225390747838,      -0.0039937011641469865,
        -0.002642365927759658,   0.0008759154019168855,   0.00022837955896605415,
        -0.00012887649615317198, -3.4172229273553035e-05, 1.8609712314617464e-05,
        7.484801178526281e-06,   -2.2842173094341345e-06, -1.562525850774316e-06,
        8.134380709229634e-08};
    const double size = fabs(x);
    if (size < 1)
        return x + x * polynomial(x * x, near_terms, SK_LENGTH(near_terms));
    if (!(size < 6))
        return isnan(x) ? x : flip(1, bits_of(x));
    const double scaled = polynomial((size - 2.5) / (size + 2.5), far_terms, SK_LENGTH(far_terms));
    return flip(1 - scaled * exp_sum(-x * x, 0), bits_of(x));
}

SK_APART double sk_hyperbolic64(double x, bool cosine) {
    const uint64_t sign = cosine ? 0 : bits_of(x);
    if (!(fabs(x) < 1000))
        return flip(fabs(x) * HUGE_VAL, sign);
    int exponent;
    const double part = exp_reduce(fabs(x), 0, &exponent);
    if (!cosine && exponent < 4) {
        const double scale = power_of_two(exponent), rise = part * scale + (scale - 1);
        return flip((rise + rise / (rise + 1)) / 2, sign);
    }
    /* Half of exp(|x|) is finite a little further than the whole. */
    const double half =
        (1 + part) * power_of_two(exponent / 2 - 1) * power_of_two(exponent - exponent / 2);
    return flip(half + (cosine ? 0.25 : -0.25) / half, sign);
}

#define SK_FLOAT64_CASE(id, name, operands, price, traits, float32, float64, ...)                  \
    case id:                                                                                       \
        return float64;

SK_INLINE double apply(uint32_t function, double a, double b) {
    switch (function) { SK_FUNCTIONS(SK_FLOAT64_CASE) }
    return NOT_A_NUMBER;
}

#endif
