/* Fitting named constants in float64, and their errors. */
#include "data/formula.h"
#include "model/derivatives.h"
#include "model/fit_form.h"
#include "model/student.h"
#include "tests/unit/support.h"

#include <stdio.h>

enum { ROWS = 200, CONSTANTS = 3 };

static const char *const names[] = {"x", "a", "b", "c"};
static const sk_schema schema = {.input_count = 1, .names = names};

static sk_expression parse(const char *text, sk_arena *arena) {
    sk_expression formula;
    MUST(
        sk_expression_parse(&formula, arena, text, &(sk_vocabulary){names, .name_count = 4}, &err));
    return formula;
}

static void assert_near(double value, double wanted, double share) {
    if (!(fabs(value - wanted) <= share * fabs(wanted)))
        fail_msg("%.17g is not %.17g", value, wanted);
}

/* Rows at x = first, first + 1 and so on, and a form whose constants start at 1. */
typedef struct {
    sk_arena arena;
    double x[ROWS], y[ROWS], weights[ROWS];
    sk_fitted_constant constants[CONSTANTS];
    sk_fitted_form form;
} fitting;

static void fit(fitting *self, const char *text, double first, double (*law)(double),
                sk_fit_limits limits) {
    for (size_t row = 0; row < ROWS; row++) {
        self->y[row] = law(self->x[row] = first + (double)row);
        self->weights[row] = 1;
    }
    for (size_t k = 0; k < CONSTANTS; k++)
        self->constants[k] = (sk_fitted_constant){names[k + 1], .value = 1};
    self->form = (sk_fitted_form){text,           self->constants,           CONSTANTS,
                                  SK_NOISE_EQUAL, parse(text, &self->arena), .schema = &schema};
    const sk_sample sample = {(const double *[]){self->x}, 1, self->y, self->weights, .rows = ROWS};
    MUST(sk_fit_form(&self->form, &sample, limits, &self->arena, &err));
}

static double parabola(double x) { return 3e6 - 700 * x + 0.13 * x * x; }

static double rough_line(double x) { return 5 + 2 * x + (fmod(x, 2) == 0 ? 0.5 : -0.5); }

/* The normal equations here have a condition number beyond 1e14. */
static void nearly_parallel_columns_keep_their_digits(void **state) {
    (void)state;
    fitting self = {0};
    fit(&self, "a + b * x + c * x^2", 1e5, parabola, (sk_fit_limits){0});
    assert_near(self.constants[0].value, 3e6, 1e-6);
    assert_near(self.constants[1].value, -700, 1e-7);
    assert_near(self.constants[2].value, 0.13, 1e-8);
    assert_non_null(strstr(self.form.note, "can hardly be told apart"));
    sk_arena_free(&self.arena);
}

static void constants_that_only_multiply_cannot_be_told_apart(void **state) {
    (void)state;
    fitting self = {0};
    fit(&self, "a * b * x + c", 0, rough_line, (sk_fit_limits){0});
    /* The textbook's formulas for a straight line. */
    const double mean = (ROWS - 1) / 2.0, spread = ROWS * (ROWS * ROWS - 1) / 12.0,
                 tilt = -ROWS / 4.0 / spread,
                 variance = (ROWS / 4.0 - tilt * tilt * spread) / (ROWS - 2);
    assert_near(self.constants[0].value * self.constants[1].value, 2 + tilt, 1e-12);
    assert_true(isinf(sk_fitted_error(&self.form, 0)) && isinf(sk_fitted_error(&self.form, 1)));
    assert_near(sk_fitted_error(&self.form, 2),
                sqrt(variance * (1.0 / ROWS + mean * mean / spread)), 1e-10);
    assert_true(self.form.dof == ROWS - 2);
    assert_non_null(strstr(self.form.note, "a and b cannot be told apart"));
    sk_arena_free(&self.arena);
}

