/* The columns of each row of the table of functions must agree with each other. */
#include "tests/unit/support.h"

#include "base/precise.h"
#include "base/ranges.h"
#include "data/formula.h"
#include "model/export/spellings.h"
#include "model/model.h"

enum { SAMPLES = 200 };

/* A function, and seeded operands between -3 and 3. */
typedef struct {
    uint32_t function;
    float a, b;
    double value;
} sample;

static void for_each_sample(void (*check)(sample)) {
    for (uint32_t i = 0; i < SK_FUNCTION_COUNT * SAMPLES; i++) {
        sk_random random = sk_random_at(1, 0, 0, i % SAMPLES, SK_DRAW_SAMPLE);
        const float a = 6 * sk_random_unit(&random) - 3;
        const float b = 6 * sk_random_unit(&random) - 3;
        check((sample){i / SAMPLES, a, b, sk_precise_apply(i / SAMPLES, (double)a, (double)b)});
    }
}

static void expect(bool holds, sample at, const char *what) {
    if (!holds)
        fail_msg("%s(%a, %a): %s", sk_function_names[at.function], (double)at.a, (double)at.b,
                 what);
}

static bool is_near(double got, double wanted, double tolerance) {
    return isnan(wanted) ? isnan(got) : fabs(got - wanted) <= tolerance * fmax(fabs(wanted), 1);
}

static void check_values(sample at) {
    expect(is_near((double)sk_any_function(at.function, at.a, at.b), at.value, 1e-5), at,
           "float32 and float64 differ");
}

static void check_slopes(sample at) {
    const double a = (double)at.a, b = (double)at.b, step = 1e-7;
    const float value = sk_any_function(at.function, at.a, at.b);
    const sk_helper helper = sk_slope_helper(at.function, at.a, at.b, value);
    const sk_sloped got = sk_function_slopes(at.function, at.a, at.b, value,
                                             sk_any_function(helper.function, helper.a, helper.b));
    const double by_a = (sk_precise_apply(at.function, a + step, b) - at.value) / step;
    const double by_b = (sk_precise_apply(at.function, a, b + step) - at.value) / step;
    expect(isnan(by_a) || is_near((double)got.by_a, by_a, 1e-3), at, "the slope by a is wrong");
    expect(isnan(by_b) || is_near((double)got.by_b, by_b, 1e-3), at, "the slope by b is wrong");
}

static void check_range(sample at) {
    const sk_range range = sk_function_range(at.function, sk_range_of(at.a - 0.4f, at.a + 0.3f),
                                             sk_range_of(at.b - 0.3f, at.b + 0.4f));
    const float value = sk_any_function(at.function, at.a, at.b);
    expect(!sk_range_is_finite(range) || (range.low <= value && value <= range.high), at,
           "it is out of its range");
}

static void check_traits(sample at) {
    const uint32_t f = at.function;
    const double mirrored = sk_precise_apply(f, -(double)at.a, (double)at.b);
    const double shifted = sk_precise_apply(f, (double)at.a + 2 * acos(-1), (double)at.b);
    expect(!sk_function_is(f, SK_ODD) || is_near(-mirrored, at.value, 1e-14), at, "not odd");
    expect(!sk_function_is(f, SK_EVEN) || is_near(mirrored, at.value, 1e-14), at, "not even");
    expect(!sk_function_is(f, SK_WAVE) || is_near(shifted, at.value, 1e-14), at, "not a wave");
    expect(!sk_function_is(f, SK_POSITIVE) || at.value > 0, at, "not positive");
    expect(!sk_function_is(f, SK_WHOLE) || at.value == floor(at.value), at, "not whole");
    expect(sk_function_is(f, SK_PARTIAL) || isfinite(at.value), at, "partial, but not marked so");
}

static bool is_same(double a, double b) { return a == b || (isnan(a) && isnan(b)); }

static void check_formula(sample at) {
    const char *text = sk_exports_of[at.function].formula;
    if (!text)
        return;
    sk_arena arena = {0};
    sk_error err;
    sk_expression formula;
    assert_int_equal(sk_expression_parse(&formula, &arena, text,
                                         &(sk_vocabulary){sk_operand_names, .name_count = 2}, &err),
                     SK_OK);
    expect(!(sk_expression_functions(&formula) >> at.function), at,
           "its formula calls a later row");
    sk_user_function in_float32;
    assert_int_equal(sk_user_function_make(&in_float32, formula, &err), SK_OK);
    expect(is_same((double)sk_user_function_value(&in_float32, at.a, at.b),
                   (double)sk_any_function(at.function, at.a, at.b)),
           at, "its formula differs in float32");
    const double a = (double)at.a, b = (double)at.b;
    double value;
    assert_int_equal(sk_listing_evaluate(&(sk_listing){.value = formula}, NULL,
                                         (const double *[]){&a, &b}, 2, 1, &value, &err),
                     SK_OK);
    expect(is_same(value, at.value), at, "its formula differs in float64");
    sk_arena_free(&arena);
}

static void the_two_precisions_agree(void **state) {
    (void)state;
    for_each_sample(check_values);
}

static void slopes_match_finite_differences(void **state) {
    (void)state;
    for_each_sample(check_slopes);
}

static void ranges_hold_the_values(void **state) {
    (void)state;
    for_each_sample(check_range);
}

static void traits_are_true(void **state) {
    (void)state;
    for_each_sample(check_traits);
}

static void formulas_give_the_same_bits_as_the_values(void **state) {
    (void)state;
    for_each_sample(check_formula);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_two_precisions_agree),
                                       cmocka_unit_test(slopes_match_finite_differences),
                                       cmocka_unit_test(ranges_hold_the_values),
                                       cmocka_unit_test(traits_are_true),
                                       cmocka_unit_test(formulas_give_the_same_bits_as_the_values)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
