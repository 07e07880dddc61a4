/* Simple constants: which is found, what it costs, and how it is written. */
#include "base/constants.h"
#include "model/abridge.h"
#include "model/export/export.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static sk_simple_constant near(double value, double slack) {
    sk_simple_constant found;
    assert_true(sk_simple_constant_near(value, slack, &found));
    return found;
}

static void the_simplest_within_the_slack_is_found(void **state) {
    (void)state;
    const double cases[][3] = {{3.1416, 1e-4, M_PI},
                               {3.1416, 0.2, 3},
                               {-4.18879, 1e-5, -4 * M_PI / 3},
                               {0.39894, 1e-5, 1 / sqrt(2 * M_PI)},
                               {0.0795775, 1e-7, 1 / (4 * M_PI)},
                               {39.478, 1e-3, 4 * M_PI * M_PI},
                               {2.71828, 1e-5, M_E},
                               {0.866, 1e-4, sqrt(3) / 2},
                               {0.33, 0.01, 1.0 / 3},
                               {6.4, 0, 6.4},
                               {0.9, 1, 0},
                               {5, HUGE_VAL, 0}};
    for (size_t i = 0; i < SK_LENGTH(cases); i++)
        assert_true(near(cases[i][0], cases[i][1]).value == cases[i][2]);
}

static void other_values_are_not_simple(void **state) {
    (void)state;
    const double others[] = {9.81, 1e-300, 1e300, 3.1416, nextafter(M_PI, 4), HUGE_VAL, nan("")};
    sk_simple_constant found;
    for (size_t i = 0; i < SK_LENGTH(others); i++)
        assert_false(sk_simple_constant_is(others[i], &found));
    assert_false(sk_simple_constant_near(1, nan(""), &found));
    assert_false(sk_simple_constant_near(1, -1, &found));
}

/* Calls `visit` on every constant from `low` to `high`, and gives the sum of their priors. */
static double walk(double low, double high, void (*visit)(const sk_simple_constant *)) {
    sk_simple_constant found;
    if (low > high || !sk_simple_constant_near((low + high) / 2, (high - low) / 2, &found))
        return 0;
    visit(&found);
    return exp(-found.nats) + walk(low, found.value - 1e-11, visit) +
           walk(found.value + 1e-11, high, visit);
}

static void is_recognised(const sk_simple_constant *constant) {
    sk_simple_constant again;
    assert_true(sk_simple_constant_is(constant->value, &again));
    assert_true(again.value == constant->value && again.nats == constant->nats);
}

static void lengths_are_those_of_a_prior(void **state) {
    (void)state;
    const double total = walk(-1000, 1000, is_recognised);
    assert_true(total > 0.8 && total <= 1);
    assert_true(fabs(near(2, 0).nats - 2.4) < 0.05);
    assert_true(fabs(near(1.0 / 3, 0).nats - 4.7) < 0.05);
    assert_true(fabs(near(4 * M_PI / 3, 0).nats - 9.3) < 0.05);
}

static sk_schema schema_with(const char *const names[2]) {
    return (sk_schema){.input_count = 1, .names = names};
}

/* The text of x * value. */
static const char *text_of(double value, const sk_schema *schema, sk_arena *arena) {
    sk_term terms[] = {
        {SK_TERM_NAME, 0, 0}, {SK_TERM_NUMBER, 0, value}, {SK_TERM_FUNCTION, SK_MUL, 0}};
    sk_text text = {0};
    sk_model_write(&text, &(sk_model){schema, NULL, &(sk_listing){.value = {terms, 3}}});
    return sk_text_keep(&text, arena);
}

static void reads_back(const sk_simple_constant *constant) {
    static const char *const names[][2] = {{"x", "y"}, {"pi", "y"}};
    for (size_t i = 0; i < SK_LENGTH(names); i++) {
        const sk_schema schema = schema_with(names[i]);
        sk_arena arena = {0};
        sk_model model;
        sk_error err;
        assert_int_equal(sk_model_parse(&model, &arena, &schema,
                                        text_of(constant->value, &schema, &arena), &err),
                         SK_OK);
        const sk_expression read = model.listings->value;
        assert_true(read.count == 3 && read.terms[1].number == constant->value);
        sk_arena_free(&arena);
    }
}

