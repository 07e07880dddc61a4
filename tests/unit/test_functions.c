/* Our elementary functions against libm's, in float64. */
#include "tests/unit/support.h"

#include <float.h>
#include <stdlib.h>

static double libm(uint32_t function, double a, double b) {
    switch (function) {
    case SK_EXP:
        return exp(a);
    case SK_LOG:
        return log(a);
    case SK_POW:
        return pow(a, b);
    case SK_SIN:
        return sin(a);
    case SK_COS:
        return cos(a);
    case SK_FLOOR:
        return floor(a);
    case SK_CEIL:
        return ceil(a);
    case SK_FRAC:
        return a - floor(a);
    case SK_LOG2:
        return log2(a);
    case SK_RSQRT:
        return 1 / sqrt(a);
    case SK_CBRT:
        return cbrt(a);
    case SK_ASIN:
        return asin(a);
    case SK_ACOS:
        return acos(a);
    case SK_ATAN:
        return atan(a);
    case SK_TAN:
        return tan(a);
    case SK_ERF:
        return erf(a);
    case SK_SINH:
        return sinh(a);
    case SK_COSH:
        return cosh(a);
    default:
        return tanh(a);
    }
}

/* In units in the last place. Overflow counts as 2^128. */
static double error_of(uint32_t function, float a, float b) {
    const double wanted = libm(function, (double)a, (double)b);
    const double got = (double)sk_function_apply(function, a, b);
    if (isnan(wanted) || isnan(got))
        return isnan(wanted) && isnan(got) ? 0 : HUGE_VAL;
    if (!signbit(wanted) != !signbit(got))
        return HUGE_VAL;
    const double size = fmin(fabs(wanted), 0x1p128);
    return fabs(fmin(fabs(got), 0x1p128) - size) /
           ldexp(1, ilogb(fmax(size, (double)FLT_MIN)) - 23);
}

/* The bounds that docs/determinism.md states. */
static const struct {
    uint32_t function;
    double bound;
} bounds[] = {{SK_EXP, 1.5},   {SK_LOG, 1.5},  {SK_POW, 4},    {SK_SIN, 2.5},  {SK_COS, 2.5},
              {SK_TANH, 1.5},  {SK_FLOOR, 0},  {SK_CEIL, 0},   {SK_FRAC, 0.5}, {SK_LOG2, 2.5},
              {SK_RSQRT, 1.5}, {SK_CBRT, 1.5}, {SK_ASIN, 2.5}, {SK_ACOS, 1.5}, {SK_ATAN, 2},
              {SK_TAN, 5},     {SK_ERF, 1.5},  {SK_SINH, 2},   {SK_COSH, 2}};

/* SKERRY_EXHAUSTIVE tries every float32, and prints the errors. It takes about an hour on one core.
 */
static void errors_are_within_the_stated_bounds(void **state) {
    (void)state;
    const bool exhaustive = getenv("SKERRY_EXHAUSTIVE");
    for (size_t i = 0; i < SK_LENGTH(bounds); i++) {
        double worst = 0;
#pragma omp parallel for reduction(max : worst)
        for (uint64_t bits = 0; bits <= UINT32_MAX; bits += exhaustive ? 1 : 4099) {
            const float a = sk_bits_float((uint32_t)bits);
            float b = 0;
            if (bounds[i].function == SK_POW) { /* powers that span the range of results */
                sk_random random = sk_random_at(1, 0, 0, (uint32_t)bits, SK_DRAW_SAMPLE);
                b = (280 * sk_random_unit(&random) - 150) / log2f(fabsf(a));
                b = a < 0 ? roundf(b) : b;
            }
            worst = fmax(worst, error_of(bounds[i].function, a, b));
        }
        if (exhaustive || worst > bounds[i].bound)
            print_message("%s: %.3f ulp\n", sk_function_names[bounds[i].function], worst);
        assert_true(worst <= bounds[i].bound);
    }
}

static void special_values_follow_c(void **state) {
    (void)state;
    float values[MOST_AWKWARD];
    const uint32_t count = awkward_values(values);
    for (size_t i = 0; i < SK_LENGTH(bounds); i++)
        for (uint32_t pair = 0; pair < count * count; pair++) {
            const float a = values[pair / count], b = values[pair % count];
            if (error_of(bounds[i].function, a, b) > bounds[i].bound)
                fail_msg("%s(%a, %a)", sk_function_names[bounds[i].function], (double)a, (double)b);
        }
}

static void plain_values_are_exact(void **state) {
    (void)state;
    assert_true(sk_function_apply(SK_EXP, 0, 0) == 1);
    assert_true(sk_function_apply(SK_LOG, 1, 0) == 0);
    assert_true(sk_function_apply(SK_SIN, 0, 0) == 0);
    assert_true(sk_function_apply(SK_COS, 0, 0) == 1);
    assert_true(sk_function_apply(SK_COSH, 0, 0) == 1);
    assert_true(sk_function_apply(SK_ACOS, 1, 0) == 0);
    assert_true(sk_function_apply(SK_ACOS, -1, 0) == (float)M_PI);
    assert_true(sk_function_apply(SK_ERF, 5, 0) == 1);
    assert_true(sk_function_apply(SK_POW, 2, 10) == 1024);
    for (int n = -149; n <= 127; n++)
        assert_true(sk_function_apply(SK_LOG2, ldexpf(1, n), 0) == (float)n);
    for (int n = -256; n <= 256; n++)
        assert_true(sk_function_apply(SK_CBRT, (float)(n * n * n), 0) == (float)n);
    assert_true(sk_function_apply(SK_PDIV, 3, -0.0f) == 0);
    assert_true(sk_function_apply(SK_PDIV, 3, 2) == 1.5f);
    assert_true(sk_function_apply(SK_DIV, 3, -0.0f) == -INFINITY);
    assert_true(sk_function_apply(SK_MINIMUM, NAN, 2) == 2);
    assert_true(isnan(sk_function_apply(SK_MAXIMUM, 2, NAN)));
}

static void slopes_are_those_of_the_values(void **state) {
    (void)state;
    const float points[] = {-0.9f, -0.3f, 0.2f, 0.7f, 1.3f, 2.6f}, b = 1.7f;
    const double step = 1e-6;
    for (size_t i = 0; i < SK_LENGTH(bounds) * SK_LENGTH(points); i++) {
        const uint32_t function = bounds[i / SK_LENGTH(points)].function;
        const float a = points[i % SK_LENGTH(points)], value = sk_any_function(function, a, b);
        const sk_helper helper = sk_slope_helper(function, a, b, value);
        const float help = sk_any_function(helper.function, helper.a, helper.b);
        const double got = (double)sk_function_slopes(function, a, b, value, help).by_a;
        const double wanted = (libm(function, (double)a + step, (double)b) -
                               libm(function, (double)a - step, (double)b)) /
                              (2 * step);
        if (!isnan(wanted) && !(fabs(got - wanted) <= 1e-5 * fmax(fabs(wanted), 0.1)))
            fail_msg("%s at %g has the slope %g", sk_function_names[function], (double)a, got);
    }
    assert_true(sk_function_slopes(SK_ASIN, 1, 1, 1.57079637f, INFINITY).by_a == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(errors_are_within_the_stated_bounds),
                                       cmocka_unit_test(special_values_follow_c),
                                       cmocka_unit_test(plain_values_are_exact),
                                       cmocka_unit_test(slopes_are_those_of_the_values)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