static void the_others_make_up_for_a_constant_at_its_bound(void **state) {
    (void)state;
    fitting self = {0};
    fit(&self, "a + b * x", 0, rough_line, (sk_fit_limits){.high = (double[]){HUGE_VAL, 1.5, 9}});
    assert_true(self.constants[1].value == 1.5);
    assert_near(self.constants[0].value, 5 + 0.5 * (ROWS - 1) / 2, 1e-12);
    assert_non_null(strstr(self.form.note, "b stopped at a bound"));
    assert_non_null(strstr(self.form.note, "c cannot be found"));
    sk_arena_free(&self.arena);
}

static void every_function_has_the_derivatives_that_differences_give(void **state) {
    (void)state;
    const double x = 0.6, step = 1e-5, *const inputs[] = {&x};
    for (uint32_t function = 0; function < SK_FUNCTION_COUNT; function++) {
        SK_SCOPED(sk_arena) arena = {0};
        char text[64];
        sk_differentiator *formula;
        double constants[2] = {0.7, 1.3}, value, derivatives[2], sides[2];
        snprintf(text, sizeof text, "a * b + %s(a * x%s)", sk_function_names[function],
                 sk_function_arity(function) == 2 ? ", b" : "");
        MUST(sk_differentiator_open(&formula, parse(text, &arena), NULL, 1, 2, &arena, &err));
        sk_differentiate(formula, inputs, 0, 1, constants, &value, derivatives);
        for (size_t k = 0; k < 2; k++) {
            for (int side = 0; side < 2; side++) {
                double moved[2] = {constants[0], constants[1]};
                moved[k] += side ? step : -step;
                sk_differentiate(formula, inputs, 0, 1, moved, &sides[side], NULL);
            }
            assert_near(derivatives[k], (sides[1] - sides[0]) / (2 * step), 1e-7);
        }
    }
}

/* The values are SciPy's. */
static void student_quantiles_are_those_of_the_tables(void **state) {
    (void)state;
    static const double cases[][3] = {{0.95, 1, 12.706204736},       {0.95, 2, 4.3026527297},
                                      {0.68, 3, 1.1889286365},       {0.99, 8, 3.3553873313},
                                      {0.95, 999, 1.9623414611},     {0.95, 1001, 1.9623367053},
                                      {0.95, HUGE_VAL, 1.9599639845}};
    for (size_t i = 0; i < SK_LENGTH(cases); i++)
        assert_near(sk_student_quantile(cases[i][0], cases[i][1]), cases[i][2], 1e-8);
}

static void a_value_is_rounded_where_its_error_is(void **state) {
    (void)state;
    static const struct {
        double value, error;
        const char *wanted;
    } cases[] = {{238.942129, 2.707, "238.9 2.7"},
                 {0.00055015643, 7.2668e-6, "0.0005502 0.0000073"},
                 {-1.23456, 0.0996, "-1.23 0.10"},
                 {12345.6, 432.1, "12350 430"},
                 {6.67432e-11, 1.5e-15, "6.67432e-11 1.5e-15"},
                 {2.99792458e8, 3.3e4, "2.99792e+08 3.3e+04"},
                 {0.004, 0.52, "0.00 0.52"}};
    for (size_t i = 0; i < SK_LENGTH(cases); i++) {
        const sk_rounded rounded = sk_round_to_error(cases[i].value, cases[i].error);
        char text[80];
        snprintf(text, sizeof text, "%s %s", rounded.value, rounded.error);
        assert_string_equal(text, cases[i].wanted);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nearly_parallel_columns_keep_their_digits),
        cmocka_unit_test(constants_that_only_multiply_cannot_be_told_apart),
        cmocka_unit_test(the_others_make_up_for_a_constant_at_its_bound),
        cmocka_unit_test(every_function_has_the_derivatives_that_differences_give),
        cmocka_unit_test(student_quantiles_are_those_of_the_tables),
        cmocka_unit_test(a_value_is_rounded_where_its_error_is)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
