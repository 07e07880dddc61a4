/* The built-in functions, one row each. The engines, the compiler, the fitting of constants, the
 * simplifier and the exports all expand this table. docs/contributing.md walks through a new row.
 *
 *     X(identifier, name, operands, price, traits,
 *       float32 value, float64 value,
 *       range,
 *       helper, slopes,
 *       exports...)
 *
 * price    What one node adds to a formula's description length, in nats: see base/prices.h.
 * traits   Any of sk_trait, or 0.
 * values   Expressions of the operands `a` and `b`. Longer arithmetic is in float32.h and
 * float64.h. range    For interval arithmetic, where `a` and `b` are ranges: see base/ranges.h.
 * helper   One more call that the slopes need, whose result they read as `help`: see base/slopes.h.
 * slopes   The derivatives by the operands. They may also read the function's `value`.
 * exports  Optional fields of sk_function_exports: see model/export/spellings.h.
 *
 * A row's place is the function's number in stored genomes, so new rows go at the end. */
#ifndef SK_BASE_FUNCTIONS_TABLE_H
#define SK_BASE_FUNCTIONS_TABLE_H

typedef enum {
    SK_CHEAP = 1 << 0,      /* takes a few instructions, so it is in the GPU kernels' lean builds */
    SK_ODD = 1 << 1,        /* f(-a) = -f(a), which the simplifier may use */
    SK_EVEN = 1 << 2,       /* f(-a) = f(a), likewise */
    SK_POSITIVE = 1 << 3,   /* its value is always above 0 */
    SK_WHOLE = 1 << 4,      /* its value is a whole number */
    SK_WAVE = 1 << 5,       /* has the period 2 pi, so it can fit noise over a wide range */
    SK_PARTIAL = 1 << 6,    /* is NaN or overflows for some ordinary operands */
    SK_POLE = 1 << 7,       /* is unbounded where its last operand nears 0 */
    SK_KEEPS_ZERO = 1 << 8, /* is 0 where its first operand is, and hardly anywhere else */
} sk_trait;