static void every_constant_reads_back_as_one_number_with_the_same_bits(void **state) {
    (void)state;
    assert_true(walk(-1000, 1000, reads_back) > 0.8);
}

static const char *exported(sk_status (*write)(const sk_export *), const char *text,
                            const sk_schema *schema, sk_arena *arena) {
    sk_model model;
    sk_error err;
    sk_text out = {0};
    assert_int_equal(sk_model_parse(&model, arena, schema, text, &err), SK_OK);
    assert_int_equal(write(&(sk_export){&out, &model, arena, .err = &err}), SK_OK);
    out.data[--out.length] = '\0';
    return sk_text_keep(&out, arena);
}

static void constants_are_shown_as_what_they_are_and_never_as_a_column(void **state) {
    (void)state;
    const struct {
        const char *column;
        double value;
        const char *text, *sympy, *latex;
    } cases[] = {
        {"x", M_PI, "x * pi", "x * pi", "x \\cdot \\pi"},
        {"x", -M_PI, "x * (-pi)", "x * (-pi)", "x \\cdot \\left(-\\pi\\right)"},
        {"x", 4 * M_PI / 3, "x * (4 * pi / 3)", "x * (4 * pi / 3)",
         "x \\cdot \\frac{4 \\cdot \\pi}{3}"},
        {"x", 1 / sqrt(2 * M_PI), "x * (1 / sqrt(2 * pi))", "x * (1 / sqrt(2 * pi))",
         "x \\cdot \\frac{1}{\\sqrt{2 \\cdot \\pi}}"},
        {"x", M_PI * M_PI, "x * square(pi)", "x * pi**2", "x \\cdot \\pi^{2}"},
        {"x", M_E, "x * exp(1)", "x * E", "x \\cdot \\mathrm{e}"},
        {"x", 1.0 / 3, "x * (1 / 3)", "x * (1 / 3)", "x \\cdot \\frac{1}{3}"},
        {"x", 0.375, "x * 0.375", "x * 0.375", "x \\cdot 0.375"},
        {"pi", M_PI, "pi * 3.141592653589793", "Symbol('pi') * 3.141592653589793",
         "\\pi \\cdot 3.141592653589793"},
        {"π", M_PI, "π * pi", "Symbol('π') * pi", "\\pi \\cdot 3.141592653589793"},
        {"e", M_E, "e * exp(1)", "e * 2.718281828459045", "e \\cdot \\exp\\left(1\\right)"}};
    for (size_t i = 0; i < SK_LENGTH(cases); i++) {
        const char *const names[] = {cases[i].column, "y"};
        const sk_schema schema = schema_with(names);
        sk_arena arena = {0};
        const char *text = text_of(cases[i].value, &schema, &arena);
        assert_string_equal(text, cases[i].text);
        assert_string_equal(exported(sk_export_sympy, text, &schema, &arena), cases[i].sympy);
        assert_string_equal(exported(sk_export_latex, text, &schema, &arena), cases[i].latex);
        sk_arena_free(&arena);
    }
}

static void a_stored_decimal_stays_one_and_a_constant_is_not_abridged(void **state) {
    (void)state;
    static const char *const names[] = {"x", "y"}, *text = "0.3333333333333333 + x";
    const sk_schema schema = schema_with(names);
    sk_arena arena = {0};
    assert_string_equal(exported(sk_export_sympy, text, &schema, &arena), text);
    assert_string_equal(exported(sk_export_latex, text, &schema, &arena), text);
    sk_text line = {0};
    sk_model_abridge(&line, text_of(4 * M_PI / 3, &schema, &arena), 60);
    assert_string_equal(sk_text_keep(&line, &arena), "x * (4 * pi / 3)");
    sk_arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_simplest_within_the_slack_is_found),
        cmocka_unit_test(other_values_are_not_simple),
        cmocka_unit_test(lengths_are_those_of_a_prior),
        cmocka_unit_test(every_constant_reads_back_as_one_number_with_the_same_bits),
        cmocka_unit_test(constants_are_shown_as_what_they_are_and_never_as_a_column),
        cmocka_unit_test(a_stored_decimal_stays_one_and_a_constant_is_not_abridged)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