/* clang-format off */
#define SK_FUNCTIONS(X) \
    X(SK_ADD, add, 2, 0.5f, SK_CHEAP, \
      a + b, a + b, SK_MONOTONIC, SK_NO_HELPER, SK_SLOPES(one, one)) \
    X(SK_SUB, sub, 2, 0.5f, SK_CHEAP, \
      a - b, a - b, SK_MONOTONIC, SK_NO_HELPER, SK_SLOPES(one, -one)) \
    X(SK_MUL, mul, 2, 0.5f, SK_CHEAP | SK_KEEPS_ZERO, \
      (a * b), (a * b), SK_MONOTONIC, SK_NO_HELPER, SK_SLOPES(b, a)) \
    X(SK_DIV, div, 2, 1.0f, SK_CHEAP | SK_PARTIAL | SK_POLE | SK_KEEPS_ZERO, \
      a / b, a / b, SK_UNBOUNDED_IF(b.low <= 0 && b.high >= 0), \
      SK_HELPER(SK_DIV, one, b), SK_SLOPES(sk_select(b == 0.0f, zero, help), -value * by_a)) \
    X(SK_PDIV, pdiv, 2, 1.0f, SK_CHEAP | SK_POLE, \
      sk_select(b == 0.0f, sk_splat(0.0f), a / b), b == 0 ? 0 : a / b, \
      SK_UNBOUNDED_IF(b.low <= 0 && b.high >= 0), \
      SK_HELPER(SK_DIV, one, b), SK_SLOPES(sk_select(b == 0.0f, zero, help), -value * by_a), \
      .c_body = "b == 0 ? 0 : a / b", .numpy_body = "return np.where(b == 0, 0.0, a / b)") \
    X(SK_SQRT, sqrt, 1, 2.0f, SK_PARTIAL | SK_KEEPS_ZERO, \
      sk_sqrt(a), sqrt(a), SK_MONOTONIC, \
      SK_HELPER(SK_DIV, one, value), SK_SLOPE(sk_select(a == 0.0f, zero, 0.5f * help)), \
      .latex = "\\sqrt{@a}") \
    X(SK_SQUARE, square, 1, 1.5f, SK_CHEAP | SK_KEEPS_ZERO, \
      (a * a), (a * a), SK_MONOTONIC, SK_NO_HELPER, SK_SLOPE(a + a), \
      .c_body = "a * a") \
    X(SK_ABS, abs, 1, 3.0f, SK_CHEAP | SK_EVEN | SK_KEEPS_ZERO, \
      sk_abs(a), fabs(a), SK_MONOTONIC, SK_NO_HELPER, SK_SLOPE(sk_select(a < 0.0f, -one, one)), \
      .c = "fabs", .sympy = "Abs", .latex = "\\left|@a\\right|") \
    X(SK_MINIMUM, min, 2, 3.0f, SK_CHEAP, \
      sk_min(a, b), a < b ? a : b, SK_MONOTONIC, \
      SK_NO_HELPER, SK_SLOPES(sk_select(value == b, zero, one), one - by_a), \
      .c = "minimum", .c_body = "a < b ? a : b", .sympy = "Min", .latex = "\\min", \
      .numpy = "minimum", .numpy_body = "return np.where(a < b, a, b)") \
    X(SK_MAXIMUM, max, 2, 3.0f, SK_CHEAP, \
      sk_max(a, b), a > b ? a : b, SK_MONOTONIC, \
      SK_NO_HELPER, SK_SLOPES(sk_select(value == b, zero, one), one - by_a), \
      .c = "maximum", .c_body = "a > b ? a : b", .sympy = "Max", .latex = "\\max", \
      .numpy = "maximum", .numpy_body = "return np.where(a > b, a, b)") \
    X(SK_EXP, exp, 1, 2.0f, SK_POSITIVE | SK_PARTIAL, \
      sk_exp(a), sk_exp64(a), SK_MONOTONIC, SK_NO_HELPER, SK_SLOPE(value), \
      .latex = "\\exp") \
    X(SK_LOG, log, 1, 2.0f, SK_PARTIAL | SK_POLE, \
      sk_log(a), sk_log64(a), SK_MONOTONIC, SK_HELPER(SK_DIV, one, a), SK_SLOPE(help), \
      .latex = "\\ln") \
    X(SK_POW, pow, 2, 2.0f, SK_PARTIAL | SK_KEEPS_ZERO, \
      sk_pow(a, b), sk_pow64(a, b), SK_UNBOUNDED_IF(a.low < 0 && !sk_is_one_whole_number(b)), \
      SK_HELPER(SK_LOG, a, a), \
      SK_SLOPES(sk_times_or_zero(value, b / a), sk_times_or_zero(value, help)), \
      .numpy = "np.power") \
    X(SK_SIN, sin, 1, 3.5f, SK_ODD | SK_WAVE, \
      sk_wave(a, false), sk_wave64(a, false), SK_WITHIN(-1, 1), \
      SK_HELPER(SK_COS, a, a), SK_SLOPE(help), \
      .latex = "\\sin") \
    X(SK_COS, cos, 1, 3.5f, SK_EVEN | SK_WAVE, \
      sk_wave(a, true), sk_wave64(a, true), SK_WITHIN(-1, 1), \
      SK_HELPER(SK_SIN, a, a), SK_SLOPE(-help), \
      .latex = "\\cos") \
    X(SK_TANH, tanh, 1, 3.0f, SK_ODD, \
      sk_tanh(a), sk_tanh64(a), SK_MONOTONIC, SK_NO_HELPER, SK_SLOPE(one - value * value), \
      .latex = "\\tanh") \
    X(SK_FLOOR, floor, 1, 4.0f, SK_WHOLE, \
      sk_floor(a), floor(a), SK_MONOTONIC, SK_NO_HELPER, SK_SLOPE(zero), \
      .latex = "\\left\\lfloor @a\\right\\rfloor") \
    X(SK_CEIL, ceil, 1, 4.0f, SK_WHOLE, \
      -sk_floor(-a), ceil(a), SK_MONOTONIC, SK_NO_HELPER, SK_SLOPE(zero), \
      .sympy = "ceiling", .latex = "\\left\\lceil @a\\right\\rceil") \
    X(SK_FRAC, frac, 1, 4.0f, 0, \
      a - sk_floor(a), a - floor(a), SK_WITHIN(0, 1), SK_NO_HELPER, SK_SLOPE(one), \
      .c_body = "a - floor(a)", .numpy_body = "return a - np.floor(a)", .sympy = "Mod(@a, 1)") \
    X(SK_LOG2, log2, 1, 4.0f, SK_PARTIAL | SK_POLE, \
      sk_log2(a), sk_log2_64(a), SK_MONOTONIC, \
      SK_HELPER(SK_DIV, one, a), SK_SLOPE(1.44269502f * help), \
      .sympy = "log(@a, 2)", .latex = "\\log_{2}") \
    X(SK_RSQRT, rsqrt, 1, 4.0f, SK_PARTIAL | SK_POLE, \
      1.0f / sk_sqrt(a), 1 / sqrt(a), SK_MONOTONIC, \
      SK_NO_HELPER, SK_SLOPE(-0.5f * value * value * value), \
      .formula = "1 / sqrt(a)", .c = "(1 / sqrt(@a))", .numpy = "(1 / np.sqrt(@a))", \
      .sympy = "(1 / sqrt(@a))", .latex = "\\frac{1}{\\sqrt{@a}}") \
    X(SK_CBRT, cbrt, 1, 4.0f, 0, \
      sk_cbrt(a), sk_cbrt64(a), SK_MONOTONIC, \
      SK_HELPER(SK_DIV, one, a), SK_SLOPE(sk_times_or_zero(value, 0.333333343f * help)), \
      .sympy = "(sign(@a) * cbrt(Abs(@a)))", .latex = "\\sqrt[3]{@a}") \
    X(SK_ASIN, asin, 1, 4.0f, SK_ODD | SK_PARTIAL, \
      sk_asin(a), sk_atan64(a / sqrt((1 - a) * (1 + a))), SK_MONOTONIC, \
      SK_HELPER(SK_RSQRT, sk_fma(-a, a, one), a), \
      SK_SLOPE(sk_select(sk_abs(a) == 1.0f, zero, help)), \
      .numpy = "np.arcsin", .latex = "\\arcsin") \
    X(SK_ACOS, acos, 1, 4.0f, SK_PARTIAL, \
      sk_acos(a), 2 * sk_atan64(sqrt((1 - a) / (1 + a))), SK_MONOTONIC, \
      SK_HELPER(SK_RSQRT, sk_fma(-a, a, one), a), \
      SK_SLOPE(sk_select(sk_abs(a) == 1.0f, zero, -help)), \
      .numpy = "np.arccos", .latex = "\\arccos") \
    X(SK_ATAN, atan, 1, 4.0f, SK_ODD, \
      sk_atan(a), sk_atan64(a), SK_MONOTONIC, \
      SK_HELPER(SK_DIV, one, sk_fma(a, a, one)), SK_SLOPE(help), \
      .numpy = "np.arctan", .latex = "\\arctan") \
    X(SK_TAN, tan, 1, 4.0f, SK_ODD, \
      sk_tan(a), sk_tan64(a), SK_UNBOUNDED_IF(sk_tan_branch(a.low) != sk_tan_branch(a.high)), \
      SK_NO_HELPER, SK_SLOPE(one + value * value), \
      .latex = "\\tan") \
    X(SK_ERF, erf, 1, 4.0f, SK_ODD, \
      sk_erf(a), sk_erf64(a), SK_MONOTONIC, \
      SK_HELPER(SK_EXP, (-a * a), a), SK_SLOPE(1.12837923f * help), \
      .numpy_body = "import math\n\n    return np.vectorize(math.erf, otypes=[float])(a)") \
    X(SK_SINH, sinh, 1, 4.0f, SK_ODD | SK_PARTIAL, \
      sk_sinh(a), sk_hyperbolic64(a, false), SK_MONOTONIC, \
      SK_HELPER(SK_COSH, a, a), SK_SLOPE(help), \
      .latex = "\\sinh") \
    X(SK_COSH, cosh, 1, 4.0f, SK_EVEN | SK_POSITIVE | SK_PARTIAL, \
      sk_cosh(a), sk_hyperbolic64(a, true), SK_MONOTONIC, \
      SK_HELPER(SK_SINH, a, a), SK_SLOPE(help), \
      .latex = "\\cosh") \
    /* A new row goes above this line. */
/* clang-format on */

#endif
